// What an error costs. The optimizer picks the noise whose expected loss is least.
//
//   Loss::Quantile(0.95)
//   Loss::Custom([](double error) { return std::log1p(error); })
//
// A loss is a function of the size of the error. A bad parameter is reported by Check, and so by
// every factory that is given the loss.
#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace optnoise {

class Loss {
 public:
  enum class Kind { kPower, kHuber, kExceeds, kQuantile, kTable, kCustom };
  struct Point {
    double error;
    double loss;
  };

  static constexpr size_t kMostTablePoints = 10'000;

  Loss() = default;  // Squared.
  static Loss Squared() { return Power(2); }
  static Loss Absolute() { return Power(1); }
  static Loss Power(double exponent) { return {Kind::kPower, exponent}; }
  // x^2 / 2 up to `corner`, and linear beyond.
  static Loss Huber(double corner) { return {Kind::kHuber, corner}; }
  // The chance of an error above `threshold`.
  static Loss Exceeds(double threshold) { return {Kind::kExceeds, threshold}; }
  // The half-width of the interval that holds this share of the noise.
  static Loss Quantile(double share) { return {Kind::kQuantile, share}; }
  // Piecewise linear: errors rise from 0, losses never fall, and the last slope is extended.
  static Loss Table(std::vector<Point> points);
  // Called with sizes of error, and only while a mechanism is made. If it throws or returns NaN,
  // the factory returns an error.
  static Loss Custom(std::function<double(double)> loss);
  // "squared", "absolute", "power:P", "huber:K", "exceeds:T" or "quantile:Q".
  static absl::StatusOr<Loss> Parse(std::string_view text);

  absl::Status Check() const;
  Kind kind() const { return kind_; }
  double parameter() const { return parameter_; }
  const std::vector<Point>& points() const;  // Of a table.
  std::string ToString() const;              // As Parse reads it; else "table" or "custom".

  // For every kind but the quantile: the loss at a size of error, its mean over [from, to], and
  // the sizes at which it is known not to be smooth.
  double At(double error) const;
  double MeanOver(double from, double to) const;
  std::vector<double> Corners() const;

 private:
  struct Detail;
  Loss(Kind kind, double parameter) : kind_(kind), parameter_(parameter) {}

  Kind kind_ = Kind::kPower;
  double parameter_ = 2;
  std::shared_ptr<const Detail> detail_;
};

}  // namespace optnoise
