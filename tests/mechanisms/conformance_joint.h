// The checks on whole rows of noise, which those on one value at a time cannot replace.
#pragma once

#include <absl/types/span.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

#include "optnoise/lib/privacy/accountant.h"
#include "optnoise/tests/mechanisms/conformance.h"
#include "optnoise/tests/mechanisms/conformance_attack.h"

namespace optnoise {

// Of the order 1, 2 or infinity.
inline double Norm(absl::Span<const double> point, double order) {
  double norm = 0;
  for (const double x : point) {
    norm =
        std::isinf(order) ? std::max(norm, std::abs(x)) : norm + (order == 1 ? std::abs(x) : x * x);
  }
  return order == 2 ? std::sqrt(norm) : norm;
}

// P(norm <= r) under the density exp(-epsilon floor(norm + 1 - gamma)), shell by shell.
inline double StaircaseNormCdf(double r, double epsilon, double gamma, double dimension) {
  double below = 0;
  double all = 0;
  for (int k = 0; k < 40 + 20 * dimension / epsilon; ++k) {
    const double inner = std::max(0.0, k - 1 + gamma);
    const auto shell = [&](double outer) {
      return std::exp(-epsilon * k) * (std::pow(outer, dimension) - std::pow(inner, dimension));
    };
    all += shell(k + gamma);
    below += shell(std::clamp(r, inner, k + gamma));
  }
  return below / all;
}

// The same under exp(-epsilon norm), for which the norm is a sum of exponentials.
inline double SmoothNormCdf(double r, double epsilon, size_t dimension) {
  double above = 0;
  double log_poisson = -epsilon * r;
  for (size_t k = 1; k <= dimension; ++k) {
    above += std::exp(log_poisson);
    log_poisson += std::log(epsilon * r / static_cast<double>(k));
  }
  return 1 - above;
}

// A random change that one person could make: on the boundary half of the time.
inline std::vector<double> RandomShift(const Sensitivity& sensitivity, size_t dimension,
                                       std::mt19937_64& engine) {
  std::vector<double> shift(dimension);
  std::uniform_real_distribution<double> unit(-1, 1);
  const bool extreme = engine() % 2 == 0;
  const bool by_value = sensitivity.kind() == Sensitivity::Kind::kValues;
  for (size_t i = 0; i < (by_value ? sensitivity.count() : dimension); ++i) {
    shift[i] = by_value && extreme ? std::copysign(1.0, unit(engine)) : unit(engine);
  }
  std::shuffle(shift.begin(), shift.end(), engine);
  double scale = sensitivity.bound() * (1 - 1e-12);
  if (!by_value) {
    scale *= (extreme ? 1 : unit(engine)) /
             Norm(shift, sensitivity.kind() == Sensitivity::Kind::kL1 ? 1 : 2);
  }
  for (double& x : shift) x *= scale;
  return shift;
}

// For real noise whose density falls with a norm: the norms follow the density that the guarantee's
// own epsilon implies, and no change that a person can make moves that density by more.
inline testing::AssertionResult HasTheDensityOfItsGuarantee(const Subject& subject) {
  const NoisePlan& plan = subject.plan;
  const auto dimension = static_cast<size_t>(*plan.request.dimension);
  const double epsilon = Must(Must(Accountant::Create({plan.guarantee})).Epsilon(0)).upper;
  const double order = *plan.parameter("norm");
  const double radius = *plan.parameter("radius");
  const std::optional<double> gamma = plan.parameter("gamma");
  const auto steps = [&](absl::Span<const double> point) {
    const double norm = Norm(point, order) / radius;
    return gamma ? std::floor(norm + 1 - *gamma) : norm;
  };
  std::mt19937_64 engine(3);
  const size_t rows = RowsFor(dimension, 20'000);
  const std::vector<double> noise = subject.release(0, rows);
  std::vector<double> norms;
  for (size_t row = 0; row < rows; ++row) {
    const auto point = absl::MakeConstSpan(noise).subspan(row * dimension, dimension);
    norms.push_back(Norm(point, order) / radius);
    if (row > rows / 40) continue;
    std::vector<double> moved = RandomShift(plan.request.sensitivity, dimension, engine);
    if (Norm(moved, order) > radius) return testing::AssertionFailure() << "the body is too small";
    for (size_t i = 0; i < dimension; ++i) moved[i] += point[i];
    if (std::abs(steps(point) - steps(moved)) > 1 + 1e-12) {
      return testing::AssertionFailure() << "a person moves the density by more than epsilon";
    }
  }
  return FollowsCdf(norms, [&](double r) {
    // Steps this shallow change no chance by as much as the band.
    if (!gamma || epsilon < 0.05) return SmoothNormCdf(r, epsilon, dimension);
    return StaircaseNormCdf(r, epsilon, *gamma, static_cast<double>(dimension));
  });
}

// The furthest that one person can move a row: one value, and as many as they may.
inline std::vector<std::vector<double>> ExtremeShifts(const NoisePlan& plan) {
  const Sensitivity& sensitivity = plan.request.sensitivity;
  const auto dimension = static_cast<size_t>(*plan.request.dimension);
  const bool by_value = sensitivity.kind() == Sensitivity::Kind::kValues;
  const size_t most =
      by_value ? std::min(static_cast<size_t>(sensitivity.count()), dimension) : dimension;
  std::vector<std::vector<double>> shifts;
  for (const size_t moved : {size_t{1}, (most + 1) / 2, most}) {
    std::vector<double> shift(dimension);
    std::fill_n(shift.begin(), moved, 1.0);
    const double order = sensitivity.kind() == Sensitivity::Kind::kL1 ? 1 : 2;
    const double size = sensitivity.bound() / (by_value ? 1 : Norm(shift, order));
    for (double& x : shift) x *= plan.type == ValueType::kInteger ? std::floor(size) : size;
    if (shifts.empty() || shift != shifts.back()) shifts.push_back(shift);
  }
  return shifts;
}

// Uses nothing that the plan says of its noise. The scores are the best tests against Gaussian
// noise, with a shared part or none, and against densities that fall with each usual norm.
inline testing::AssertionResult ResistsAttacksOnRows(const Subject& subject) {
  const auto dimension = static_cast<size_t>(*subject.plan.request.dimension);
  const size_t rows = RowsFor(10 * dimension, 8000);
  const std::vector<double> noise = subject.release(0, 2 * rows);
  for (const std::vector<double>& shift : ExtremeShifts(subject.plan)) {
    Releases with;
    Releases without;
    for (size_t row = 0; row < 2 * rows; ++row) {
      const double* first = &noise[row * dimension];
      auto& release = (row < rows ? with : without).emplace_back(first, first + dimension);
      for (size_t i = 0; i < dimension && row < rows; ++i) release[i] += shift[i];
    }
    std::vector<Score> scores;
    for (const double centre : {0.0, Norm(shift, 1) / static_cast<double>(dimension)}) {
      scores.emplace_back([&shift, centre](const std::vector<double>& release) {
        double along = 0;
        for (size_t i = 0; i < release.size(); ++i) along += release[i] * (shift[i] - centre);
        return along;
      });
    }
    for (const double order : {1.0, 2.0, HUGE_VAL}) {
      scores.emplace_back([&shift, order](std::vector<double> release) {
        const double from_zero = Norm(release, order);
        for (size_t i = 0; i < release.size(); ++i) release[i] -= shift[i];
        return from_zero - Norm(release, order);
      });
    }
    if (auto result = NoScoreBeats(subject.plan.guarantee, with, without, scores); !result) {
      return result << " and the shift " << testing::PrintToString(shift);
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace optnoise
