#include "optnoise/lib/privacy/guarantee.h"

#include <random>
#include <vector>

#include "optnoise/lib/privacy/events/internal/kinds.h"
#include "optnoise/lib/privacy/risk.h"
#include "optnoise/tests/support/status.h"

namespace optnoise {
namespace {

std::vector<Guarantee> EveryKind(double x) {
  return {Guarantee::Gaussian(x),
          Guarantee::Laplace(x),
          Guarantee::Geometric(x, 7),
          Guarantee::Staircase(x, 0.3),
          Guarantee::TruncatedLaplace(x, 1e-7),
          Guarantee::TruncatedStaircase(x, 0.3, 1e-9),
          Guarantee::Shaped(0.3F, {x, x + 0.7}),
          Guarantee::Curve({0, 1e-9, 0.1, 0.7}),
          Guarantee::Dp(x, 0.1),
          Guarantee::BoundedRange(x),
          Guarantee::Zcdp(x),
          Guarantee::L2KNorm(x, 7),
          Guarantee::Response(x, 3),
          Guarantee::UnaryResponse(x),
          Guarantee::SubsetResponse(x, 100'000, 3)};
}

void ExpectRoundTrip(const Guarantee& guarantee) {
  const std::string text = guarantee.ToString();
  EXPECT_TRUE(Must(Guarantee::Parse(text, guarantee.neighbours())) == guarantee) << text;
}

TEST(Guarantee, TheRoundTripCoversEveryKind) {
  const auto covered = [](internal::accounting::EventReader* read) {
    for (const Guarantee& guarantee : EveryKind(1)) {
      internal::accounting::FieldReader fields("");
      if (read(guarantee.event()->Text().name, fields)) return true;
    }
    return false;
  };
#define OPTNOISE_EXPECT_COVERED(reader) EXPECT_TRUE(covered(&internal::accounting::reader));
  OPTNOISE_FOR_EACH_EVENT_READER(OPTNOISE_EXPECT_COVERED)
#undef OPTNOISE_EXPECT_COVERED
}

TEST(Guarantee, ReadsWhatItWrites) {
  ExpectRoundTrip(Guarantee());
  std::mt19937_64 random(1);
  std::vector<double> strengths = {0.1, 0.3, 1, 1e5, 1e-30};
  for (int i = 0; i < 8; ++i) strengths.push_back(std::uniform_real_distribution<double>()(random));
  for (const double x : strengths) {
    std::vector<Guarantee> parts;
    for (const Guarantee& event : EveryKind(x)) {
      ExpectRoundTrip(event);
      ExpectRoundTrip(event.Repeated(3).Sampled(x / (1 + x)).Repeated(1'000'000));
      parts.push_back(event.Under(Neighbours::kReplace));
    }
    const Guarantee all = Guarantee::Composed(parts);
    ExpectRoundTrip(all.Repeated(2));
    ExpectRoundTrip(Guarantee::Composed({all.Sampled(0.3).Repeated(4), all}).Sampled(0));
  }
  EXPECT_EQ(Must(Guarantee::Parse("laplace:epsilon=0.3")).ToString(), "laplace:epsilon=0.3");
}

TEST(Guarantee, ComposesAsAValue) {
  const Guarantee a = Guarantee::Gaussian(0.5);
  const Guarantee b = Guarantee::Dp(0, 1e-6);
  const Guarantee both = Guarantee::Composed({a, b});
  EXPECT_EQ(both.ToString(), "gdp:mu=0.5 + dp:epsilon=0,delta=1e-06");
  EXPECT_TRUE(Must(Guarantee::Parse("gdp:mu=+5e-1+dp:epsilon=0e+0,delta=1e-6")) == both);
  EXPECT_TRUE(Guarantee::Composed({both, Guarantee(), a}) == Guarantee::Composed({a, b, a}));
  EXPECT_TRUE(both.Repeated(3) == Guarantee::Composed({a.Repeated(3), b.Repeated(3)}));
  EXPECT_TRUE(Guarantee::Composed({Guarantee(), a}) == a);
  EXPECT_TRUE(Guarantee::Composed({}).IsNothing());
  EXPECT_FALSE(both.Sampled(0.5) == Guarantee::Composed({a.Sampled(0.5), b.Sampled(0.5)}));
}

TEST(Guarantee, KeepsTheFaultOfAnyPart) {
  const Guarantee sound = Guarantee::Laplace(1);
  const auto with = [&](const Guarantee& other) { return Guarantee::Composed({sound, other}); };
  EXPECT_TRUE(FailsWith(with(Guarantee::Zcdp(-1)).Check(), "rho"));
  EXPECT_TRUE(FailsWith(with(Guarantee().Repeated(0)).Check(), "count"));
  EXPECT_TRUE(FailsWith(with(Guarantee::Response(1, 2)).Check(), "neighbours"));
  EXPECT_TRUE(FailsWith(with(sound.Repeated(Guarantee::kMostCount)).Repeated(2).Check(), "count"));
  Guarantee deep = sound;
  for (int i = 0; i <= Guarantee::kMostDepth; ++i) deep = with(deep).Sampled(0.5);
  EXPECT_TRUE(FailsWith(deep.Check(), "deep"));
  EXPECT_TRUE(FailsWith(Guarantee::Parse(std::string(100'000, '(')), "deep"));
  EXPECT_TRUE(FailsWith(Guarantee::Parse("(gdp:mu=1"), "brackets"));
  EXPECT_TRUE(FailsWith(Guarantee::Parse("(gdp:mu=1)(gdp:mu=1)"), "brackets"));
  EXPECT_TRUE(FailsWith(Guarantee::Parse("gdp:mu=1 +"), "an event is"));
}

TEST(Risk, IsSaidInWordsAndRoundedUp) {
  // The powers are 0.01 e and 0.05 e.
  EXPECT_EQ(
      Must(DescribeRisk(Guarantee::Dp(1))),
      "At 1% false alarms, no attacker can detect that a person is in the data more than 2.8% "
      "of the time; at 5%, no more than 14%. A blind guess succeeds 1% and 5% of the time.");
  EXPECT_THAT(Must(DescribeRisk(Guarantee::Gaussian(20))), testing::HasSubstr("no protection"));
  EXPECT_THAT(Must(DescribeRisk(Guarantee::Response(1, 2))), testing::HasSubstr("two records"));
}

}  // namespace
}  // namespace optnoise
