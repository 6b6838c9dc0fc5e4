#include "optnoise/mechanisms/choice/internal/log_weights.h"

#include <algorithm>
#include <cmath>

#include "optnoise/lib/support/status.h"

namespace optnoise::internal {
namespace {

struct RoundedGap {
  double value;
  double error;  // After an overflow it is infinite or NaN, and passes no test.
};

// Four operations each err by 2^-53 of their result, and an underflow by 2^-1075: in all, below
// 2^-51 (|base| + |scaled|) + 2^-1074. The bound is twice that, which covers its own rounding.
RoundedGap GapInDoubles(const LogWeights& weights, size_t a, size_t b) {
  const double base = weights.log_base.empty() ? 0 : weights.log_base[a] - weights.log_base[b];
  const double scaled = weights.rate * (weights.score[a] - weights.score[b]);
  double error = 0x1p-50 * (std::abs(base) + std::abs(scaled)) + 0x1p-1000;
  if (!weights.exact_score.empty()) {
    // An exact score is within 2^-52 of its high part, plus 2^-1020.
    const double size = std::abs(weights.score[a]) + std::abs(weights.score[b]);
    error += std::abs(weights.rate) * (0x1p-50 * size + 0x1p-1000);
  }
  return {base + scaled, error};
}

Rational ExactLogWeight(const LogWeights& weights, size_t i) {
  const Rational score = weights.exact_score.empty() ? ToRational(weights.score[i])
                                                     : weights.exact_score[i].ToRational();
  const Rational scaled = ToRational(weights.rate) * score;
  return weights.log_base.empty() ? scaled : scaled + ToRational(weights.log_base[i]);
}

}  // namespace

absl::Status LogWeights::Check() const {
  if (score.empty()) return Invalid("there are no candidates to choose from");
  if (size() > kMostCandidates) return Invalid("there are over ", kMostCandidates, " candidates");
  if (!log_base.empty() && log_base.size() != size()) {
    return Invalid("there are ", size(), " scores but ", log_base.size(), " base weights");
  }
  if (!std::isfinite(rate)) return Invalid("the rate of a choice must be finite");
  for (size_t i = 0; i < size(); ++i) {
    if (exact_score.empty() && !std::isfinite(score[i])) {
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
    return rate > 0 ? score[a] > score[b] : rate < 0 && score[a] < score[b];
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
