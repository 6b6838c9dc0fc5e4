#include "optnoise/lib/privacy/trade_off.h"

#include <type_traits>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/privacy/accountant.h"
#include "optnoise/tests/lib/privacy/outcomes.h"
#include "optnoise/tests/support/status.h"

namespace optnoise {
namespace {

using internal::kInfinity;

Accountant Alone(const Guarantee& event) { return Must(Accountant::Create({event})); }
TradeOff CurveFor(const Guarantee& event) { return Must(TradeOff::Of(event)); }

void ExpectJustAbove(double found, double truth, double tolerance) {
  EXPECT_GE(found, truth * (1 - 1e-12));
  EXPECT_LE(found, truth * (1 + tolerance));
}

TEST(TradeOff, EvaluatesAndInverts) {
  const TradeOff laplace = CurveFor(Guarantee::Laplace(1));
  ExpectJustAbove(laplace.Power(0.1), 0.1 * std::exp(1), 1e-6);
  ExpectJustAbove(laplace.Power(0.3), 1 - std::exp(-1) / (4 * 0.3), 1e-6);
  ExpectJustAbove(laplace.Power(0.8), 1 - 0.2 * std::exp(-1), 1e-6);
  EXPECT_EQ(laplace.Power(0), 0);
  for (const double rate : {1e-9, 0.3, 0.9})
    EXPECT_NEAR(laplace.FalseAlarm(laplace.Power(rate)) / rate, 1, 1e-9);
}

TEST(TradeOff, GroupsOfGaussiansAddTheirMu) {
  const TradeOff group = Must(CurveFor(Guarantee::Gaussian(0.2)).ForGroup(7));
  for (const double rate : {1e-9, 0.05, 0.6}) {
    ExpectJustAbove(group.Power(rate), Must(Alone(Guarantee::Gaussian(1.4)).Power(rate)).lower,
                    1e-4);
  }
  EXPECT_EQ(Must(group.ForGroup(1'000'000'000)).Power(0.01), 1);
  EXPECT_TRUE(FailsWith(group.ForGroup(0), "group"));
}

TEST(TradeOff, ComparesInTheBlackwellOrder) {
  using Order = TradeOff::Order;
  const TradeOff generic = CurveFor(Guarantee::Dp(1));
  const TradeOff staircase = CurveFor(Guarantee::Staircase(1, 0.25));
  EXPECT_EQ(Must(staircase.Compare(generic)), Order::kMorePrivate);
  EXPECT_EQ(Must(generic.Compare(staircase)), Order::kLessPrivate);
  EXPECT_EQ(Must(generic.Compare(Must(TradeOff::FromPromises({{1, 0}})))), Order::kEqual);
  EXPECT_EQ(Must(generic.Compare(CurveFor(Guarantee::Gaussian(1)))), Order::kIncomparable);
  EXPECT_TRUE(FailsWith(generic.Compare(CurveFor(Guarantee::Response(1, 2))), "neighbours"));
}

TEST(TradeOff, ComparesSmallDifferences) {
  using Order = TradeOff::Order;
  const auto order = [](const Guarantee& a, const Guarantee& b) {
    return Must(CurveFor(a).Compare(CurveFor(b)));
  };
  EXPECT_EQ(order(Guarantee::Dp(1, 1e-5), Guarantee::Dp(1)), Order::kLessPrivate);
  EXPECT_EQ(order(Guarantee::Dp(1, 1e-12), Guarantee::Dp(1, 2e-12)), Order::kMorePrivate);
  EXPECT_EQ(order(Guarantee::Dp(1, 5e-5), Guarantee::Dp(2)), Order::kIncomparable);
  EXPECT_EQ(order(Guarantee::Dp(1e-5), Guarantee::Dp(2e-5)), Order::kMorePrivate);
  EXPECT_EQ(order(Guarantee::Dp(1), Guarantee::Dp(1 + 1e-6)), Order::kEqual);
  EXPECT_EQ(order(Guarantee::Gaussian(1e-6), Guarantee::Gaussian(2e-6)), Order::kMorePrivate);
  EXPECT_EQ(order(Guarantee::Gaussian(1).Sampled(0.1), Guarantee::Gaussian(1)),
            Order::kMorePrivate);
}

TEST(TradeOff, AGaussianCurveKeepsItsMu) {
  const TradeOff curve = CurveFor(Guarantee::Gaussian(1).Under(Neighbours::kReplace));
  const Accountant again = Alone(curve.AsGuarantee());
  EXPECT_EQ(again.neighbours(), Neighbours::kReplace);
  ExpectJustAbove(Must(again.Renyi(4)), 2, 1e-12);
  ExpectJustAbove(again.GdpMu(), 1, 1e-12);
  EXPECT_EQ(Must(curve.ForGroup(10)).AsGuarantee(),
            Guarantee::Gaussian(10).Under(Neighbours::kReplace));
  EXPECT_EQ(curve.Power(0), 0);
  for (const double rate : {1e-200, 0.05, 0.9}) {
    ExpectJustAbove(rate, curve.FalseAlarm(curve.Power(rate) * (1 - 1e-9)), 1e-7);
  }
  EXPECT_TRUE(Must(curve.ForGroup(int64_t{1} << 62)).AsGuarantee().Check().ok());
}

TEST(TradeOff, AnyCurveCanBeSampledAndComposed) {
  const Guarantee laplace = Guarantee::Laplace(1);
  const auto epsilon = [](const Guarantee& event) {
    return Must(Alone(event.Sampled(0.1).Repeated(30)).Epsilon(1e-6));
  };
  ExpectJustAbove(epsilon(CurveFor(laplace).AsGuarantee()).upper, epsilon(laplace).lower, 2e-3);
}

TEST(Divergences, MatchClosedForms) {
  const Accountant gaussian = Alone(Guarantee::Gaussian(3));
  for (const double order : {0.5, 1.0, 7.0})
    ExpectJustAbove(Must(gaussian.Renyi(order)), 4.5 * order, 1e-12);
  ExpectJustAbove(gaussian.ZcdpRho(), 4.5, 1e-12);
  ExpectJustAbove(gaussian.GdpMu(), 3, 1e-12);
  EXPECT_NEAR(gaussian.Curve().Divergence([](double t) { return t * std::log(t); }), 4.5, 1e-4);

  const Accountant laplace = Alone(Guarantee::Laplace(1));
  ExpectJustAbove(laplace.Kl(), std::exp(-1), 1e-8);
  ExpectJustAbove(laplace.ZcdpRho(), std::exp(-1), 1e-4);
  ExpectJustAbove(laplace.TotalVariation(), -std::expm1(-0.5), 1e-6);
  ExpectJustAbove(Must(laplace.Renyi(2)), std::log((2 * std::exp(1) + std::exp(-2)) / 3), 1e-8);
  EXPECT_EQ(Must(laplace.Renyi(kInfinity)), 1);
  ExpectJustAbove(Alone(Guarantee::Dp(1)).GdpMu(), 1.232035385, 1e-8);

  const Accountant leaky = Alone(Guarantee::Dp(1, 1e-9));
  for (const double measure : {leaky.Kl(), leaky.GdpMu(), leaky.ZcdpRho()})
    EXPECT_EQ(measure, kInfinity);
  EXPECT_NEAR(leaky.Curve().Divergence([](double t) { return std::abs(t - 1) / 2; }),
              leaky.TotalVariation(), 1e-10);
  EXPECT_EQ(leaky.Curve().Divergence([](double t) { return t * std::log(t); }), kInfinity);
}

TEST(Divergences, CoverSampling) {
  const double p = 1 / (1 + std::exp(-2));
  const Outcomes pair = Outcomes{{{p, 1 - p}, {1 - p, p}}}.Sampled(0.1);
  const Accountant sampled = Alone(Guarantee::Dp(2).Sampled(0.1));
  double rho = 0;
  for (int step = 0; step < 2000; ++step) {
    const double order = 0.205 + 0.01 * step;
    if (step % 100 == 0) ExpectJustAbove(Must(sampled.Renyi(order)), pair.Renyi(order), 1e-8);
    if (order > 1) rho = std::max(rho, pair.Renyi(order) / order);
  }
  ExpectJustAbove(sampled.ZcdpRho(), rho, 1e-3);

  const Accountant gaussian = Alone(Guarantee::Gaussian(1).Sampled(0.01));
  const double second = std::log1p(1e-4 * std::expm1(1));
  ExpectJustAbove(Must(gaussian.Renyi(2)), second, 1e-5);
  ExpectJustAbove(Must(gaussian.TruncatedCdpRho(2)), second / 2, 1e-3);
  ExpectJustAbove(gaussian.ZcdpRho(), 0.5, 1e-12);
}

TEST(Divergences, TheGdpMuIsTheLeast) {
  const Accountant total = Alone(Guarantee::Laplace(0.1).Repeated(100));
  const auto order = [&](double mu) {
    return Must(total.Curve().Compare(CurveFor(Guarantee::Gaussian(mu)), 1e-6));
  };
  EXPECT_EQ(order(total.GdpMu()), TradeOff::Order::kMorePrivate);
  EXPECT_EQ(order(total.GdpMu() * 0.999), TradeOff::Order::kIncomparable);
}

TEST(Divergences, TheGdpMuIsTightForStrongEvents) {
  EXPECT_NEAR(Alone(Guarantee::Dp(1).Repeated(50)).GdpMu(), 6.9667, 1e-3);
  // The one corner has a power of 0.001, at a rate of e^-50.
  const double mu = Alone(Guarantee::Dp(50).Sampled(0.001)).GdpMu();
  EXPECT_GE(Must(Alone(Guarantee::Gaussian(mu)).Power(std::exp(-50))).upper, 0.001);
  EXPECT_LT(Must(Alone(Guarantee::Gaussian(mu * 0.999)).Power(std::exp(-50))).upper, 0.001);
}

TEST(Divergences, StayAboveTheTruthAtExtremes) {
  // Randomized response has Rényi(a) = a KL (1 + O(a epsilon^2)).
  const double order = 1e-6;
  const double kl = 0.0011 * std::tanh(0.0011 / 2);
  ExpectJustAbove(Must(Alone(Guarantee::Dp(0.0011)).Renyi(order)), order * kl, 2e-3);
  for (const Guarantee& faint :
       {Guarantee::Laplace(1e-200), Guarantee::Gaussian(1e-140).Sampled(1e-90)}) {
    const Accountant total = Alone(faint);
    for (const double measure : {total.Kl(), Must(total.Renyi(2)), total.ZcdpRho(),
                                 Must(total.TruncatedCdpRho(2)), total.GdpMu()}) {
      EXPECT_GT(measure, 1e-300);
      EXPECT_LT(measure, 1e-100);
    }
  }
  EXPECT_EQ(Alone(Guarantee::Laplace(0)).Kl(), 0);
}

// Proposition B.7 of Dong, Roth and Su.
TEST(Divergences, RenyiDoesNotOrderCurves) {
  for (const double epsilon : {0.5, 1.0, 3.0}) {
    const Accountant coins = Alone(Guarantee::Dp(epsilon));
    const Accountant normals = Alone(Guarantee::Gaussian(epsilon));
    for (const double order : {1.0, 1.5, 4.0, 100.0})
      EXPECT_LT(Must(coins.Renyi(order)), Must(normals.Renyi(order)));
    EXPECT_LT(coins.ZcdpRho(), normals.ZcdpRho());
    EXPECT_GT(Must(coins.Delta(0)).lower, normals.TotalVariation());
  }
}

TEST(CentralLimit, IsNearTheCurveAndIsNoGuarantee) {
  static_assert(!std::is_constructible_v<Guarantee, CentralLimitEstimate>);
  const Accountant total = Alone(Guarantee::Dp(0.02).Repeated(2500));
  const auto [mu, error] = Must(total.EstimateCentralLimit());
  EXPECT_NEAR(mu, 100 * std::sinh(0.01), 1e-9);
  EXPECT_NEAR(error, 0.56 / 50, 1e-5);
  const Accountant limit = Alone(Guarantee::Gaussian(mu));
  EXPECT_LT(Must(total.Power(0.2)).upper, Must(limit.Power(0.2 + error)).lower + error);
  EXPECT_GT(Must(total.Power(0.2)).lower, Must(limit.Power(0.2 - error)).upper - error);
}

}  // namespace
}  // namespace optnoise
