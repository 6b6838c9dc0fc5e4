// Splits each row among a few control points, so that noisy totals give moments (the Bezier
// mechanism of Kulesza, Suresh and Wang, here in pieces).
//
// Between two knots, a row at the fraction t gives the Bernstein weights: 1 - t and t in degree 1,
// and (1 - t)^2, 2t(1 - t) and t^2 in degree 2. They add up to one row, so all the totals together
// have the sensitivity of a count. Each power of x up to the degree is a weighted sum of them.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

namespace optnoise::internal {

// What one unit of a control point's total adds to the sums of x and of x^2.
struct ControlPoint {
  double first;
  double second;  // Only in degree 2.
};

class Spline {
 public:
  static constexpr double kWholeRow = 0x1p40;

  // Whole numbers, not negative, that add up to kWholeRow.
  struct RowShares {
    size_t first_control;
    std::array<double, 3> shares;  // Of degree + 1 control points in a row.
  };

  // At least two knots, rising strictly, with finite differences.
  Spline(std::vector<double> knots, int degree);

  int degree() const { return degree_; }
  const std::vector<double>& knots() const { return knots_; }
  size_t controls() const { return (knots_.size() - 1) * degree_ + 1; }
  // For x = (value - origin) / unit.
  std::vector<ControlPoint> ControlPoints(double origin, double unit) const;

  // A value beyond the knots counts as the nearer end. It is not NaN.
  RowShares Split(double value) const;

 private:
  std::vector<double> knots_;
  int degree_;
};

}  // namespace optnoise::internal
