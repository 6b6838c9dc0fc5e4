#include "optnoise/mechanisms/queries/group_selector.h"

#include <algorithm>

#include "optnoise/lib/noise/internal/scalar/selection_threshold.h"
#include "optnoise/lib/sampling/internal/sampler.h"
#include "optnoise/tests/mechanisms/queries/tables.h"

namespace optnoise {
namespace {

using internal::Interval;
using internal::kUniformMask;
using internal::Sampler;
using internal::SelectionThreshold;

// Every uniform starts with these 63 places, and goes on with zeros and ones in turn.
class FixedUniform final : public BitSource {
 public:
  explicit FixedUniform(uint64_t places) : word_(places) {}
  absl::Status Fill(absl::Span<uint64_t> words) override {
    std::fill(words.begin(), words.end(), std::exchange(word_, 0x5555555555555555));
    return absl::OkStatus();
  }

 private:
  uint64_t word_;
};

// The oracle is the paper's recurrence, step by step in 256 bits. The coin must change sides
// within 2^-61 of it, which also drives it through the fallback.
TEST(GroupSelector, TheCoinFollowsTheOptimalRecurrenceExactly) {
  for (const auto& [epsilon, delta] :
       {std::pair(1.0, 1e-5), {0.1, 1e-3}, {5, 1e-12}, {0.001, 0.02}, {2, 0.6}, {30, 1e-17}}) {
    const SelectionThreshold rule = Must(SelectionThreshold::Create(epsilon, delta));
    const Sampler sampler(rule.AsNoise());
    const auto kept = [&sampler](int64_t people, uint64_t places) {
      FixedUniform bits(places);
      Must(sampler.AddNoise({&people, 1}, &bits));
      return people >= 0;
    };
    EXPECT_FALSE(kept(0, 0));
    const Interval growth = Exp(Interval(epsilon, 256));
    const auto least = [](const Interval& a, const Interval& b) { return IfBelow(a, b, a, b); };
    int64_t people = 0;
    for (Interval chance(0, 256); chance.CertainlyBelow(1);) {
      chance = least(least(growth * chance + delta, 1 - (1 - chance - delta) / growth), {1, 256});
      ++people;
      EXPECT_NEAR(rule.Chance(people) / chance.Lower(), 1, 1e-14);
      const auto edge =
          (Ldexp(chance, 63) + 0.25).CertainFloor().value_or(0).convert_to<uint64_t>();
      EXPECT_TRUE(kept(people, edge - 2)) << epsilon << ' ' << people;
      EXPECT_TRUE(edge + 2 > kUniformMask || !kept(people, edge + 2)) << people;
    }
    EXPECT_EQ(rule.SureSize(), people);
    EXPECT_TRUE(kept(people, kUniformMask));
  }
}

// Secure bits; the chance of a false alarm is below 1e-9.
TEST(GroupSelector, ShowsSmallGroupsRarelyAndLargeOnesAlways) {
  const GroupSelector selector = Must(GroupSelector::Create(1, 1e-5));
  const auto shown = [&selector](int64_t people) {
    const std::vector<bool> coins = Must(selector.Select(std::vector(500'000, people)));
    return std::count(coins.begin(), coins.end(), true);
  };
  EXPECT_LE(selector.Chance(1), 1e-5);
  EXPECT_NEAR(selector.Chance(12), 0.7603, 5e-5);
  EXPECT_EQ(selector.SureSize(), 23);
  EXPECT_LE(shown(1), 26);
  EXPECT_NEAR(shown(12) / 500'000.0, 0.7603, 0.004);
  EXPECT_EQ(shown(23), 500'000);
}

TEST(GroupSelector, DividesItsBudgetAmongAPersonsGroups) {
  const GroupSelector four = Must(GroupSelector::Create(4, 4e-5, 4));
  EXPECT_EQ(four.Chance(12), Must(GroupSelector::Create(1, 1e-5)).Chance(12));
}

TEST(GroupSelector, WorksAtTheEndsOfItsRange) {
  for (const double epsilon : {1e-9, 500.0}) {
    for (const double delta : {1e-300, 1e-9, 0.999}) {
      const GroupSelector selector = Must(GroupSelector::Create(epsilon, delta));
      EXPECT_THAT(Must(selector.Select({0, selector.SureSize()})),
                  testing::ElementsAre(false, true));
    }
  }
  EXPECT_TRUE(FailsWith(GroupSelector::Create(1, 0), "delta"));
  EXPECT_TRUE(FailsWith(GroupSelector::Create(1e-9, 0.1, 2), "epsilon"));
}

}  // namespace
}  // namespace optnoise
