// The checks that every mechanism must pass. They see only what it draws and what it reports.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <random>
#include <vector>

#include "optnoise/lib/noise/internal/noise.h"
#include "optnoise/lib/random/insecure_bits.h"
#include "optnoise/mechanisms/additive/mechanism.h"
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
  const size_t rows = dimension > 4 ? 20'000 : 100'000;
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

// The least delta at `epsilon` between one value's noise and itself shifted, from the reported
// tail alone. Cutting the line into pieces can only lower it.
inline double DeltaAtShift(const ErrorDistribution& error, double epsilon, double shift) {
  constexpr int kPieces = 6000;
  const double reach = std::min(error.ErrorBar(1 - 1e-9), 40 * shift) + shift;
  const double width = error.on_whole_numbers() ? 1 : 2 * reach / kPieces;
  const auto chance = [&](double end) {
    return end > width ? (error.Tail(end - width) - error.Tail(end)) / 2
                       : error.Cdf(end) - error.Cdf(end - width);
  };
  double delta = 0;
  for (int piece = 0; piece <= kPieces; ++piece) {
    const double end = (piece - kPieces / 2.0) * width;
    delta += std::max(0.0, chance(end) - std::exp(epsilon) * chance(end - shift));
  }
  return delta;
}

// For one value, or one coordinate of several, at shifts all over the sensitivity.
inline testing::AssertionResult KeepsItsPromise(const Subject& subject) {
  const NoisePlan& plan = subject.plan;
  for (const double share : {0.13, 0.5, 0.77, 1.0}) {
    double shift = share * plan.request.sensitivity.bound();
    if (plan.type == ValueType::kInteger) shift = std::ceil(shift);
    const double delta = DeltaAtShift(plan.error(), plan.epsilon, shift);
    if (!(delta <= plan.delta * (1 + 1e-6) + 1e-8)) {
      return testing::AssertionFailure() << "delta is " << delta << " at a shift of " << shift;
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace optnoise
