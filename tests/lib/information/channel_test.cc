#include "optnoise/lib/information/channel.h"

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/tests/lib/information/random_tables.h"

namespace optnoise {
namespace {

using internal::kInfinity;

TEST(Distribution, ImpossibleValuesAddNothing) {
  EXPECT_EQ(Entropy(Must(Distribution::Make({0.5, 0, 0.5}))), 1);
  EXPECT_EQ(Entropy(Must(Distribution::Make({0, 1}))), 0);
  EXPECT_NEAR(Entropy(Must(Distribution::Make({5e-324, 1}))), 0, 1e-300);
}

TEST(Distribution, KlIsInfiniteOnlyWhereTheSecondRulesOutAValue) {
  const Distribution sure = Must(Distribution::Make({1, 0}));
  EXPECT_EQ(Must(KlDivergence(sure, FairBit())), 1);
  EXPECT_EQ(Must(KlDivergence(FairBit(), sure)), kInfinity);
  EXPECT_EQ(Must(KlDivergence(sure, sure)), 0);
}

TEST(Distribution, NamesWhatIsWrong) {
  EXPECT_TRUE(FailsWith(Distribution::Make({0.5, 0.4}), "sum to 1"));
  EXPECT_TRUE(FailsWith(Distribution::Make({1.5, -0.5}), "negative"));
  EXPECT_TRUE(FailsWith(Distribution::Make({NAN}), "finite"));
  EXPECT_TRUE(FailsWith(Distribution::FromWeights({0, 0}), "above 0"));
  EXPECT_TRUE(FailsWith(Distribution::Uniform(0), "at least one"));
  EXPECT_TRUE(FailsWith(KlDivergence(FairBit(), Must(Distribution::Uniform(3))), "sizes"));
  EXPECT_TRUE(FailsWith(Channel::Make({{1}, {0.5, 0.5}}), "lengths"));
  EXPECT_TRUE(FailsWith(Channel::Make({{1}, {0.5}}), "row 1"));
  EXPECT_TRUE(FailsWith(MeasureLeakage(Must(Distribution::Uniform(3)), Flip(0)), "prior"));
  EXPECT_TRUE(FailsWith(Compose(Must(Channel::Make({{1}})), Flip(0)), "outputs"));
}

TEST(Channel, FlippedBit) {
  const Leakage quarter = Must(MeasureLeakage(FairBit(), Flip(0.25)));
  EXPECT_DOUBLE_EQ(ChannelEpsilon(Flip(0.25)), std::log(3));
  EXPECT_DOUBLE_EQ(quarter.mutual_information, 0.18872187554086717);
  EXPECT_EQ(quarter.best_guess_success, 0.75);
  EXPECT_DOUBLE_EQ(quarter.min_entropy_leakage, std::log2(1.5));
  EXPECT_NEAR(quarter.fano_error, 0.25, 1e-15);

  EXPECT_EQ(Must(MutualInformation(FairBit(), Flip(0.5))), 0);
  EXPECT_EQ(Must(MeasureLeakage(FairBit(), Flip(0.5))).fano_error, 0.5);
  EXPECT_EQ(ChannelEpsilon(Flip(0.5)), 0);
  EXPECT_EQ(Must(MutualInformation(FairBit(), Flip(0))), 1);
  EXPECT_EQ(ChannelEpsilon(Flip(0)), kInfinity);
}

TEST(Channel, TwoFlipsAreOne) { EXPECT_DOUBLE_EQ(Must(Compose(Flip(0.1), Flip(0.2)))[0][1], 0.26); }

TEST(Channel, FanoIsTightForEvenErrors) {
  EXPECT_NEAR(FanoError(BitEntropy(0.3) + 0.3 * std::log2(7), 8), 0.3, 1e-14);
  EXPECT_EQ(SimpleFanoError(2.5, 8), 0.5);
  EXPECT_EQ(FanoError(0, 1), 0);
}

TEST(Channel, ObeysTheInequalities) {
  RandomTables random;
  for (int trial = 0; trial < 300; ++trial) {
    const Distribution prior = random.Prior(random.Size());
    const Channel first = random.Between(prior.size(), random.Size());
    const Channel later = Must(Compose(first, random.Between(first.outputs(), random.Size())));
    const Leakage leakage = Must(MeasureLeakage(prior, first));
    EXPECT_LE(Must(MutualInformation(prior, later)), leakage.mutual_information + 1e-14);
    EXPECT_LE(ChannelEpsilon(later), ChannelEpsilon(first) + 1e-14);

    const double remaining = Must(ConditionalEntropy(prior, first));
    EXPECT_LE(FanoError(remaining, prior.size()), 1 - leakage.best_guess_success + 1e-12);
    EXPECT_LE(SimpleFanoError(remaining, prior.size()), FanoError(remaining, prior.size()));

    const Capacity capacity = ChannelCapacity(first);
    EXPECT_LE(leakage.mutual_information, capacity.bits + 1e-14);
    EXPECT_NEAR(Must(MutualInformation(Must(Distribution::Make(capacity.prior)), first)),
                capacity.bits, 1e-7);
  }
}

TEST(Channel, CapacityMatchesClosedForms) {
  EXPECT_NEAR(ChannelCapacity(Flip(0.25)).bits, 0.18872187554086717, 1e-12);
  const Capacity z_channel = ChannelCapacity(Must(Channel::Make({{1, 0}, {0.5, 0.5}})));
  EXPECT_NEAR(z_channel.bits, std::log2(1.25), 1e-9);
  EXPECT_NEAR(z_channel.prior[0], 0.6, 1e-6);
  // Nearly useless, with an input that is best left out.
  const Channel faint = Must(Channel::Make({{0.501, 0.499}, {0.499, 0.501}, {0.5005, 0.4995}}));
  EXPECT_NEAR(ChannelCapacity(faint).attained, 1 - BitEntropy(0.499), 1e-10);
}

TEST(Channel, CapacityIsReachedWhereRowsAreNearlyAlike) {
  for (const double ratio : {0.5, 0.9, 0.999}) {
    std::vector<std::vector<double>> rows(50, std::vector<double>(50));
    for (int x = 0; x < 50; ++x) {
      for (int z = 0; z < 50; ++z) {  // Geometric noise, clamped to the range.
        rows[x][z] = std::pow(ratio, std::abs(x - z)) * (z % 49 == 0 ? 1 : 1 - ratio) / (1 + ratio);
      }
    }
    const Channel channel = Must(Channel::Make(rows));
    const Capacity capacity = ChannelCapacity(channel);
    EXPECT_NEAR(Must(MutualInformation(Must(Distribution::Make(capacity.prior)), channel)),
                capacity.bits, 1.1e-10);
  }
}

}  // namespace
}  // namespace optnoise
