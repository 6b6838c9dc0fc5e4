#include "optnoise/mechanisms/choice/internal/log_weights.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/choice/internal/coin.h"

namespace optnoise::internal {
namespace {

struct RoundedGap {
  double value;
  double error;  // After an overflow it is infinite or NaN, and passes no test.
};

// Each term passes through at most four roundings of 2^-53, and an underflow adds 2^-1075. The
// bound is twice their sum, which covers its own rounding.
RoundedGap GapInDoubles(const LogWeights& weights, size_t a, size_t b) {
  const double base = weights.log_base.empty() ? 0 : weights.log_base[a] - weights.log_base[b];
  double apart = 0;
  double rounded_off = 0;
  if (!weights.score.empty()) {
    apart = weights.score[a] - weights.score[b];
  } else if (!weights.whole_score.empty()) {
    apart = static_cast<double>(weights.whole_score[a] - weights.whole_score[b]);
  } else {
    // An exact score is within 2^-52 of its high part, plus 2^-1020.
    const double first = weights.exact_score[a].high();
    const double second = weights.exact_score[b].high();
    apart = first - second;
    rounded_off = 0x1p-50 * (std::abs(first) + std::abs(second)) + 0x1p-1000;
  }
  const double scaled = weights.rate * apart;
  return {base + scaled, 0x1p-50 * (std::abs(base) + std::abs(scaled)) + 0x1p-1000 +
                             std::abs(weights.rate) * rounded_off};
}

Rational ExactScore(const LogWeights& weights, size_t i) {
  if (!weights.score.empty()) return ToRational(weights.score[i]);
  if (!weights.whole_score.empty()) return WholeToRational(weights.whole_score[i]);
  return weights.exact_score[i].ToRational();
}

Rational ExactLogWeight(const LogWeights& weights, size_t i) {
  const Rational scaled = ToRational(weights.rate) * ExactScore(weights, i);
  return weights.log_base.empty() ? scaled : scaled + ToRational(weights.log_base[i]);
}

}  // namespace

Rational WholeToRational(absl::int128 whole) { return BigInt(static_cast<__int128>(whole)); }

absl::Status LogWeights::Check() const {
  if (size() == 0) return Invalid("there are no candidates to choose from");
  if (size() > kMostCandidates) return Invalid("there are over ", kMostCandidates, " candidates");
  if (!log_base.empty() && log_base.size() != size()) {
    return Invalid("there are ", size(), " scores but ", log_base.size(), " base weights");
  }
  if (!std::isfinite(rate)) return Invalid("the rate of a choice must be finite");
  for (size_t i = 0; i < size(); ++i) {
    if (!score.empty() && !std::isfinite(score[i])) {
      return Invalid("the score at index ", i, " is ", std::isnan(score[i]) ? "NaN" : "infinite");
    }
    if (!log_base.empty() && !std::isfinite(log_base[i])) {
      return Invalid("the log of the base weight at index ", i, " is not finite");
    }
  }
  return absl::OkStatus();
}

bool LogWeights::Heavier(size_t a, size_t b) const {
  if (exact_score.empty() && (log_base.empty() || log_base[a] == log_base[b])) {
    if (rate == 0) return false;
    if (rate < 0) std::swap(a, b);
    return score.empty() ? whole_score[a] > whole_score[b] : score[a] > score[b];
  }
  const RoundedGap gap = GapInDoubles(*this, a, b);
  return std::abs(gap.value) > gap.error ? gap.value > 0 : Gap(a, b) > 0;
}

Rational LogWeights::Gap(size_t heavy, size_t light) const {
  return ExactLogWeight(*this, heavy) - ExactLogWeight(*this, light);
}

double LogWeights::NearGap(size_t heavy, size_t light) const {
  const RoundedGap gap = GapInDoubles(*this, heavy, light);
  if (gap.error <= kGapTolerance || gap.value - gap.error >= kFarGap) {
    return std::min(gap.value, kFarGap);
  }
  return std::min(ToDouble(Gap(heavy, light), Rounding::kNearest), kFarGap);
}

}  // namespace optnoise::internal
