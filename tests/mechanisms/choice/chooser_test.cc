#include "optnoise/mechanisms/choice/chooser.h"

#include <boost/random/mersenne_twister.hpp>
#include <cmath>
#include <vector>

#include "optnoise/lib/random/insecure_bits.h"
#include "optnoise/tests/support/status.h"

namespace optnoise {
namespace {

// How often the candidate at index 1 comes first. One standard error is at most 0.0036.
double ShareOfSecond(const ChoiceRequest& request, Scores scores) {
  const Chooser chooser = Must(MakeChooser(request));
  InsecureBits bits(boost::random::mt19937_64(3));
  int times = 0;
  for (int i = 0; i < 20'000; ++i) times += Must(chooser.InsecureChooseTop(scores, bits))[0] == 1;
  return times / 20'000.0;
}

TEST(Chooser, HasEachRulesChances) {
  const std::vector<double> scores = {4, 2};
  EXPECT_NEAR(ShareOfSecond({1, 1}, scores), 0.1839, 0.012);
  EXPECT_NEAR(
      ShareOfSecond({.epsilon = 1, .sensitivity = 1, .rule = ChoiceRule::kExponential}, scores),
      0.2689, 0.012);
  EXPECT_NEAR(ShareOfSecond({.epsilon = 1, .sensitivity = 1, .monotone = true}, scores),
              std::exp(-2) / 2, 0.008);
  EXPECT_NEAR(ShareOfSecond({.epsilon = 1, .sensitivity = 1, .k = 2}, scores), std::exp(-0.5) / 2,
              0.012);
}

TEST(Chooser, DoesNotRoundScores) {
  EXPECT_NEAR(ShareOfSecond({1, 1}, std::vector<int64_t>{INT64_MAX, INT64_MAX - 2}), 0.1839, 0.012);
  const std::vector<ExactValue> exact = {Must(ExactValue::FromDecimal("100000000000000000000.4")),
                                         Must(ExactValue::FromDecimal("100000000000000000000.15"))};
  EXPECT_NEAR(ShareOfSecond({1, 0.125}, exact), 0.1839, 0.012);
}

TEST(Chooser, RanksClearScores) {
  const std::vector<double> scores = {1e3, -1e308, 1e308, 5e3, 0};
  EXPECT_EQ(Must(Must(MakeChooser({1, 1})).Choose(scores)), 2U);
  EXPECT_THAT(Must(Must(MakeChooser({1, 1, 5})).ChooseTop(scores)),
              testing::ElementsAre(2, 3, 0, 4, 1));
}

TEST(Chooser, StatesAGuaranteeForEachTurn) {
  EXPECT_EQ(Must(MakeChooser({1, 3, 4})).guarantee(), Guarantee::Dp(0.25).Repeated(4));
  EXPECT_EQ(Must(MakeChooser({1, 3, 4, false, ChoiceRule::kExponential})).guarantee(),
            Guarantee::BoundedRange(0.25).Repeated(4));
}

TEST(Chooser, NamesWhatIsWrong) {
  EXPECT_TRUE(FailsWith(MakeChooser({0, 1}), "epsilon"));
  EXPECT_TRUE(FailsWith(MakeChooser({1, 0}), "sensitivity"));
  EXPECT_TRUE(FailsWith(MakeChooser({1, 1, 0}), "k must be"));
  const Chooser three = Must(MakeChooser({1, 1, 3}));
  EXPECT_TRUE(FailsWith(three.ChooseTop(std::vector<double>{}), "no candidates"));
  EXPECT_TRUE(FailsWith(three.ChooseTop(std::vector<double>{1, 2}), "above the number"));
  EXPECT_TRUE(FailsWith(three.ChooseTop(std::vector<double>{1, NAN, 2}), "index 1 is NaN"));
  EXPECT_TRUE(FailsWith(three.ChooseTop(std::vector<double>{1, 2, HUGE_VAL}), "infinite"));
  EXPECT_TRUE(FailsWith(three.Choose(std::vector<double>{1, 2, 3}), "ChooseTop"));
}

}  // namespace
}  // namespace optnoise
