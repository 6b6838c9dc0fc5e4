#include "optnoise/lib/privacy/accountant.h"

#include <bit>
#include <cfenv>
#include <random>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/tests/lib/privacy/outcomes.h"
#include "optnoise/tests/support/status.h"

namespace optnoise {
namespace {

using internal::kInfinity;

Accountant Account(std::string_view event, Neighbours neighbours = Neighbours::kAddRemove) {
  return Must(Accountant::Create({Must(Guarantee::Parse(event, neighbours))}));
}

// `slack` is how far the reference itself may be from the truth.
void ExpectBrackets(Bounds bounds, double truth, double slack = 1e-9) {
  EXPECT_GE(bounds.upper, truth * (1 - slack) - 1e-15);
  EXPECT_LE(bounds.lower, truth * (1 + slack) + 1e-15);
  EXPECT_LE(bounds.upper, truth * (1.001 + slack) + 1e-15);
}

TEST(Accountant, MatchesKnownFigures) {
  const auto epsilon = [](const char* event, double delta) {
    return Must(Account(event).Epsilon(delta));
  };
  ExpectBrackets(epsilon("gaussian:sigma=10,count=1000", 1e-6), 19.42365647);
  ExpectBrackets(epsilon("gaussian:sigma=10,count=100", 1e-18), 8.997181734);
  ExpectBrackets(epsilon("laplace:scale=10,count=100", 1e-6), 4.6927, 2e-5);
  ExpectBrackets(epsilon("laplace:scale=10,count=50", 0), 5);
  ExpectBrackets(epsilon("staircase:epsilon=1,gamma=0.25,count=50", 1e-6), 44.5608033);
  ExpectBrackets(epsilon("response:epsilon=1,categories=2,count=50", 1e-6), 47.6494011);
  ExpectBrackets(epsilon("gaussian:sigma=1,sample=0.01,count=10000", 1e-6), 6.907, 1e-4);
  ExpectBrackets(epsilon("gaussian:sigma=3,sample=0.2,count=50", 1 / 48000.0), 1.9608, 1e-4);
  ExpectBrackets(epsilon("dp:epsilon=1,delta=1e-6", 1e-6), 1);
  EXPECT_EQ(epsilon("dp:epsilon=1,delta=1e-6,count=2", 1e-6).upper, kInfinity);
  ExpectBrackets(Must(Account("gaussian:sigma=1").Delta(0)), 0.3829249225);
  EXPECT_NEAR(Must(Account("dp:epsilon=0,delta=1e-18,count=1000").Delta(0)).upper, 1e-15, 1e-27);
  EXPECT_NEAR(Must(Account("gdp:mu=0.5").Power(0.05)).upper, 0.126, 5e-4);
  EXPECT_NEAR(Must(Account("gdp:mu=1").Power(0.05)).upper, 0.260, 5e-4);
  EXPECT_NEAR(Must(Account("gdp:mu=3").Power(0.05)).upper, 0.912, 5e-4);
  EXPECT_EQ(Must(Must(Accountant::Create({Guarantee()})).Epsilon(0)).upper, 0);
}

struct Listed {
  Guarantee guarantee;
  Outcomes outcomes;
};

Outcomes SubsetOutcomes(double epsilon, int categories, int size) {
  Outcomes pair = {std::vector<Outcomes::Chances>()};
  double total = 0;
  for (unsigned set = 0; set < 1U << categories; ++set) {
    if (std::popcount(set) != size) continue;
    pair.all.push_back({std::exp(epsilon * (set & 1)), std::exp(epsilon * (set >> 1 & 1))});
    total += pair.all.back().p;
  }
  for (Outcomes::Chances& c : pair.all) c = {c.p / total, c.q / total};
  return pair.Merged();
}

// From each mechanism's own definition, not from its loss.
Listed RandomDiscreteEvent(std::mt19937_64& random) {
  const double epsilon = std::uniform_real_distribution<double>(0.3, 2)(random);
  const double drop = std::exp(-epsilon);
  const int steps = 1 + static_cast<int>(random() % 7);
  const auto stairs = [&](double x) { return std::pow(drop, std::floor(x + 1 - steps / 8.0)); };
  switch (random() % 4) {
    case 0: {
      const double delta = 1e-3 * (steps % 2);
      const double p = (1 - delta) / (1 + drop);
      return {Guarantee::Dp(epsilon, delta),
              {{{delta, 0}, {p, p * drop}, {p * drop, p}, {0, delta}}}};
    }
    case 1: {
      Outcomes pair = {std::vector<Outcomes::Chances>()};
      const double scale = std::tanh(epsilon / steps / 2);
      for (int x = -1000; x <= 1000; ++x) {
        const auto mass = [&](int at) { return scale * std::exp(-epsilon * std::abs(at) / steps); };
        if (mass(x) > 1e-25) pair.all.push_back({mass(x), mass(x - steps)});
      }
      return {Guarantee::Geometric(epsilon, steps), pair.Merged()};
    }
    case 2: {
      Outcomes pair = Outcomes::OfNoise(stairs, 8, static_cast<int>(60 / epsilon), 8);
      return {Guarantee::Staircase(epsilon, steps / 8.0),
              {{pair.all.begin() + 1, pair.all.end() - 1}}};
    }
    default: {
      const Outcomes pair = Outcomes::OfNoise(stairs, 8, 3, 8);
      return {Guarantee::TruncatedStaircase(epsilon, steps / 8.0, pair.all[0].p), pair};
    }
  }
}

void ExpectMatches(const std::vector<Guarantee>& events, const Outcomes& outcomes, double slack) {
  const Accountant total = Must(Accountant::Create(events));
  for (const double epsilon : {0.0, 0.4, 1.7}) {
    ExpectBrackets(Must(total.Delta(epsilon)), outcomes.Delta(epsilon), slack);
  }
  for (const double rate : {1e-4, 0.05, 0.7}) {
    ExpectBrackets(Must(total.Power(rate)), outcomes.Power(rate), slack);
  }
  for (const double delta : {0.05, 1e-3, 1e-7}) {
    const Bounds epsilon = Must(total.Epsilon(delta));
    EXPECT_LE(outcomes.Delta(std::min(epsilon.upper, 500.0)),
              std::isinf(epsilon.upper) ? 1 : delta * (1 + slack) + 1e-15);
    if (epsilon.upper == 0) continue;
    EXPECT_GT(outcomes.Delta(std::min(epsilon.upper * (0.999 - slack), 500.0)), delta);
    if (epsilon.lower > 0) {
      EXPECT_GE(outcomes.Delta(std::min(epsilon.lower * (1 - slack), 500.0)), delta);
    }
  }
}

TEST(Accountant, EqualsBruteForceOnRandomMixes) {
  std::mt19937_64 random(3);
  for (int trial = 0; trial < 30; ++trial) {
    std::vector<Guarantee> events;
    Outcomes outcomes;
    std::string text;
    for (int kinds = 1 + trial % 3; kinds > 0; --kinds) {
      const Listed event = RandomDiscreteEvent(random);
      const double rate = random() % 3 == 0 ? 0.3 : 1;
      const auto count = static_cast<int64_t>(1 + random() % 3);
      events.push_back(event.guarantee.Sampled(rate).Repeated(count));
      for (int i = 0; i < count; ++i) outcomes = outcomes * event.outcomes.Sampled(rate);
      text += events.back().ToString() + " ";
    }
    SCOPED_TRACE(text);
    ExpectMatches(events, outcomes, 1e-9);
  }
}

TEST(Accountant, EqualsBruteForceOnLocalProtocols) {
  const double flip = 1 / (1 + std::exp(1.5));
  const Outcomes bit = {{{0.5, flip}, {0.5, 1 - flip}}};
  ExpectMatches({Guarantee::UnaryResponse(1.5), Guarantee::Response(1, 5),
                 Guarantee::SubsetResponse(0.7, 7, 3)},
                bit * bit.Swapped() * SubsetOutcomes(1, 5, 1) * SubsetOutcomes(0.7, 7, 3), 1e-9);
}

TEST(Accountant, MatchesFinelyCutDensities) {
  const auto laplace = [](double x) { return std::exp(-1.3 * x); };
  const Outcomes whole = Outcomes::OfNoise(laplace, 2000, 40, 2000);
  ExpectMatches({Guarantee::Laplace(1.3)}, whole, 1e-4);
  const Outcomes cut = Outcomes::OfNoise(laplace, 2000, 3, 2000);
  ExpectMatches({Guarantee::TruncatedLaplace(1.3, cut.all[0].p)}, cut, 1e-4);
  const Outcomes normal =
      Outcomes::OfNoise([](double x) { return std::exp(-x * x / 2); }, 40, 10, 40);
  ExpectMatches({Guarantee::Gaussian(1).Sampled(0.4).Repeated(2)},
                normal.Sampled(0.4) * normal.Sampled(0.4), 2e-3);
  for (const float width : {0.3F, 0.5F, 1.0F, 1.75F}) {
    SCOPED_TRACE(width);
    const auto density = [&](double x) {
      return std::exp(-0.2 * x - 0.7 * std::max(x - width, 0.0) -
                      0.6 * std::max(x - 3 * width, 0.0));
    };
    const Outcomes shaped = Outcomes::OfNoise(density, 200, 40, 200);
    ExpectMatches({Guarantee::Shaped(width, {0.2, 0.9, 0.9, 1.5}).Repeated(2)}, shaped * shaped,
                  1e-3);
  }
}

// A rate just below 1 keeps the Gaussian from its closed form.
TEST(Accountant, StaysTightFarIntoTheTail) {
  for (const double mu : {1e-4, 0.3, 5.0, 200.0}) {
    const Accountant exact = Must(Accountant::Create({Guarantee::Gaussian(mu)}));
    const Accountant composed = Must(
        Accountant::Create({Guarantee::Gaussian(mu / 100).Sampled(1 - 1e-14).Repeated(10000)}));
    for (const double delta : {1e-6, 1e-12, 1e-100}) {
      SCOPED_TRACE(testing::Message() << mu << " " << delta);
      ExpectBrackets(Must(composed.Epsilon(delta)), Must(exact.Epsilon(delta)).upper);
    }
  }
}

TEST(Accountant, SamplesOfFixedSizeFollowThePapersCurve) {
  // Corollary 4.4: C_q turns (epsilon, delta) into (log(1 - q + q e^epsilon), q delta), with the
  // total variation times q.
  const Accountant sampled = Account("dp:epsilon=2,delta=0.01,sample=0.2", Neighbours::kReplace);
  ExpectBrackets(Must(sampled.Epsilon(0.002 + 1e-12)), std::log(0.8 + 0.2 * std::exp(2)));
  ExpectBrackets(Must(sampled.Delta(0)), 0.2 * (0.01 + 0.99 * std::tanh(1)));
  const char* event = "gaussian:sigma=3,sample=0.2,count=50";
  EXPECT_GT(Must(Account(event, Neighbours::kReplace).Epsilon(1e-5)).lower,
            Must(Account(event).Epsilon(1e-5)).upper);
}

TEST(Accountant, KeepsTheAtomOfASampleOnAPoint) {
  // At epsilon 50 a sampled person is as good as exposed.
  const char* event = "dp:epsilon=50,delta=0.01,sample=0.001,count=2";
  ExpectBrackets(Must(Account(event, Neighbours::kReplace).Delta(0)), 0.001999, 1e-6);
  const Bounds delta = Must(
      Account("geometric:epsilon=12,steps=3,sample=0.001,count=2", Neighbours::kReplace).Delta(0));
  EXPECT_LE(delta.upper, delta.lower * 1.001);
}

TEST(Accountant, StaysTightForRareSamples) {
  // From dp-accounting 0.7 at steps of 2e-6 and 1e-6, extrapolated to a step of 0.
  ExpectBrackets(Must(Account("gaussian:sigma=0.8,sample=1e-5,count=1000000").Epsilon(1e-8)),
                 0.089741, 5e-5);
  for (const char* event : {"gaussian:sigma=1,sample=1e-4,count=10000",
                            "gaussian:sigma=0.8,sample=1e-5,count=10000000"}) {
    const Bounds epsilon = Must(Account(event).Epsilon(1e-12));
    EXPECT_LE(epsilon.lower, epsilon.upper) << event;
    EXPECT_LE(epsilon.upper, epsilon.lower * 1.001) << event;
  }
}

TEST(Accountant, MixesRareSamples) {
  const Accountant total =
      Must(Accountant::Create({Guarantee::Gaussian(1 / 0.8).Sampled(0.002).Repeated(37),
                               Guarantee::Gaussian(1 / 1.1).Sampled(0.005).Repeated(6),
                               Guarantee::Gaussian(0.5).Sampled(0.001).Repeated(1000)}));
  // From dp-accounting 0.7 at steps of 2e-5 and 1e-5, extrapolated to a step of 0.
  ExpectBrackets(Must(total.Epsilon(1e-3)), 0.0599404, 1e-5);
  ExpectBrackets(Must(total.Epsilon(1e-7)), 0.706753, 1e-5);
  ExpectBrackets(Must(total.Delta(0.05)), 0.00152159, 1e-5);
}

TEST(Accountant, StaysCloseOnAScheduleOfRareSamples) {
  std::vector<Guarantee> schedule(200);
  double sigma = 1;
  for (Guarantee& event : schedule) {
    event = Guarantee::Gaussian(1 / sigma).Sampled(1e-4).Repeated(1024);
    sigma += 0.005;
  }
  const Bounds epsilon = Must(Must(Accountant::Create(schedule)).Epsilon(1e-9));
  EXPECT_LE(epsilon.lower, epsilon.upper);
  EXPECT_LE(epsilon.upper, epsilon.lower * 1.02);
}

TEST(Accountant, TradesPointsForPrecision) {
  const Guarantee event = Guarantee::Gaussian(1.25).Sampled(1e-5).Repeated(131071);
  const Bounds epsilon = Must(Must(Accountant::Create({event}, 1e-3)).Epsilon(1e-12));
  EXPECT_LE(epsilon.lower, epsilon.upper);
  EXPECT_LE(epsilon.upper, epsilon.lower * 1.001);
}

TEST(Accountant, BracketsMassesThatUnderflow) {
  const Bounds epsilon = Must(Account("dp:epsilon=1,delta=1e-300,sample=0.5").Epsilon(1e-295));
  const double truth = std::log((1 + std::exp(1)) / 2);
  EXPECT_LE(epsilon.lower, truth);
  EXPECT_GE(epsilon.upper, truth);
  EXPECT_LT(epsilon.upper, 0.7);
  const Bounds delta = Must(Account("dp:epsilon=1,delta=1e-300,sample=1e-50").Delta(1));
  EXPECT_EQ(delta.lower, 0);
  EXPECT_GT(delta.upper, 0);
}

TEST(Accountant, ReleasesMayShareASample) {
  const Outcomes one = SubsetOutcomes(0.5, 2, 1);
  const Outcomes batch = (one * one * one).Sampled(0.25);
  const Accountant total =
      Must(Accountant::Create({Guarantee::Dp(0.5).Repeated(3).Sampled(0.25).Repeated(2)}));
  ExpectBrackets(Must(total.Delta(0.3)), (batch * batch).Delta(0.3));
}

TEST(Accountant, IsMonotoneInDeltaAndCount) {
  std::mt19937_64 random(4);
  for (int trial = 0; trial < 8; ++trial) {
    const Guarantee event = trial % 2 == 0 ? Guarantee::Gaussian(0.1 * (trial + 1)).Sampled(0.1)
                                           : Guarantee::Laplace(0.02 * trial);
    const auto count = static_cast<int64_t>(1 + random() % 200);
    const Accountant fewer = Must(Accountant::Create({event.Repeated(count)}));
    const Accountant more = Must(Accountant::Create({event.Repeated(count), event}));
    double previous = 0;
    for (const double delta : {0.9, 1e-2, 1e-6, 1e-12, 1e-200, 0.0}) {
      const Bounds epsilon = Must(fewer.Epsilon(delta));
      EXPECT_GE(epsilon.lower, 0);
      EXPECT_GE(epsilon.upper, std::max(previous, epsilon.lower));
      EXPECT_GE(Must(more.Epsilon(delta)).upper, epsilon.upper);
      EXPECT_TRUE(delta == 0 || std::isfinite(epsilon.upper));
      previous = epsilon.upper;
    }
  }
}

TEST(Accountant, TakesHugeCounts) {
  // So many small releases are Gaussian to five digits.
  ExpectBrackets(Must(Account("laplace:scale=1e4,count=1e9").Epsilon(1e-6)), 19.42365647, 5e-5);
  const Bounds rough = Must(Account("laplace:scale=1e7,count=1e15").Epsilon(1e-6));
  EXPECT_GT(rough.upper, 19.42);
  EXPECT_LT(rough.upper, 22);
}

TEST(Accountant, BoundsEventsTooManyToConvolve) {
  std::vector<Guarantee> events(4000);
  for (size_t i = 0; i < events.size(); ++i) {
    events[i] = Guarantee::Gaussian(1 - 1e-9 * static_cast<double>(i)).Sampled(0.001);
  }
  const double upper = Must(Must(Accountant::Create(events, 0.05)).Epsilon(1e-6)).upper;
  const Bounds truth = Must(Account("gaussian:sigma=1,sample=0.001,count=4000").Epsilon(1e-6));
  EXPECT_GT(upper, truth.lower);
  EXPECT_LT(upper, 5 * truth.upper);
}

TEST(Accountant, IgnoresTheHostsRoundingMode) {
  const Accountant total = Account("laplace:scale=10,count=100");
  const double expected = Must(total.Epsilon(1e-6)).upper;
  std::fesetround(FE_DOWNWARD);
  const absl::StatusOr<Bounds> found = total.Epsilon(1e-6);
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(Must(found).upper, expected);
}

TEST(Accountant, RefusesBadInput) {
  EXPECT_TRUE(FailsWith(Accountant::Create({Guarantee::Laplace(1), Guarantee::Response(1, 2)}),
                        "neighbours"));
  EXPECT_TRUE(FailsWith(Accountant::Create({Guarantee::Laplace(std::nan(""))}), "epsilon"));
  EXPECT_TRUE(FailsWith(Accountant::Create({Guarantee::Laplace(1).Repeated(0)}), "count"));
  EXPECT_TRUE(FailsWith(Accountant::Create({Guarantee::Shaped(1, {2, 1})}), "slopes"));
  EXPECT_TRUE(FailsWith(Account("gdp:mu=1").Epsilon(-1), "delta"));
  EXPECT_TRUE(FailsWith(Account("gdp:mu=1").Power(2), "false-alarm"));
  EXPECT_TRUE(FailsWith(Guarantee::Parse("laplace:scale=0"), "'laplace:scale=0': scale"));
  EXPECT_TRUE(FailsWith(Guarantee::Parse("gaussian:sgima=1"), "sgima"));
  EXPECT_TRUE(FailsWith(Guarantee::Parse("gdp:mu=1,count=2.5"), "whole"));
  EXPECT_TRUE(FailsWith(Guarantee::Parse("gdp:mu=1,mu=2"), "twice"));
  EXPECT_TRUE(FailsWith(Guarantee::Parse("dp:epsilon=1,delta=1e-400"), "delta is too small"));
  EXPECT_TRUE(FailsWith(Guarantee::Parse("staircase:epsilon=1000,gamma=1e-400"), "gamma is too"));
}

TEST(Accountant, TakesTheEventsOwnTotalAsADelta) {
  const Accountant two = Account("dp:epsilon=1,delta=0.1 + dp:epsilon=2,delta=0.2");
  EXPECT_EQ(Must(two.Epsilon(0.28)).upper, 3);
  EXPECT_EQ(Must(two.EpsilonAtDecimal(0.279999999)).epsilon.upper, kInfinity);
  // Here the doubles' own product is above the double 1e-6.
  const Accountant sampled = Account("dp:epsilon=1,delta=1e-5,sample=0.1");
  EXPECT_EQ(Must(sampled.Epsilon(1e-6)).upper, kInfinity);
  const EpsilonAtDelta typed = Must(sampled.EpsilonAtDecimal(1e-6));
  EXPECT_NEAR(typed.epsilon.upper, std::log1p(0.1 * std::expm1(1)), 1e-9);
  EXPECT_GT(typed.delta, 1e-6);
  EXPECT_LT(typed.delta, 1e-6 * (1 + 1e-14));
}

TEST(Accountant, ASampleOfNobodyCostsNothing) {
  for (const Neighbours neighbours : {Neighbours::kAddRemove, Neighbours::kReplace}) {
    for (const char* event :
         {"gdp:mu=9,sample=0,count=5", "(dp:epsilon=1,delta=1 + zcdp:rho=2),sample=0"}) {
      EXPECT_EQ(Must(Account(event, neighbours).Epsilon(0)).upper, 0);
      EXPECT_EQ(Account(event, neighbours).ZcdpRho(), 0);
    }
  }
  EXPECT_TRUE(FailsWith(Accountant::Create({Guarantee::Laplace(-1).Sampled(0)}), "epsilon"));
}

TEST(Accountant, DifferentReleasesMayShareASample) {
  const Outcomes batch = (SubsetOutcomes(0.5, 2, 1) * SubsetOutcomes(1, 2, 1)).Sampled(0.25);
  const Accountant total = Account("(dp:epsilon=0.5 + dp:epsilon=1),sample=0.25,count=2");
  ExpectBrackets(Must(total.Delta(0.3)), (batch * batch).Delta(0.3));
  ExpectBrackets(Must(Account("(gdp:mu=0.375 + gdp:mu=0.5),sample=0.25").Epsilon(1e-6)),
                 Must(Account("gdp:mu=0.625,sample=0.25").Epsilon(1e-6)).upper, 5e-4);
}

TEST(Accountant, SetsDeltaAsideFromMu) {
  const GdpWithDelta cost = Account("gdp:mu=0.3 + dp:epsilon=1,delta=1e-6").SummedGdp();
  EXPECT_NEAR(cost.mu, std::hypot(0.3, 1.2320353853), 1e-8);
  EXPECT_EQ(cost.delta, 1e-6);
}

}  // namespace
}  // namespace optnoise
