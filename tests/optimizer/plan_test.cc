#include "optnoise/optimizer/plan.h"

#include <cmath>
#include <random>

#include "optnoise/lib/noise/internal/scalar/staircase.h"
#include "optnoise/lib/privacy/accountant.h"
#include "optnoise/optimizer/internal/expected_loss.h"
#include "optnoise/optimizer/least_epsilon.h"
#include "optnoise/tests/support/status.h"

namespace optnoise::internal {
namespace {

const Sensitivity kOne = Sensitivity::OneValue(1);
constexpr ValueType kInteger = ValueType::kInteger;

double LossOf(std::string_view family, const Request& request, ValueType type = ValueType::kReal) {
  return Must(PlanNoise(family, request, type)).expected_loss;
}

TEST(Optimizer, FindsTheBestGamma) {
  struct Row {
    double epsilon;
    const char* loss;
    double gamma;
    double expected_loss;
  };
  for (const Row& row : {Row{1, "absolute", 0.3775406688, 0.9595173757},
                         {1, "squared", 0.4167374349, 1.918103531},
                         {10, "squared", 0.02827077933, 0.000847210177},
                         {40, "squared", 1.285474826e-6, 1.652449776e-12},
                         {4, "power:4", 0.2525680023, 0.05744492388},
                         {4, "huber:0.25", 0.1653850974, 0.01827488825},
                         {4, "exceeds:0.3", 0.3, 0.05854991186},
                         {4, "quantile:0.95", 0.3544898469, 0.3544898469}}) {
    const Loss loss = Must(Loss::Parse(row.loss));
    std::vector<Loss> forms = {loss};
    if (loss.kind() != Loss::Kind::kQuantile) {
      forms.push_back(Loss::Custom([&](double error) { return loss.At(error); }));
    }
    for (const Loss& form : forms) {
      const NoisePlan plan = Must(PlanNoise("best", {row.epsilon, 0, kOne, form}));
      EXPECT_NEAR(*plan.gamma / row.gamma, 1, 3e-7) << row.loss << form.ToString();
      EXPECT_NEAR(plan.expected_loss / row.expected_loss, 1, 1e-7) << row.loss << form.ToString();
    }
  }
  EXPECT_NEAR(LossOf("laplace", {10, 0, kOne}), 0.02, 1e-15);
  EXPECT_NEAR(LossOf("laplace", {4, 0, kOne, Loss::Quantile(0.95)}), 0.749, 1e-3);
}

TEST(Optimizer, KeepsRoundedErrorsUnderAThreshold) {
  const NoisePlan plan = Must(PlanNoise("best", {30, 0, kOne, Loss::Exceeds(0.35)}));
  EXPECT_LE(*plan.gamma + plan.error().spacing() / 2, 0.35);
  EXPECT_NEAR(plan.expected_loss / (std::exp(-30.0) / 0.35), 1, 1e-3);
}

TEST(Optimizer, OffersOnlyNoiseThatDoublesResolve) {
  const Request tiny = {500, 0, Sensitivity::OneValue(1e-100), Loss::Absolute(), {}, 1, 1e-200};
  EXPECT_TRUE(FailsWith(PlanNoise("staircase", tiny), "resolve"));
  EXPECT_EQ(Must(PlanNoise("best", tiny)).mechanism, "laplace");
  const Request thin = {50, 0, Sensitivity::L1(1e-43), Loss::Huber(1), 20, 1, 1.1e-280};
  EXPECT_TRUE(PlanNoise("best", thin).ok());
}

TEST(Optimizer, SumsTruncatedIntegerNoiseUpToItsCut) {
  const NoisePlan plan =
      Must(PlanNoise("truncated-staircase", {0.05, 0.4, Sensitivity::OneValue(30)}, kInteger));
  double variance = 0;
  for (int k = -99; k <= 99; ++k) variance += k * k * plan.error().Density(k);
  EXPECT_NEAR(plan.expected_loss / variance, 1, 1e-10);
}

TEST(Optimizer, ExtendsATablesLastSlope) {
  const Loss table = Loss::Table({{0, 0}, {0.25, 0.25}, {0.5, 0.5}});
  EXPECT_NEAR(LossOf("staircase", {1, 0, kOne, table}), 0.9595173757, 1e-9);
  EXPECT_NEAR(LossOf("laplace", {1, 0, kOne, table}), 1, 1e-9);
}

TEST(Optimizer, FindsTheBestWidthForIntegers) {
  EXPECT_NEAR(LossOf("staircase", {4, 0, kOne}, kInteger), 0.0380109149, 1e-10);
  EXPECT_NEAR(LossOf("laplace", {4, 0, kOne}, kInteger), 0.0380109149, 1e-10);
  EXPECT_NEAR(LossOf("staircase", {5, 0, Sensitivity::OneValue(10)}, kInteger), 2.890742285, 1e-9);
  for (const char* name : {"absolute", "power:3", "huber:2", "exceeds:4.5", "quantile:0.9"}) {
    for (const double epsilon : {0.3, 2.0, 9.0}) {
      const Loss loss = Must(Loss::Parse(name));
      const double found =
          LossOf("staircase", {epsilon, 0, Sensitivity::OneValue(37), loss}, kInteger);
      for (int width = 1; width <= 37; ++width) {
        ASSERT_LE(found,
                  RoundedLoss(StaircaseNoise::Discrete(epsilon, 37, width), loss) * (1 + 1e-9))
            << name << " at " << epsilon;
      }
    }
  }
}

TEST(Optimizer, CalibratesGaussianNoise) {
  const auto sigma = [](const Request& request) {
    return *Must(PlanNoise("gaussian", request)).parameter("scale");
  };
  EXPECT_NEAR(sigma({1, 1e-5, kOne}), 3.7306316348, 1e-9);
  EXPECT_NEAR(sigma({10, 1e-5, kOne}), 0.4998886197, 1e-9);
  EXPECT_NEAR(sigma({1, 1e-30, kOne}), 11.0831029490, 1e-8);
  EXPECT_NEAR(sigma({1, 1e-5, Sensitivity::Values(4, 3)}), 6 * 3.7306316348, 1e-8);
}

TEST(Optimizer, PlansForAGaussianBudget) {
  const NoisePlan many =
      Must(PlanNoise("best", {.sensitivity = Sensitivity::Values(4, 3), .releases = 9, .mu = 0.5}));
  EXPECT_EQ(many.mu, 0.5);
  EXPECT_NEAR(many.expected_loss, 36 * 9 / 0.25, 1e-9);
  // Randomized response at this epsilon errs with the chance Phi(-mu / 2).
  const NoisePlan pure = Must(PlanNoise("best", {.sensitivity = kOne, .mu = 6}));
  EXPECT_EQ(pure.mu, 0);
  EXPECT_NEAR(1 / (1 + std::exp(pure.epsilon)), std::erfc(3 / std::sqrt(2)) / 2, 1e-9);
  EXPECT_TRUE(FailsWith(PlanNoise("best", {.epsilon = 1, .sensitivity = kOne, .mu = 1}), "unset"));
  EXPECT_TRUE(FailsWith(PlanNoise("best", {.sensitivity = kOne, .mu = -1}), "mu must"));
}

TEST(Optimizer, DividesEpsilonAmongValuesAndReleases) {
  EXPECT_NEAR(
      LossOf("staircase", {.epsilon = 6, .sensitivity = Sensitivity::Values(3, 1), .releases = 2}),
      1.918103531, 1e-9);
  EXPECT_NEAR(LossOf("laplace", {.epsilon = 1, .sensitivity = Sensitivity::L2(1), .dimension = 9}),
              18, 1e-12);
  EXPECT_NEAR(
      LossOf("staircase", {.epsilon = 1, .sensitivity = Sensitivity::L1(1), .dimension = 1}),
      1.918103531, 1e-9);
}

TEST(Optimizer, ComposesReleasesWithinTheTotal) {
  for (const std::string_view family : FamilyNames()) {
    Request request = {
        .epsilon = 1, .delta = 1e-6, .sensitivity = Sensitivity::Values(2, 3), .releases = 50};
    request.only_adds = family.starts_with("shared") || family == "one-sided-cube";
    if (request.only_adds || family == "joint-staircase" || family == "l2-k-norm")
      request.dimension = 2;
    if (family == "k-norm" || family == "cut-cube")
      request.dimension = family == "k-norm" ? 2000 : 5;
    const NoisePlan plan = Must(PlanNoise(family, request, kInteger));
    const Bounds epsilon =
        Must(Must(Accountant::Create({plan.guarantee.Repeated(50)})).Epsilon(1e-6));
    EXPECT_LE(epsilon.lower, 1) << family;
    if (!family.starts_with("truncated")) {
      EXPECT_GT(epsilon.upper, 0.995) << family;
    }
  }
}

TEST(Optimizer, ReachesTheBestKnownVariances) {
  const auto all_of = [](double epsilon, double delta, int64_t values) {
    return Request{epsilon, delta, Sensitivity::Values(values, 1), {}, values};
  };
  for (const auto& [request, variance] : {std::pair{all_of(1, 0, 2), 3.9708},
                                          {all_of(1, 1e-6, 10), 44.000},
                                          {all_of(4, 1e-6, 5), 0.82971},
                                          {all_of(10, 1e-6, 10), 0.32752},
                                          {Request{10, 0, Sensitivity::L1(1), {}, 2}, 0.002637},
                                          {all_of(0.5, 0.01, 1), 5.5414},
                                          {all_of(3, 0.001, 1), 0.15155}}) {
    EXPECT_NEAR(LossOf("best", request) / variance, 1, 2e-4) << variance;
  }
  EXPECT_LE(LossOf("best", all_of(1, 1e-6, 100)), 1785);
}

TEST(Optimizer, UsesThatIntegersWithinAnL2BoundAreFew) {
  const auto geometric = [](double l1) { return 0.5 / std::pow(std::sinh(0.5 / l1), 2); };
  for (const auto& [l2, l1] :
       {std::pair{1.0, 1.0}, {1.4, 1}, {1.414, 2}, {std::sqrt(3.0), 3}, {2, 4}, {2.5, 6}}) {
    EXPECT_NEAR(LossOf("best", {1, 0, Sensitivity::L2(l2)}, kInteger) / geometric(l1), 1, 0.01)
        << l2;
    EXPECT_NEAR(LossOf("laplace", {1, 0, Sensitivity::L2(l2)}, kInteger) / geometric(l1), 1, 1e-9);
  }
  EXPECT_LE(LossOf("best", {1, 1e-6, Sensitivity::L2(1)}, kInteger), 1.842);
  EXPECT_LE(LossOf("best", {1, 1e-6, Sensitivity::L2(2)}, kInteger), 31.84);
}

TEST(Optimizer, UsesTheShapeOfAPersonsChange) {
  const auto some = [](int64_t changed, int64_t values, double delta, bool only_adds) {
    return Request{.epsilon = 1,
                   .delta = delta,
                   .sensitivity = Sensitivity::Values(changed, 1),
                   .dimension = values,
                   .only_adds = only_adds};
  };
  for (const auto& [request, variance] :
       {std::pair{Request{1, 1e-5, Sensitivity::L2(1), {}, 7}, 6.97},
        {Request{1, 1e-5, Sensitivity::L2(1), {}, 12}, 9.06},
        {some(50, 50, 0, true), 319.9},
        {some(50, 50, 1e-6, true), 290.7},
        {some(1000, 1000, 1e-6, true), 4749},
        {some(3, 3, 0, true), 5},
        {some(4, 10, 0, false), 25.6},
        {some(21, 50, 0, false), 640}}) {
    EXPECT_NEAR(LossOf("best", request) / variance, 1, 0.004) << variance;
  }
}

TEST(Optimizer, ReleasesTheStaircaseThatItCertified) {
  // It prefers a wide top step at first, and the most revealing one from some call on.
  const auto plan_with = [](int64_t turn, int64_t& calls) {
    const Loss fickle = Loss::Custom([turn, &calls](double error) {
      return error > (++calls < turn ? 0.001 : 0.5) ? 1.0 : 0.0;
    });
    return Must(PlanNoise("plain-staircase", {20, 1e-3, kOne, fickle, {}, 40}));
  };
  int64_t all = 0;
  plan_with(INT64_MAX, all);
  for (const double share : {0.5, 0.8, 0.9, 0.97}) {
    int64_t calls = 0;
    const NoisePlan plan = plan_with(static_cast<int64_t>(share * static_cast<double>(all)), calls);
    EXPECT_LE(Must(Must(Accountant::Create({plan.guarantee.Repeated(40)})).Epsilon(1e-3)).lower,
              20);
  }
}

TEST(Optimizer, StatesAndMinimisesTheLossOfIntegersWithScales) {
  Request request = {
      .epsilon = 8, .sensitivity = kOne, .loss = Loss::Exceeds(0.7), .scales = {1, 100}};
  const NoisePlan plan = Must(PlanNoise("best", request, kInteger));
  EXPECT_NEAR(plan.expected_loss, (plan.error(0).Tail(0.7) + plan.error(1).Tail(70)) / 2, 1e-12);
  EXPECT_LT(plan.expected_loss, 7e-4);
  for (const Loss& loss : {Loss::Squared(), Loss::Huber(1), Loss::Quantile(0.9999)}) {
    request.loss = loss;
    request.scales = {1, 1};
    EXPECT_EQ(LossOf("best", request, kInteger), LossOf("best", {8, 0, kOne, loss, 2}, kInteger));
  }
  request = {.epsilon = 8, .sensitivity = kOne, .scales = {3, 3}};
  EXPECT_LE(9 * LossOf("best", request, kInteger),
            1.000001 * LossOf("best", {8, 0, Sensitivity::OneValue(3), {}, 2}, kInteger));
}

TEST(Optimizer, ShapesNoiseAtEveryScale) {
  const auto variance = [](double bound) {
    return LossOf("shaped", {4, 1e-6, Sensitivity::Values(8, bound)}) / bound / bound;
  };
  const double usual = variance(1);
  for (const double bound : {1e-100, 1e24, 1e100})
    EXPECT_NEAR(variance(bound) / usual, 1, 1e-3) << bound;
}

TEST(Optimizer, RefusesIntegerNoiseThatWouldSaturate) {
  EXPECT_TRUE(
      FailsWith(PlanNoise("best", {1, 0, Sensitivity::Values(2, 0x1p62)}, kInteger), "2^62"));
  EXPECT_TRUE(FailsWith(
      PlanNoise("best", {.epsilon = 1, .sensitivity = kOne, .scales = {1, 1e18}}, kInteger),
      "2^62"));
  EXPECT_TRUE(PlanNoise("best", {1, 0, Sensitivity::OneValue(1e17)}, kInteger).ok());
}

TEST(Optimizer, BestIsNeverWorseThanAnyForm) {
  std::mt19937_64 engine(7);
  const std::array losses = {Loss::Squared(),  Loss::Absolute(),    Loss::Huber(1),
                             Loss::Exceeds(2), Loss::Quantile(0.9), Loss::Power(3)};
  for (int trial = 0; trial < 60; ++trial) {
    const double bound = 1 + static_cast<double>(engine() % 6);
    const std::array sensitivities = {Sensitivity::OneValue(bound), Sensitivity::L1(bound),
                                      Sensitivity::L2(bound), Sensitivity::Values(3, bound)};
    const Request request = {std::exp(static_cast<double>(engine() % 60) / 10 - 3),
                             trial % 3 == 0 ? 1e-4 : 0, sensitivities[engine() % 4],
                             losses[engine() % losses.size()], 1 + engine() % 5};
    const ValueType type = trial % 2 == 0 ? kInteger : ValueType::kReal;
    const double best = LossOf("best", request, type);
    for (const Candidate& candidate : Must(CompareNoise(request, type))) {
      if (!candidate.plan.ok()) continue;
      ASSERT_LE(best, candidate.plan->expected_loss * (1 + 1e-9)) << trial << candidate.mechanism;
    }
  }
}

TEST(Optimizer, InvertsToTheLeastEpsilon) {
  const Request request = {.sensitivity = kOne};
  EXPECT_NEAR(Must(PlanLeastEpsilon("laplace", request, 0.02)).epsilon, 10, 1e-7);
  EXPECT_NEAR(Must(PlanLeastEpsilon("best", request, 1.918103531)).epsilon, 1, 1e-7);
  // An error bar of 0 needs P(0) = tanh(epsilon / 2) to reach 0.95.
  const Request bar = {.sensitivity = kOne, .loss = Loss::Quantile(0.95)};
  EXPECT_NEAR(Must(PlanLeastEpsilon("best", bar, 0, kInteger)).epsilon, std::log(39.0), 1e-7);
  EXPECT_TRUE(FailsWith(PlanLeastEpsilon("laplace", request, 1e-9), "no epsilon"));
}

TEST(Optimizer, NamesTheBadParameter) {
  const auto fails = [](const Request& request, const char* words, const char* family = "best") {
    return FailsWith(PlanNoise(family, request), words);
  };
  for (const double bad : {std::nan(""), kInfinity, -1.0}) {
    EXPECT_TRUE(fails({bad, 0, kOne}, "epsilon"));
    EXPECT_TRUE(fails({1, bad, kOne}, "delta"));
    EXPECT_TRUE(fails({1, 0, Sensitivity::L1(bad)}, "sensitivity"));
    EXPECT_TRUE(fails({1, 0, kOne, Loss::Huber(bad)}, "loss"));
    EXPECT_TRUE(fails({.epsilon = 1, .sensitivity = kOne, .gamma = bad}, "gamma"));
    EXPECT_TRUE(fails({.epsilon = 1, .sensitivity = kOne, .scales = {1, bad}}, "scales"));
  }
  EXPECT_TRUE(fails({}, "epsilon"));
  EXPECT_TRUE(fails({1}, "sensitivity"));
  EXPECT_TRUE(fails({501, 0, kOne}, "epsilon"));
  EXPECT_TRUE(fails({1, 1, kOne}, "delta"));
  EXPECT_TRUE(fails({1, 0, kOne, {}, 0}, "dimension"));
  EXPECT_TRUE(fails({1, 0, Sensitivity::Values(INT64_MAX, 1), {}, {}, 4}, "overflows"));
  EXPECT_TRUE(fails({1e-9, 0, Sensitivity::OneValue(1e100), Loss::Power(4)}, "overflows"));
  EXPECT_TRUE(fails({1, 0, kOne, Loss::Table({{0, 1}, {1, 0}})}, "falls"));
  EXPECT_TRUE(fails({1, 0, kOne}, "delta", "gaussian"));
  EXPECT_TRUE(fails({1, 0, Sensitivity::L1(1)}, "not private for an L1", "staircase"));
  EXPECT_TRUE(fails({1, 0, Sensitivity::L2(1)}, "needs the dimension", "laplace"));
  EXPECT_TRUE(fails({1, 0, kOne}, "unknown mechanism", "uniform"));
  EXPECT_TRUE(
      FailsWith(PlanNoise("best", {1, 0, Sensitivity::OneValue(0.5)}, kInteger), "at least 1"));
}

TEST(Optimizer, RefusesALossWithNoMean) {
  const auto growing = [](double rate) {
    return Loss::Custom([rate](double error) { return std::exp(rate * error); });
  };
  EXPECT_NEAR(LossOf("laplace", {1, 0, kOne, growing(0.5)}), 2, 1e-8);
  for (const char* family : {"laplace", "staircase", "joint-staircase"}) {
    for (const Loss& loss : {growing(1), growing(1.5), Loss::Custom([](double) { return NAN; }),
                             Loss::Custom([](double) -> double { throw std::exception(); })}) {
      EXPECT_TRUE(FailsWith(PlanNoise(family, {1, 0, kOne, loss, 2}), "diverges")) << family;
    }
  }
  EXPECT_EQ(Must(PlanNoise("best", {1, 1e-6, kOne, growing(2)})).delta, 1e-6);
}

}  // namespace
}  // namespace optnoise::internal
