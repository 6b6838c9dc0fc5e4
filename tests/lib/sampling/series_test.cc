// The series against MPFR over their whole ranges, on the portable target, which has no fused
// multiply-add. The exactness tests cover the other targets on the ranges that formulas use.
#include <random>

#include "optnoise/lib/sampling/internal/simd/simd_targets.h"
#include "optnoise/tests/support/status.h"
// After the list of targets.
#include "optnoise/lib/sampling/internal/simd/ball-inl.h"

HWY_BEFORE_NAMESPACE();
namespace optnoise::internal::HWY_NAMESPACE {
namespace {

double ShareOfRadius(Ball ball, const Interval& exact) {
  const Interval error = exact - hn::GetLane(ball.middle);
  return std::max(error.Upper(), -error.Lower()) / hn::GetLane(ball.radius);
}

TEST(Series, StayWithinTheirProvenBounds) {
  std::mt19937_64 engine(1);
  std::uniform_real_distribution<double> unit(-1, 1);
  for (int i = 0; i < 4000; ++i) {
    const double x = unit(engine);
    const double positive = std::ldexp(1.1 + 0.4 * x, i % 2 == 0 ? 0 : i % 500 - 250);
    const double power = i % 2 == 0 ? 2 * x : 450 * x + 249;
    ASSERT_LT(ShareOfRadius(Log(Ball(positive)), Log(Interval(positive, 128))), 20.0 / 32);
    ASSERT_LT(ShareOfRadius(Exp(Ball(power)), Exp(Interval(power, 128))), 11.0 / 32);
    ASSERT_LT(ShareOfRadius(Sin(Ball(1.599 * x)), Sin(Interval(1.599 * x, 128))), 18.0 / 32);
    ASSERT_LT(ShareOfRadius(Cos(Ball(1.599 * x)), Cos(Interval(1.599 * x, 128))), 18.0 / 32);
  }
}

TEST(Ball, GivesNoFiniteRadiusOutsideItsDomain) {
  const Ball around_zero(Splat(0.1), Splat(0.2));
  for (const Ball ball : {Log(around_zero), Log(Ball(0)), Log(Ball(-1)), Exp(Ball(701)),
                          Sqrt(Ball(-1)), Ball(1) / around_zero, Floor(around_zero), Sin(Ball(2)),
                          IfBelow(around_zero, 0, 1, 2), Floor(Log(Ball(0)) * 0)}) {
    EXPECT_FALSE(hn::GetLane(ball.radius) < kInfinity);
  }
}

}  // namespace
}  // namespace optnoise::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
