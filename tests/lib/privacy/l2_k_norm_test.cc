// The L2 K-norm guarantee against the noise's density, integrated in two Cartesian coordinates.
#include <algorithm>
#include <cmath>

#include "optnoise/lib/privacy/accountant.h"
#include "optnoise/tests/support/status.h"

namespace optnoise {
namespace {

// x runs along the shift, and y is the distance from that axis.
double DeltaByQuadrature(double strength, int dimension, double epsilon) {
  constexpr int kCells = 500;
  const double reach = (dimension + 8 * std::sqrt(dimension) + 12) / strength;
  double total = 0;
  double excess = 0;
  for (int i = -kCells; i < kCells; ++i) {
    for (int j = 0; j < kCells; ++j) {
      // Squares crowd the cells toward the centre.
      const double a = (i + 0.5) / kCells;
      const double b = (j + 0.5) / kCells;
      const double x = reach * a * std::abs(a);
      const double y = reach * b * b;
      const double near = strength * std::sqrt(x * x + y * y);
      const double mass = std::abs(a) * b * std::exp((dimension - 2) * std::log(y) - near);
      const double loss = strength * std::sqrt((x + 1) * (x + 1) + y * y) - near;
      total += mass;
      if (loss > epsilon) excess -= mass * std::expm1(epsilon - loss);
    }
  }
  return excess / total;
}

TEST(L2KNormGuarantee, BoundsItsCurveClosely) {
  struct Row {
    double strength;
    int dimension;
    double epsilon;
    double slack;
  };
  for (const Row& row : {Row{1, 2, 0.5, 1.06},
                         {2, 3, 1.5, 1.01},
                         {0.1, 4, 0, 1.01},
                         {1.07, 7, 1, 1.03},
                         {1.2, 12, 1, 1.03},
                         {20, 9, 12, 1.02},
                         {2, 60, 1, 1.03}}) {
    const Accountant accountant =
        Must(Accountant::Create({Guarantee::L2KNorm(row.strength, row.dimension)}));
    const double ratio = Must(accountant.Delta(row.epsilon)).upper /
                         DeltaByQuadrature(row.strength, row.dimension, row.epsilon);
    EXPECT_GE(ratio, 1) << row.dimension;
    EXPECT_LE(ratio, row.slack) << row.dimension;
  }
}

TEST(L2KNormGuarantee, IsPureAtItsStrengthAndReadsItsOwnText) {
  for (const double strength : {0.0, 1e-200, 1e-9, 1.0, 500.0, 1e6}) {
    for (const int64_t dimension : {2, 3, 65536}) {
      const Guarantee guarantee = Guarantee::L2KNorm(strength, dimension);
      EXPECT_EQ(Must(Guarantee::Parse(guarantee.ToString())), guarantee);
      EXPECT_NEAR(Must(Must(Accountant::Create({guarantee})).Epsilon(0)).upper, strength,
                  1e-9 * strength);
    }
  }
  EXPECT_TRUE(FailsWith(Guarantee::L2KNorm(1, 1).Check(), "dimension"));
}

}  // namespace
}  // namespace optnoise
