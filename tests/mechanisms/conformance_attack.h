// Attacks on releases from two neighbours, which must do no better than a guarantee allows.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "optnoise/lib/privacy/trade_off.h"
#include "optnoise/tests/support/status.h"

namespace optnoise {

// The chance nearest to `end`, which is 0 or 1, that could give this share of `trials`. By
// Chernoff's bound it is wrong once in e^38 times: below 1e-9 over 10^7 thresholds.
inline double PlausibleChance(double share, double trials, double end) {
  const auto part = [](double seen, double chance) {
    return seen > 0 ? seen * std::log(seen / chance) : 0;
  };
  double inside = share;
  for (int round = 0; round < 30; ++round) {
    const double middle = (inside + end) / 2;
    (trials * (part(share, middle) + part(1 - share, 1 - middle)) <= 38 ? inside : end) = middle;
  }
  return end;
}

// Each side has one score for each release. Every threshold on it is a test, in both directions.
inline testing::AssertionResult NoThresholdBeats(const TradeOff& curve, std::vector<double> with,
                                                 std::vector<double> without) {
  constexpr double kLogitRange = 8;
  constexpr int kThresholds = 40;
  std::sort(with.begin(), with.end());
  std::sort(without.begin(), without.end());
  const auto chances_up_to = [](const std::vector<double>& scores, double threshold) {
    const auto trials = static_cast<double>(scores.size());
    const auto hits = std::upper_bound(scores.begin(), scores.end(), threshold) - scores.begin();
    const double share = static_cast<double>(hits) / trials;
    return std::pair(PlausibleChance(share, trials, 0), PlausibleChance(share, trials, 1));
  };
  for (const std::vector<double>* side : {&with, &without}) {
    for (int i = 0; i <= kThresholds; ++i) {
      const double rank = 1 / (1 + std::exp(kLogitRange * (1 - 2.0 * i / kThresholds)));
      const double threshold =
          (*side)[static_cast<size_t>(rank * static_cast<double>(side->size()))];
      const auto [least_with, most_with] = chances_up_to(with, threshold);
      const auto [least_without, most_without] = chances_up_to(without, threshold);
      // The curve is symmetric, so these also cover the tests that accuse above the threshold.
      for (const auto& [power, rate] :
           {std::pair(least_with, most_without), std::pair(least_without, most_with)}) {
        if (power > curve.Power(rate)) {
          return testing::AssertionFailure()
                 << "a test has power " << power << " at the rate " << rate << ", where "
                 << curve.Power(rate) << " is promised";
        }
      }
    }
  }
  return testing::AssertionSuccess();
}

using Releases = std::vector<std::vector<double>>;
using Score = std::function<double(const std::vector<double>& release)>;

inline testing::AssertionResult NoScoreBeats(const Guarantee& guarantee, const Releases& with,
                                             const Releases& without,
                                             const std::vector<Score>& scores) {
  const TradeOff curve = Must(TradeOff::Of(guarantee));
  for (size_t i = 0; i < scores.size(); ++i) {
    const auto scored = [&](const Releases& releases) {
      std::vector<double> values(releases.size());
      std::transform(releases.begin(), releases.end(), values.begin(), scores[i]);
      return values;
    };
    if (auto result = NoThresholdBeats(curve, scored(with), scored(without)); !result) {
      return result << ", on score " << i;
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace optnoise
