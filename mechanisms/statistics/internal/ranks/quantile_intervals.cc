#include "optnoise/mechanisms/statistics/internal/ranks/quantile_intervals.h"

#include <algorithm>
#include <cmath>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/choice/internal/draw.h"

namespace optnoise::internal {
namespace {

// From this many quantiles on, one draw that widens all beats a draw for each.
constexpr size_t kLeastToWidenTogether = 3;

// Candidate intervals of one quantile, each within the next. They follow from public values alone.
struct Nest {
  void Widen(double low, double high, const QuantileSetting& setting) {
    intervals.push_back({std::clamp(BucketOf(low), setting.low, intervals.back().low),
                         std::clamp(BucketOf(high), intervals.back().high, setting.high)});
  }

  int64_t rank;
  std::vector<BucketRange> intervals;
};

// Round radii of every likely size.
Nest NestByRadius(int64_t rank, int64_t estimate, const QuantileSetting& setting) {
  Nest nest = {rank, {{estimate, estimate}}};
  if (const double centre = ShortValue(estimate); std::isfinite(centre)) {
    const double size = centre == 0 ? setting.scale : std::abs(centre);
    const int top = static_cast<int>(std::floor(std::log10(std::max(size, setting.scale))));
    const int bottom = static_cast<int>(std::floor(std::log10(std::min(size, setting.scale))));
    for (int exponent = std::max(bottom - 7, top - 20); exponent <= top + 1; ++exponent) {
      const double unit = std::pow(10.0, exponent);
      for (const double digits : {1.0, 1.5, 2.0, 3.0, 4.0, 5.0, 7.0}) {
        nest.Widen(centre - digits * unit, centre + digits * unit, setting);
      }
    }
  }
  nest.Widen(-HUGE_VAL, HUGE_VAL, setting);
  return nest;
}

// Interval j of each quantile reaches the same distance in rank, on a curve through the estimates
// that is straight in the log odds of the rank. So all become wide enough at about the same j.
std::vector<Nest> NestsByRank(absl::Span<const int64_t> ranks, absl::Span<const int64_t> estimates,
                              const QuantileSetting& setting) {
  constexpr auto kWhole = static_cast<double>(Rank::kWholeRank);
  const auto log_odds = [&](double rank) { return std::log(rank / (kWhole - rank)); };
  std::vector<double> odds;
  std::vector<double> values;
  for (size_t i = 0; i < ranks.size(); ++i) {
    odds.push_back(log_odds(static_cast<double>(ranks[i])));
    values.push_back(ShortValue(estimates[i]));
  }
  const auto curve = [&](double rank) {
    if (rank <= 0 || rank >= kWhole) return rank <= 0 ? -HUGE_VAL : HUGE_VAL;
    const double x = log_odds(rank);
    const size_t i = std::upper_bound(odds.begin() + 1, odds.end() - 1, x) - odds.begin();
    return std::lerp(values[i - 1], values[i], (x - odds[i - 1]) / (odds[i] - odds[i - 1]));
  };
  std::vector<Nest> nests;
  for (size_t i = 0; i < ranks.size(); ++i) {
    Nest& nest = nests.emplace_back(Nest{ranks[i], {{estimates[i], estimates[i]}}});
    const auto rank = static_cast<double>(ranks[i]);
    for (int step = -66; step <= 0; ++step) {
      const double reach = kWhole * std::exp2(step / 3.0);
      nest.Widen(curve(rank - reach), curve(rank + reach), setting);
    }
  }
  return nests;
}

// Chooses one place j for all the nests, which are equally long and end with the whole domain.
//
// An interval's depth is how far its nearer end lies past the rank, so it holds the quantile if its
// depth is a row or more. An end at the domain's edge is infinitely deep, and depth(j) is the least
// over the nests. Place j scores min(depth(j) - margin, margin - depth(j - 1)), which a weight
// moves no more than it moves one excess. The first place whose depth reaches the margin scores 0
// or more. Each of the K or fewer that fail scores below a row less the margin, so with rate *
// (margin - a row) = ln(19 K) they have at most 5% of the weight.
absl::StatusOr<size_t> DrawPlace(const RankedWeights& weights, absl::Span<const Nest> nests,
                                 const QuantileSetting& setting, Allowance allowance,
                                 BitSource& bits) {
  const absl::int128 infinite = absl::int128(1) << 120;
  std::vector<absl::int128> depths(nests[0].intervals.size(), infinite);
  double step = 0;
  for (const Nest& nest : nests) {
    // The rows that were scaled away may all lie on one side.
    const auto among_kept = [&](double removed_below) {
      constexpr auto kWhole = static_cast<double>(Rank::kWholeRank);
      const double under = (static_cast<double>(nest.rank) - removed_below * kWhole) /
                           std::max(1 - setting.scaled_away, 1 / kWhole);
      const auto whole = static_cast<int64_t>(std::clamp(under, 0.0, kWhole));
      return Rank{whole, Rank::kWholeRank - whole};
    };
    const Rank lowest = among_kept(setting.scaled_away);
    const Rank highest = among_kept(0);
    step = std::max({step, lowest.Step(), highest.Step()});
    for (size_t j = 0; j < depths.size(); ++j) {
      if (const int64_t low = nest.intervals[j].low; low != setting.low) {
        const int64_t below = weights.Below(low);
        depths[j] = std::min(depths[j], -lowest.Excess(below, weights.total() - below));
      }
      if (const int64_t high = nest.intervals[j].high; high != setting.high) {
        const int64_t up_to = weights.Below(high + 1);
        depths[j] = std::min(depths[j], highest.Excess(up_to, weights.total() - up_to));
      }
    }
  }
  const double rate = RateForRange(allowance.Range(), MultiplyUp(step, setting.reach));
  const absl::int128 margin =
      absl::int128(std::min(std::log(19.0 * static_cast<double>(depths.size())) / rate, 0x1p118)) +
      absl::int128(Rank::kWholeRank) * setting.row_weight;
  std::vector<absl::int128> scores(depths.size());
  for (size_t j = 0; j < depths.size(); ++j) {
    scores[j] = std::min(depths[j] - margin, j == 0 ? infinite : margin - depths[j - 1]);
  }
  OPTNOISE_ASSIGN_OR_RETURN(
      const std::vector<size_t> chosen,
      DrawInTurn({.rate = rate, .whole_score = scores}, ChoiceRule::kExponential, 1, bits));
  return chosen[0];
}

}  // namespace

absl::StatusOr<std::vector<BucketRange>> DrawQuantileIntervals(const RankedWeights& weights,
                                                               absl::Span<const int64_t> ranks,
                                                               absl::Span<const int64_t> estimates,
                                                               const QuantileSetting& setting,
                                                               Allowance allowance,
                                                               BitSource& bits) {
  std::vector<BucketRange> intervals;
  const double span = GridPoint(estimates.back()) - GridPoint(estimates.front());
  if (ranks.size() >= kLeastToWidenTogether && span > 0 && std::isfinite(span)) {
    const std::vector<Nest> nests = NestsByRank(ranks, estimates, setting);
    OPTNOISE_ASSIGN_OR_RETURN(const size_t place,
                              DrawPlace(weights, nests, setting, allowance, bits));
    for (const Nest& nest : nests) intervals.push_back(nest.intervals[place]);
    return intervals;
  }
  const Allowance each = allowance.Share(1 / static_cast<double>(ranks.size()));
  for (size_t i = 0; i < ranks.size(); ++i) {
    const Nest nest = NestByRadius(ranks[i], estimates[i], setting);
    OPTNOISE_ASSIGN_OR_RETURN(const size_t place,
                              DrawPlace(weights, {&nest, 1}, setting, each, bits));
    intervals.push_back(nest.intervals[place]);
  }
  return intervals;
}

}  // namespace optnoise::internal
