// The noise families as Boost.Random distributions, for simulation on any engine.
//
//   boost::random::mt19937_64 engine(7);
//   StaircaseDistribution staircase(/*epsilon=*/4, /*sensitivity=*/1, /*gamma=*/0.2);
//   double error = staircase(engine);
//
// Not private: adding such a draw to a value in doubles leaks the value. Use a Mechanism for that.
// As in Boost, valid parameters are a precondition.
#pragma once

#include <array>
#include <boost/random/bernoulli_distribution.hpp>
#include <boost/random/uniform_01.hpp>
#include <istream>
#include <limits>
#include <ostream>
#include <tuple>

#include "optnoise/lib/noise/error_distribution.h"

namespace optnoise {

namespace internal {
ErrorDistribution LaplaceError(double scale);
ErrorDistribution GaussianError(double sigma);
ErrorDistribution StaircaseError(double epsilon, double step, double gamma);
}  // namespace internal

// `kMakeError` takes `kParameters` doubles, each 1 by default.
template <auto kMakeError, size_t kParameters>
class NoiseDistribution {
 public:
  using input_type = double;
  using result_type = double;

  struct param_type {
    using distribution_type = NoiseDistribution;

    param_type() { values.fill(1); }
    template <class... Values>
    requires(sizeof...(Values) == kParameters &&
             (std::is_arithmetic_v<Values> && ...)) explicit param_type(Values... given)
        : values{static_cast<double>(given)...} {}

    friend bool operator==(const param_type&, const param_type&) = default;
    friend std::ostream& operator<<(std::ostream& out, const param_type& param) {
      const auto precision = out.precision(std::numeric_limits<double>::max_digits10);
      for (size_t i = 0; i < kParameters; ++i) out << (i == 0 ? "" : " ") << param.values[i];
      out.precision(precision);
      return out;
    }
    friend std::istream& operator>>(std::istream& in, param_type& param) {
      param_type read;
      for (double& value : read.values) in >> std::ws >> value;
      if (in) param = read;
      return in;
    }

    std::array<double, kParameters> values{};
  };

  NoiseDistribution() : NoiseDistribution(param_type()) {}
  explicit NoiseDistribution(const param_type& param)
      : param_(param), error_(std::apply(kMakeError, param.values)) {}
  template <class... Values>
  requires(sizeof...(Values) == kParameters &&
           (std::is_arithmetic_v<Values> && ...)) explicit NoiseDistribution(Values... values)
      : NoiseDistribution(param_type(values...)) {}

  template <class Engine>
  double operator()(Engine& engine) const {
    const double size = -error_.Quantile((1 - boost::random::uniform_01<double>()(engine)) / 2);
    return boost::random::bernoulli_distribution<double>()(engine) ? size : -size;
  }
  template <class Engine>
  double operator()(Engine& engine, const param_type& param) const {
    return NoiseDistribution(param)(engine);
  }

  void reset() {}
  param_type param() const { return param_; }
  void param(const param_type& param) { *this = NoiseDistribution(param); }
  double min() const { return -error_.HardBound(); }
  double max() const { return error_.HardBound(); }
  const ErrorDistribution& error() const { return error_; }

  friend bool operator==(const NoiseDistribution& a, const NoiseDistribution& b) {
    return a.param_ == b.param_;
  }
  friend std::ostream& operator<<(std::ostream& out, const NoiseDistribution& distribution) {
    return out << distribution.param_;
  }
  friend std::istream& operator>>(std::istream& in, NoiseDistribution& distribution) {
    if (param_type param; in >> param) distribution.param(param);
    return in;
  }

 private:
  param_type param_;
  ErrorDistribution error_;
};

using LaplaceDistribution = NoiseDistribution<internal::LaplaceError, 1>;    // (scale)
using GaussianDistribution = NoiseDistribution<internal::GaussianError, 1>;  // (sigma)
// (epsilon, step, gamma)
using StaircaseDistribution = NoiseDistribution<internal::StaircaseError, 3>;

}  // namespace optnoise
