#include "optnoise/lib/information/funnel.h"

#include "optnoise/lib/information/joint_table.h"
#include "optnoise/tests/lib/information/random_tables.h"

namespace optnoise {
namespace {

TEST(Funnel, KeepsAnIndependentBitForFree) {
  FunnelTable table;
  for (int32_t x = 0; x < 4; ++x) Must(table.Add(x / 2, x, x % 2));
  const Funnel funnel = Must(SolveFunnel(table, 1));
  EXPECT_EQ(funnel.leaked_bits, 0);
  EXPECT_EQ(funnel.useful_bits, 1);
  EXPECT_EQ(funnel.data_leaked_bits, 1);
  EXPECT_TRUE(FailsWith(SolveFunnel(table, 1.001), "I(X;Y) = 1"));
  EXPECT_TRUE(FailsWith(SolveFunnel(table, -1), "0 or more"));
  EXPECT_TRUE(FailsWith(SolveFunnel(table, NAN), "0 or more"));
}

TEST(Funnel, LeaksWhatItKeepsOfTheSecretItself) {
  FunnelTable table;
  for (int32_t x = 0; x < 3; ++x) Must(table.Add(x, x, x, x + 1));
  for (const double bits : {0.0, 0.3, 1.4}) {
    EXPECT_NEAR(Must(SolveFunnel(table, bits)).leaked_bits, bits, 1e-9);
  }
}

// Y = X is S, which is 1 a quarter of the time, with an independent fair bit. The free bit comes
// first, and every bit after it is paid for in full.
TEST(Funnel, FindsTheCornerOfPerfectPrivacy) {
  FunnelTable table;
  for (int32_t x = 0; x < 4; ++x) Must(table.Add(x / 2, x, x, x < 2 ? 3 : 1));
  for (const FunnelPoint& point : Must(FunnelCurve(table, 9))) {
    EXPECT_NEAR(point.leaked_bits, std::max(point.useful_bits - 1, 0.0), 1e-6);
  }
}

TEST(Funnel, FiguresAreThoseOfTheChannel) {
  RandomTables random;
  for (int trial = 0; trial < 6; ++trial) {
    const Distribution joint = random.Prior(size_t{2} * 5 * 3);
    FunnelTable table;
    for (int32_t i = 0; i < 30; ++i) Must(table.Add(i % 2, i / 6, i / 2 % 3, joint[i]));
    const double bits = Must(SolveFunnel(table, 0)).data_useful_bits * random.Uniform();
    const Funnel funnel = Must(SolveFunnel(table, bits));
    JointTable secret(0, 1);
    JointTable useful(0, 1);
    for (int32_t i = 0; i < 30; ++i) {
      for (int32_t z = 0; z < static_cast<int32_t>(funnel.channel.outputs()); ++z) {
        Must(secret.Add({i % 2, z}, joint[i] * funnel.channel[i / 6][z]));
        Must(useful.Add({i / 2 % 3, z}, joint[i] * funnel.channel[i / 6][z]));
      }
    }
    EXPECT_NEAR(Must(secret.Measure()).mutual_information, funnel.leaked_bits, 1e-12);
    EXPECT_NEAR(Must(useful.Measure()).mutual_information, funnel.useful_bits, 1e-12);
    EXPECT_GE(funnel.useful_bits, bits);
    // Releasing X itself part of the time is always possible.
    EXPECT_LT(funnel.leaked_bits, funnel.data_leaked_bits * bits / funnel.data_useful_bits);
  }
}

TEST(Funnel, AcceptsDataThatSaysNothingOrNeverOccurs) {
  FunnelTable table;
  EXPECT_TRUE(FailsWith(SolveFunnel(table, 0), "no rows"));
  Must(table.Add(0, 2, 0));
  Must(table.Add(1, 2, 1));
  EXPECT_EQ(Must(SolveFunnel(table, 0)).channel.inputs(), 3);
  EXPECT_EQ(Must(FunnelCurve(table, 3)).back().leaked_bits, 0);
  EXPECT_TRUE(FailsWith(table.Add(0, FunnelTable::kMostValues, 0), "group"));
  EXPECT_TRUE(FailsWith(table.Add(0, 0, 0, -1), "negative"));
}

}  // namespace
}  // namespace optnoise
