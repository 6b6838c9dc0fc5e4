// The parts of queries that are not additive noise on a row, against the guarantees that they
// state.
#include <cmath>
#include <random>
#include <vector>

#include "optnoise/lib/noise/internal/joint/hourglass.h"
#include "optnoise/lib/privacy/accountant.h"
#include "optnoise/lib/random/insecure_bits.h"
#include "optnoise/lib/sampling/internal/sampler.h"
#include "optnoise/mechanisms/queries/group_selector.h"
#include "optnoise/tests/lib/privacy/outcomes.h"
#include "optnoise/tests/mechanisms/conformance_attack.h"

namespace optnoise {
namespace {

// The sum and the count of `rows` rows that each hold `value`.
Releases HourglassReleases(const internal::HourglassNoise& noise, double value, int rows) {
  const internal::Grid grid = internal::Grid::ForReals(noise.OfSum().TypicalSize());
  const internal::Sampler sampler(noise.InCells(grid), {{grid}, {}});
  InsecureBits bits{std::mt19937_64(rows)};
  std::vector<double> pairs;
  for (int i = 0; i < 10'000; ++i) pairs.insert(pairs.end(), {value * rows, 1.0 * rows});
  Must(sampler.AddNoise(absl::MakeSpan(pairs), &bits));
  Releases releases;
  for (size_t i = 0; i < pairs.size(); i += 2) releases.push_back({pairs[i], pairs[i + 1]});
  return releases;
}

TEST(HourglassConformance, KeepsItsGuaranteeAndNoTighterOne) {
  constexpr double kGamma = 0.4;
  const internal::HourglassNoise noise(1, kGamma);
  const auto steps = [](double sum, double count) {
    const double band = std::copysign(std::floor(std::abs(sum) + 1 - kGamma), sum);
    return std::abs(band) + std::abs(count - band);
  };
  const Releases without = HourglassReleases(noise, 0, 0);
  for (const double value : {0.0, 0.35, 1.0}) {
    const std::vector<Score> scores = {
        [&](const std::vector<double>& pair) {
          return steps(pair[0], pair[1]) - steps(pair[0] - value, pair[1] - 1);
        },
        [](const std::vector<double>& pair) { return pair[1] - pair[0]; }};
    const Releases with = HourglassReleases(noise, value, 1);
    EXPECT_TRUE(NoScoreBeats(noise.guarantee(), with, without, scores)) << value;
    EXPECT_FALSE(NoScoreBeats(Guarantee::Dp(0.7), with, without, scores)) << value;
  }
}

TEST(SelectionConformance, ItsChancesKeepItsGuarantee) {
  const GroupSelector selector = Must(GroupSelector::Create(1.5, 1e-3, 3));
  const Accountant accountant = Must(Accountant::Create({selector.guarantee()}));
  EXPECT_LE(Must(accountant.Delta(1.5)).upper, 1e-3);
  for (const double epsilon : {0.0, 0.6, 1.5}) {
    double worst = 0;
    for (int64_t people = 0; people <= selector.SureSize(); ++people) {
      const double with = selector.Chance(people + 1);
      const double without = selector.Chance(people);
      const Outcomes group = {{{with, without}, {1 - with, 1 - without}}};
      worst = std::max(worst, (group * group * group).Delta(epsilon));
    }
    const double stated = Must(accountant.Delta(epsilon)).upper;
    EXPECT_LE(worst, stated * (1 + 1e-9));
    EXPECT_GE(worst, stated * 0.7);
  }
}

TEST(SelectionConformance, ItsDrawsKeepItsGuarantee) {
  const GroupSelector selector = Must(GroupSelector::Create(2, 0.02, 2));
  const auto releases = [&](int64_t people) {
    const std::vector<bool> shown = Must(selector.Select(std::vector<int64_t>(20'000, people)));
    Releases all;
    for (size_t i = 0; i < shown.size(); i += 2)
      all.push_back({(shown[i] ? 1.0 : 0.0) + (shown[i + 1] ? 1.0 : 0.0)});
    return all;
  };
  const std::vector<Score> groups_shown = {
      [](const std::vector<double>& shown) { return shown[0]; }};
  for (const int64_t people : {0, 3, 4, 7}) {
    EXPECT_TRUE(
        NoScoreBeats(selector.guarantee(), releases(people + 1), releases(people), groups_shown));
  }
  EXPECT_FALSE(NoScoreBeats(selector.guarantee(), releases(5), releases(3), groups_shown));
}

}  // namespace
}  // namespace optnoise
