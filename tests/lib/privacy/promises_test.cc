// Bounded range and zCDP, against the mechanisms with two outcomes that are their worst cases.
#include <algorithm>
#include <cmath>
#include <random>

#include "optnoise/lib/privacy/accountant.h"
#include "optnoise/tests/lib/privacy/outcomes.h"
#include "optnoise/tests/support/status.h"

namespace optnoise {
namespace {

Accountant AccountantOf(const Guarantee& guarantee) {
  return Must(Accountant::Create({guarantee}));
}

Outcomes TwoOutcomes(double power, double false_alarm) {
  return {{{power, false_alarm}, {1 - power, 1 - false_alarm}}};
}

double BoundedRangePower(double epsilon, double false_alarm) {
  return 1 / (1 + std::exp(-epsilon) * (1 - false_alarm) / false_alarm);
}

TEST(BoundedRange, HasTheCurveOfShiftedLogits) {
  for (const double epsilon : {1e-3, 0.1, 1.0, 8.0}) {
    const Accountant total = AccountantOf(Guarantee::BoundedRange(epsilon));
    for (const double rate : {1e-9, 0.01, 0.4, 0.9}) {
      const double truth = BoundedRangePower(epsilon, rate);
      const Bounds power = Must(total.Power(rate));
      EXPECT_GE(power.upper, truth);
      EXPECT_LE(power.upper - rate, (truth - rate) * 1.001);
      EXPECT_LE(power.lower, truth);
      EXPECT_GE(Must(AccountantOf(Guarantee::Gaussian(total.SummedGdp().mu)).Power(rate)).upper,
                truth);
    }
    EXPECT_EQ(Must(total.Epsilon(0)).upper, epsilon);
    EXPECT_NEAR(total.ZcdpRho() / (epsilon * epsilon / 8), 1, epsilon < 8 ? 1e-9 : 0.5);
    EXPECT_NEAR(std::erf(total.GdpMu() / std::sqrt(8)) / std::tanh(epsilon / 4), 1, 1e-6);
  }
}

TEST(BoundedRange, CoversExponentialMechanismsInARow) {
  std::mt19937_64 random(2);
  std::uniform_real_distribution<double> uniform;
  const Accountant total = AccountantOf(Guarantee::BoundedRange(1).Repeated(4));
  const double allowed = Must(total.Delta(0.8)).upper;
  for (int trial = 0; trial < 200; ++trial) {
    Outcomes all;
    for (int draw = 0; draw < 4; ++draw) {
      const double rate = uniform(random);
      all = all * TwoOutcomes(BoundedRangePower(1, rate), rate);
    }
    EXPECT_LE(all.Delta(0.8), allowed);
  }
}

// The conversion of Canonne, Kamath and Steinke, Corollary 13.
double RenyiConversion(double rho, double delta) {
  double least = INFINITY;
  for (int i = -5000; i < 16000; ++i) {
    const double order = 1 + std::exp(i * 1e-3);
    least = std::min(least,
                     order * rho + std::log1p(-1 / order) - std::log(delta * order) / (order - 1));
  }
  return least;
}

TEST(BoundedRange, ManyDrawsGainFromTheirMoments) {
  const Bounds epsilon =
      Must(AccountantOf(Guarantee::BoundedRange(0.1).Repeated(800)).Epsilon(1e-6));
  EXPECT_LE(epsilon.upper, RenyiConversion(1, 1e-6) * 1.0001);
  EXPECT_GE(epsilon.lower, epsilon.upper * 0.9);
}

// The most power at this rate whose divergences of order t + 1 are within (t + 1) rho.
double RenyiPower(double rho, double t, double false_alarm) {
  const auto allowed = [&](double p, double q) {
    const double most = t * (t + 1) * rho;
    return p * std::exp(t * std::log(p / q) - most) +
               (1 - p) * std::exp(t * (std::log1p(-p) - std::log1p(-q)) - most) <=
           1;
  };
  double low = false_alarm;
  double high = 1;
  for (int round = 0; round < 45; ++round) {
    const double middle = std::sqrt(low * high);
    (allowed(middle, false_alarm) && allowed(false_alarm, middle) ? low : high) = middle;
  }
  return low;
}

// The least over all orders, on ever finer grids.
double ZcdpPower(double rho, double false_alarm) {
  double least = 1;
  double best = 0;
  for (const double step : {0.25, 0.01, 4e-4}) {
    const double centre = best;
    for (int i = -40; i <= 40; ++i) {
      const double power = RenyiPower(rho, std::exp(centre + i * step), false_alarm);
      if (power < least) best = centre + i * step;
      least = std::min(least, power);
    }
  }
  return least;
}

TEST(Zcdp, HasTheCurveOfItsWorstMechanisms) {
  for (const double rho : {1e-4, 0.05, 2.63}) {
    const Accountant total = AccountantOf(Guarantee::Zcdp(rho));
    const TradeOff curve = total.Curve();
    const Accountant gaussian = AccountantOf(Guarantee::Gaussian(total.GdpMu()));
    for (const double rate : {1e-12, 1e-3, 0.05, 0.45, 0.8}) {
      SCOPED_TRACE(testing::Message() << rho << " " << rate);
      const double truth = ZcdpPower(rho, rate);
      for (const double power : {Must(total.Power(rate)).upper, curve.Power(rate)}) {
        EXPECT_GE(power, truth * (1 - 1e-6));
        EXPECT_LE(power - rate, (truth - rate) * 1.002);
      }
      EXPECT_LE(Must(total.Power(rate)).lower, truth);
      EXPECT_GE(Must(gaussian.Power(rate)).upper, truth * (1 - 1e-6));
    }
    const TradeOff lower = Must(TradeOff::Of(Guarantee::Gaussian(0.99 * total.GdpMu())));
    EXPECT_EQ(Must(curve.Compare(lower)), TradeOff::Order::kIncomparable);
  }
}

TEST(Zcdp, LiesBetweenGaussianNoiseAndTheRenyiConversion) {
  for (const double rho : {1e-8, 0.5, 30.0, 1e4}) {
    const Accountant total = AccountantOf(Guarantee::Zcdp(rho / 4).Repeated(4));
    const Accountant gaussian = AccountantOf(Guarantee::Gaussian(std::sqrt(2 * rho)));
    for (const double delta : {1e-5, 1e-10, 1e-100}) {
      SCOPED_TRACE(testing::Message() << rho << " " << delta);
      const Bounds epsilon = Must(total.Epsilon(delta));
      EXPECT_LE(epsilon.upper, RenyiConversion(rho, delta) * 1.0001);
      EXPECT_GT(epsilon.upper, Must(gaussian.Epsilon(delta)).upper);
      EXPECT_NEAR(epsilon.lower / Must(gaussian.Epsilon(delta)).upper, 1, 1e-6);
    }
    EXPECT_EQ(Must(total.Epsilon(0)).upper, INFINITY);
    EXPECT_NEAR(total.ZcdpRho() / rho, 1, 1e-12);
    EXPECT_NEAR(Must(total.Renyi(3)) / rho, 3, 1e-12);
  }
}

TEST(Zcdp, ComposesWithOtherEvents) {
  const Accountant mixed =
      AccountantOf(Guarantee::Composed({Guarantee::Zcdp(0.5), Guarantee::Gaussian(1)}));
  EXPECT_LE(Must(mixed.Epsilon(1e-6)).upper, RenyiConversion(1, 1e-6) * 1.0001);
  EXPECT_NEAR(mixed.ZcdpRho(), 1, 1e-12);
  const Outcomes worst = TwoOutcomes(ZcdpPower(0.5, 0.01) * 0.9999, 0.01).Sampled(0.1);
  const Accountant sampled = AccountantOf(Guarantee::Zcdp(0.5).Sampled(0.1).Repeated(3));
  EXPECT_GE(Must(sampled.Delta(0.5)).upper, (worst * worst * worst).Delta(0.5));
  EXPECT_LT(Must(sampled.Epsilon(1e-6)).upper, RenyiConversion(0.5, 1e-6));
  EXPECT_EQ(Must(AccountantOf(Guarantee::Zcdp(0)).Epsilon(0)).upper, 0);
}

}  // namespace
}  // namespace optnoise
