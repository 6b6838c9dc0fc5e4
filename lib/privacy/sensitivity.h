// How far one person can move the values that are released together.
//
//   Sensitivity::OneValue(1)    a histogram in which each person is in one cell
//   Sensitivity::Values(3, 50)  three sums, each of which one person moves by at most 50
//
// It is a type because noise that is private for one kind can fail for another: the staircase's
// density drops by e^epsilon at a step, so every value that moves at all can cost epsilon.
//
// The bound is the double as given. The double 0.3 is just under the decimal, so for exact decimal
// values use ParseDouble("0.3", Rounding::kUp).
#pragma once

#include <absl/status/status.h>

#include <cstdint>

namespace optnoise {

class Sensitivity {
 public:
  enum class Kind { kUnset, kValues, kL1, kL2 };
  static constexpr double kLeastBound = 1e-100;
  static constexpr double kMostBound = 1e100;

  Sensitivity() = default;  // Unset, which every factory refuses.
  // One person changes one value, by at most `bound`.
  static Sensitivity OneValue(double bound) { return Values(1, bound); }
  // One person changes at most `count` values, each by at most `bound`.
  static Sensitivity Values(int64_t count, double bound) { return {Kind::kValues, count, bound}; }
  // One person changes any values, by at most `bound` in that norm.
  static Sensitivity L1(double bound) { return {Kind::kL1, 0, bound}; }
  static Sensitivity L2(double bound) { return {Kind::kL2, 0, bound}; }

  Kind kind() const { return kind_; }
  int64_t count() const { return count_; }  // 0 for a norm.
  double bound() const { return bound_; }
  absl::Status Check() const;

  friend bool operator==(const Sensitivity&, const Sensitivity&) = default;

 private:
  Sensitivity(Kind kind, int64_t count, double bound) : kind_(kind), count_(count), bound_(bound) {}

  Kind kind_ = Kind::kUnset;
  int64_t count_ = 0;
  double bound_ = 0;
};

}  // namespace optnoise
