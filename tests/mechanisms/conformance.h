// The checks that every mechanism must pass. They see only what it draws and what it reports.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <random>
#include <vector>

#include "optnoise/lib/noise/internal/noise.h"
#include "optnoise/lib/privacy/accountant.h"
#include "optnoise/lib/random/insecure_bits.h"
#include "optnoise/mechanisms/additive/mechanism.h"
#include "optnoise/tests/lib/privacy/outcomes.h"
#include "optnoise/tests/support/status.h"

namespace optnoise {

struct Subject {
  NoisePlan plan;
  // Seeded releases of one input: `rows` rows of the plan's dimension.
  std::function<std::vector<double>(double input, size_t rows)> release;
};

template <class T>
Subject SubjectOf(const Mechanism<T>& mechanism) {
  return {mechanism.plan(), [mechanism](double input, size_t rows) {
            std::vector<T> values(rows * mechanism.plan().request.dimension.value_or(1),
                                  static_cast<T>(input));
            InsecureBits bits(std::mt19937_64(11));
            Must(mechanism.InsecureAddNoise(absl::MakeSpan(values), bits));
            return std::vector<double>(values.begin(), values.end());
          }};
}

// Fewer than wanted where rows are long.
inline size_t RowsFor(size_t dimension, size_t wanted) {
  return std::clamp<size_t>(1'000'000 / dimension, 200, wanted);
}

// The Dvoretzky-Kiefer-Wolfowitz band, in which a right sampler stays with chance 1 - 1e-10.
inline testing::AssertionResult FollowsCdf(std::vector<double> sample,
                                           const std::function<double(double)>& cdf) {
  std::sort(sample.begin(), sample.end());
  const auto count = static_cast<double>(sample.size());
  const double band = std::sqrt(std::log(2 / 1e-10) / (2 * count));
  for (size_t i = 0; i < sample.size(); i += sample.size() / 200) {
    const auto rank = std::upper_bound(sample.begin(), sample.end(), sample[i]) - sample.begin();
    if (!(std::abs(static_cast<double>(rank) / count - cdf(sample[i])) <= band)) {
      return testing::AssertionFailure() << "the sample leaves the band at " << sample[i];
    }
  }
  return testing::AssertionSuccess();
}

// The first and last value of each row follow the reported distribution, moments and error bars.
inline testing::AssertionResult DrawsWhatItReports(const Subject& subject) {
  const auto dimension = static_cast<size_t>(subject.plan.request.dimension.value_or(1));
  const size_t rows = RowsFor(dimension, dimension > 4 ? 20'000 : 100'000);
  const std::vector<double> noisy = subject.release(7, rows);
  for (const size_t index : {size_t{0}, dimension - 1}) {
    const ErrorDistribution error = subject.plan.error(index);
    std::vector<double> errors;
    for (size_t i = index; i < noisy.size(); i += dimension) errors.push_back(noisy[i] - 7);
    if (auto fit = FollowsCdf(errors, [&](double x) { return error.Cdf(x); }); !fit) return fit;
    const auto mean = [&](const auto& of) {
      double sum = 0;
      for (const double x : errors) sum += of(std::abs(x));
      return sum / static_cast<double>(rows);
    };
    const auto near = [&](double power, double reported) {
      const double spread =
          std::sqrt(subject.plan.noise->Moment(2 * power) / static_cast<double>(rows));
      return std::abs(mean([&](double x) { return std::pow(x, power); }) - reported) <=
             7 * spread * std::pow(error.scale(), power);
    };
    if (!near(1, error.MeanAbsoluteError()) || !near(2, error.Variance())) {
      return testing::AssertionFailure() << "a moment is off";
    }
    const double bar = error.ErrorBar();
    const double bound = error.HardBound();
    if (mean([&](double x) { return x <= bar; }) <
            0.95 - 7 * std::sqrt(0.0475 / static_cast<double>(rows)) ||
        mean([&](double x) { return x > bound; }) > 0) {
      return testing::AssertionFailure() << "an error bar is too narrow";
    }
  }
  return testing::AssertionSuccess();
}

inline testing::AssertionResult StaysOnOneGrid(const Subject& subject) {
  const double spacing = subject.plan.error().spacing();
  for (const double input : {0.0, 1.0, 0.1, -0.0, 1e-300}) {
    for (const double noisy : subject.release(input, 200)) {
      if (std::fmod(noisy, spacing) != 0 || (noisy == 0 && std::signbit(noisy))) {
        return testing::AssertionFailure() << noisy << " is off the grid, for input " << input;
      }
    }
  }
  return testing::AssertionSuccess();
}

// One value's noise and itself shifted, from the reported tail alone. Cutting the line into pieces,
// and leaving out the far ones, can only lower a delta.
inline Outcomes OutcomesAtShift(const NoisePlan& plan, double shift) {
  const ErrorDistribution error = plan.error();
  const int pieces = plan.noise->independent() ? 6000 : 400;  // A joint tail is an integral.
  const double reach = std::min(error.ErrorBar(1 - 1e-9), 400 * shift) + shift;
  const double width = error.on_whole_numbers() ? 1 : 2 * reach / pieces;
  const auto chance = [&](double end) {
    return end > width ? (error.Tail(end - width) - error.Tail(end)) / 2
                       : error.Cdf(end) - error.Cdf(end - width);
  };
  Outcomes pair = {std::vector<Outcomes::Chances>()};
  for (int piece = 0; piece <= pieces; ++piece) {
    const double end = (piece - pieces / 2.0) * width;
    pair.all.push_back({chance(end), chance(end - shift)});
  }
  return pair;
}

inline double ShiftOf(const NoisePlan& plan, double share) {
  const double shift = share * plan.request.sensitivity.bound();
  return plan.type == ValueType::kInteger ? std::ceil(shift) : shift;
}

// The pair of `uses` independent values by brute force. Joining outcomes can only lower a delta.
inline Outcomes Composed(const Outcomes& one, int64_t uses) {
  if (uses == 1) return one;
  const Outcomes half = Composed(one, uses / 2).Binned(200);
  const Outcomes both = (half * half).Binned(200);
  return uses % 2 == 0 ? both : both * one.Binned(200);
}

// How many of one release's values a person can move by the whole bound, where each has noise of
// its own. Otherwise one of them is checked.
inline int64_t IndependentUses(const NoisePlan& plan) {
  return plan.noise->independent() ? std::max<int64_t>(plan.request.sensitivity.count(), 1) : 1;
}

// What the accountant is told must be at least as revealing as the density, over the range of
// epsilons of one release.
inline testing::AssertionResult DescribesItselfTruthfully(const NoisePlan& plan) {
  const Accountant accountant = Must(Accountant::Create({plan.guarantee}));
  const double own = Must(accountant.Epsilon(std::max(plan.delta, 1e-6))).upper;
  for (const double share : {0.3, 0.77, 1.0}) {
    const Outcomes release =
        Composed(OutcomesAtShift(plan, ShiftOf(plan, share)), IndependentUses(plan));
    for (const double epsilon : {0.0, own / 3, own * 0.6, own * 0.9}) {
      const double stated = Must(accountant.Delta(epsilon)).upper;
      if (!(release.Delta(epsilon) <= stated * (1 + 1e-6) + 1e-11)) {
        return testing::AssertionFailure()
               << "delta at " << epsilon << " is " << release.Delta(epsilon) << ", not " << stated;
      }
    }
  }
  return testing::AssertionSuccess();
}

// All the releases together keep the request's epsilon and delta, at shifts all over the
// sensitivity.
inline testing::AssertionResult KeepsItsPromise(const Subject& subject) {
  const NoisePlan& plan = subject.plan;
  for (const double share : {0.13, 0.5, 0.77, 1.0}) {
    const double shift = ShiftOf(plan, share);
    const int64_t uses = IndependentUses(plan) * plan.request.releases;
    const double delta = Composed(OutcomesAtShift(plan, shift), uses).Delta(plan.epsilon);
    if (!(delta <= plan.delta * (1 + 1e-6) + 1e-8)) {
      return testing::AssertionFailure() << "delta is " << delta << " at a shift of " << shift;
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace optnoise
