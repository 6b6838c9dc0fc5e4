#include "optnoise/lib/information/joint_table.h"

#include "optnoise/lib/information/labels.h"
#include "optnoise/tests/lib/information/random_tables.h"

namespace optnoise {
namespace {

using testing::ElementsAre;

TEST(JointTable, OneTimePadLeaksOnlyWithItsKey) {
  JointTable alone(0, 1);
  JointTable key_known(1, 1);
  JointTable key_first(0, 2);
  for (const int32_t secret : {0, 1}) {
    for (const int32_t key : {0, 1}) {
      Must(alone.Add({secret, secret ^ key}));
      Must(key_known.Add({secret, key, secret ^ key}));
      Must(key_first.Add({secret, key, secret ^ key}));
    }
  }
  EXPECT_EQ(Must(alone.Measure()).mutual_information, 0);
  EXPECT_EQ(Must(key_known.Measure()).mutual_information, 1);
  EXPECT_THAT(Must(key_first.Measure()).steps, ElementsAre(0, 1));
}

TEST(JointTable, ChainRuleAgreesWithChannels) {
  RandomTables random;
  for (int trial = 0; trial < 200; ++trial) {
    const Distribution prior = random.Prior(random.Size());
    const Channel first = random.Between(prior.size(), random.Size());
    const Channel second = random.Between(prior.size(), random.Size());
    JointTable both(0, 2);
    JointTable first_known(1, 1);
    for (int32_t s = 0; s < static_cast<int32_t>(prior.size()); ++s) {
      for (int32_t a = 0; a < static_cast<int32_t>(first.outputs()); ++a) {
        for (int32_t b = 0; b < static_cast<int32_t>(second.outputs()); ++b) {
          Must(both.Add({s, a, b}, 40 * prior[s] * first[s][a] * second[s][b]));
          Must(first_known.Add({s, a, b}, prior[s] * first[s][a] * second[s][b]));
        }
      }
    }
    const Leakage table = Must(both.Measure());
    const Leakage whole = Must(MeasureLeakage(prior, Must(SideBySide(first, second))));
    EXPECT_NEAR(table.steps[0], Must(MutualInformation(prior, first)), 1e-13);
    EXPECT_NEAR(table.steps[1], Must(first_known.Measure()).mutual_information, 1e-13);
    EXPECT_NEAR(table.steps[0] + table.steps[1], whole.mutual_information, 1e-13);
    EXPECT_NEAR(table.best_guess_success, whole.best_guess_success, 1e-13);
  }
}

// Seeded. The cases: independent, weak, nearly deterministic, sparse, and a random channel.
TEST(JointTable, IntervalsCoverAndTheBiasIsRight) {
  RandomTables random;
  const std::vector<double> flat(40, 1.0 / 40);
  for (const Channel& channel : {Flip(0.5), Flip(0.4), Flip(0.01),
                                 Must(Channel::Make({flat, flat})), random.Between(5, 6)}) {
    const Distribution prior = Must(Distribution::Uniform(channel.inputs()));
    const double truth = Must(MutualInformation(prior, channel));
    constexpr int kTrials = 600;
    int covered = 0;
    double error = 0;
    double bias = 0;
    for (int trial = 0; trial < kTrials; ++trial) {
      JointTable table(0, 1);
      for (int row = 0; row < 300; ++row) {
        const int32_t secret = random.Draw(prior);
        Must(table.Add({secret, random.Draw(channel[secret])}));
      }
      const LeakageEstimate estimate = Must(table.Estimate());
      covered += estimate.low <= truth && truth <= estimate.high;
      error += (estimate.sample.mutual_information - truth) / kTrials;
      bias += estimate.bias / kTrials;
      EXPECT_LT(estimate.high - estimate.low, 0.6);
    }
    EXPECT_GE(covered, 0.95 * kTrials);
    EXPECT_NEAR(bias, error, 0.2 * std::abs(error) + 0.005);  // Plus the simulation's own noise.
  }
}

TEST(JointTable, UniqueRowsProveNothing) {
  JointTable table(0, 1);
  for (int32_t row = 0; row < 1000; ++row) Must(table.Add({row % 2, row}));
  const LeakageEstimate estimate = Must(table.Estimate());
  EXPECT_EQ(estimate.sample.mutual_information, 1);
  EXPECT_EQ(estimate.low, 0);
}

// The secret is shown outright, but is so rare that many samples lack it.
TEST(JointTable, AllowsForAValueThatTheSampleMissed) {
  for (const double rows : {1.0, 10.0, 1000.0, 1e6}) {
    JointTable table(0, 1);
    Must(table.Add({0, 0}, rows));
    const LeakageEstimate estimate = Must(table.Estimate());
    const double rare = std::min(1 - std::pow(0.051, 1 / rows), 0.5);
    const double truth = Entropy(Must(Distribution::Make({rare, 1 - rare})));
    EXPECT_EQ(estimate.low, 0);
    EXPECT_GE(estimate.high, truth);
    EXPECT_LE(estimate.high, 1.02 * truth);
  }
}

TEST(JointTable, NamesWhatIsWrong) {
  JointTable table(0, 1);
  EXPECT_TRUE(FailsWith(table.Measure(), "no rows"));
  EXPECT_TRUE(FailsWith(table.Add({0}), "a row needs"));
  EXPECT_TRUE(FailsWith(table.Add({0, 0}, -1), "negative"));
  EXPECT_TRUE(FailsWith(table.Add({0, 0}, NAN), "finite"));
  Must(table.Add({0, 0}, 0.5));
  EXPECT_TRUE(FailsWith(table.Estimate(), "whole"));
}

TEST(Labels, IgnoreSpacesAndCase) {
  Labels labels;
  EXPECT_EQ(labels.Add(" Élève "), 0);
  EXPECT_EQ(labels.Add("\xff"), 1);
  EXPECT_EQ(labels.Add("E\u0301le\u0300ve"), 0);
  EXPECT_FALSE(labels.merged_case());
  EXPECT_EQ(labels.Add("éLÈVE"), 0);
  EXPECT_TRUE(labels.merged_case());
  EXPECT_EQ(labels.Find("\xfe"), std::nullopt);
  EXPECT_THAT(labels.names(), ElementsAre("Élève", "\xff"));

  Labels strict(Labels::Case::kMatch);
  EXPECT_EQ(strict.Add("Aa"), 0);
  EXPECT_EQ(strict.Add("AA"), 1);
  EXPECT_EQ(strict.Add("\u00e9"), 2);
  EXPECT_EQ(strict.Add("e\u0301"), 2);
}

}  // namespace
}  // namespace optnoise
