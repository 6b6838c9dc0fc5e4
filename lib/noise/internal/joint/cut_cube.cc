// The cube cut by an L1 ball, which is the hull of all changes to at most k of d values.
//
// Up to signs it is P(d, k), the points of [0, 1]^d whose sum is at most k. Seen from the point
// with all coordinates c = min(k / d, 1), P(n, k) is the union of cones over its facets: n on which
// a coordinate is 0, each a P(n - 1, k), and n on which it is 1, each a P(n - 1, k - 1). Their
// heights are c and 1 - c, so for k < n the volumes obey
//
//   n V(n, k) = k V(n - 1, k) + (n - k) V(n - 1, k - 1).
//
// A uniform point picks a cone by volume, and then a uniform point of its facet. It is thus uniform
// in the simplex of the d + 1 apexes that it meets, and its weights are exponentials over their
// sum. A random order of the coordinates picks among the n like facets. Nothing is rejected.
#include <algorithm>
#include <array>
#include <boost/math/special_functions/chebyshev.hpp>
#include <cmath>
#include <numbers>
#include <vector>

#include "optnoise/lib/noise/internal/joint/body.h"
#include "optnoise/lib/noise/internal/quadrature.h"
#include "optnoise/lib/sampling/internal/simd/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "optnoise/lib/noise/internal/joint/cut_cube.cc"
#include <hwy/foreach_target.h>

#include "optnoise/lib/noise/internal/joint/radius-inl.h"

HWY_BEFORE_NAMESPACE();
namespace optnoise::internal::HWY_NAMESPACE {
namespace {

// The formula's own constants: k, then for each n from d down, 1 / n and the chance of a facet at 1
// for each k from 1 up.
enum : size_t { kMost, kFirstLevel };

template <class Draw>
HWY_INLINE typename Draw::Number SetWeight(Draw& draw, size_t i) {
  auto weight = -Log(draw.Uniform(i));
  if (i < draw.outputs()) draw.SetOutput(i, weight);
  return weight;
}

template <class Draw>
void InCutCube(Draw& draw) {
  using Number = typename Draw::Number;
  const size_t count = draw.outputs();
  const size_t own = draw.Count(RadiusLaw::kFirstOwn);
  const size_t most = draw.Count(own + kMost);
  const Number total = Sum<SetWeight<Draw>>(draw, count + 1);
  Number allowed = draw.Constant(own + kMost);
  Number from_apexes = 0;  // What the apexes so far give to each coordinate that is still open.
  Number weight_left = total;
  for (size_t i = 0; i < count; ++i) {
    const size_t level = own + kFirstLevel + i * (most + 1);
    const Number weight = draw.Output(i);
    from_apexes = from_apexes + weight * Min(allowed * draw.Constant(level), 1);
    weight_left = weight_left - weight;
    // Its whole part shuffles the coordinate in, and its independent fraction picks the facet.
    const size_t uniform = count + 1 + i;
    const Number place = draw.Uniform(uniform) * static_cast<double>(i + 1);
    const Number at_one =
        IfBelow(place - Floor(place), draw.ConstantAt(level + 1, most, allowed - 0.5), 1, 0);
    draw.Insert(i, place, draw.Signed(uniform, from_apexes + at_one * weight_left));
    allowed = Floor(allowed - at_one + 0.5);  // Exact again.
  }
  // Without steps, the sum of the weights is itself the radius.
  ScaleOutputs(draw, draw.Count(RadiusLaw::kIsStepped) != 0
                         ? Radius(draw) / total
                         : draw.Constant(RadiusLaw::kUnit) * draw.Constant(RadiusLaw::kPerEpsilon));
}
OPTNOISE_PLAIN_FILTER(InCutCube)

}  // namespace
}  // namespace optnoise::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace optnoise::internal {

OPTNOISE_EXPORT_FORMULA(InCutCube);

namespace {

std::vector<Interval> FacetChances(size_t dimension, size_t most, Interval::Precision precision) {
  std::vector<Interval> constants(1 + dimension * (most + 1));
  constants[0] = static_cast<double>(most);
  // n! V(n, k), for k from 0.
  std::vector<Interval> volumes(most + 1, Interval(1, precision));
  for (size_t n = 1; n <= dimension; ++n) {
    const size_t level = 1 + (dimension - n) * (most + 1);
    constants[level] = 1 / Interval(static_cast<double>(n), precision);
    for (size_t k = most; k > 0; --k) {
      volumes[k] = volumes[k] * static_cast<double>(std::min(k, n));
      if (k >= n) continue;
      const Interval at_one = volumes[k - 1] * static_cast<double>(n - k);
      volumes[k] = volumes[k] + at_one;
      constants[level + k] = at_one / volumes[k];
    }
    volumes[0] = 0;
  }
  return constants;
}

// V(n, sum), by the same recurrence, which holds for any real sum.
long double CutVolume(int64_t dimension, double sum) {
  const double whole = std::floor(sum);
  std::vector<long double> volumes(static_cast<size_t>(whole) + 1, 1);
  for (int64_t n = 1; n <= dimension; ++n) {
    const auto length = static_cast<long double>(n);
    for (size_t j = std::min(volumes.size(), static_cast<size_t>(n)); j-- > 0;) {
      const long double y = sum - whole + static_cast<double>(j);
      volumes[j] = (y * volumes[j] + (j > 0 ? (length - y) * volumes[j - 1] : 0)) / length;
    }
  }
  return volumes.back();
}

// A coordinate u has a density proportional to V(d - 1, k - u): a polynomial that is close to
// exp(-u d / k) or flatter. With d / k <= 12, a short Chebyshev series gives it to the last place.
class CutCube final : public Body {
 public:
  CutCube(int64_t dimension, int64_t most) : Body(dimension), most_(most) {
    const long double unit = CutVolume(dimension - 1, static_cast<double>(most));
    for (size_t node = 0; node < kTerms; ++node) {
      const double angle = std::numbers::pi * (static_cast<double>(node) + 0.5) / kTerms;
      const double rest = static_cast<double>(most) - (1 + std::cos(angle)) / 2;
      const auto height = static_cast<double>(CutVolume(dimension - 1, rest) / unit);
      for (size_t j = 0; j < kTerms; ++j) {
        density_[j] += 2 * height * std::cos(static_cast<double>(j) * angle) / kTerms;
      }
    }
    for (size_t j = 1; j < kTerms; ++j) {
      const double next = j + 1 < kTerms ? density_[j + 1] : 0;
      integral_[j] = (density_[j - 1] - next) / (4 * static_cast<double>(j));
    }
    integral_at_end_ = Series(integral_, 1);
    total_ = integral_at_end_ - Series(integral_, 0);
    mean_ = Integral(1);
  }

  double Density(double size) const override {
    return std::max(0.0, Series(density_, size) / total_);
  }
  double Tail(double size) const override {
    return std::clamp((integral_at_end_ - Series(integral_, size)) / total_, 0.0, 1.0);
  }
  double Moment(double power) const override { return power == 1 ? mean_ : Integral(power); }

  Transform InCells(const RadiusLaw& radius, Grid grid) const override {
    const auto count = static_cast<size_t>(dimension());
    const size_t own_uniforms = 2 * count + 1;
    Transform transform = radius.With(kInCutCube, count, own_uniforms, grid,
                                      [count, most = most_](Interval::Precision precision) {
                                        return FacetChances(count, most, precision);
                                      });
    if (!radius.gamma) transform.uniforms = own_uniforms;
    return transform;
  }
  // The fallback works out the whole table again.
  double GridWidening() const override {
    return std::max(Body::GridWidening(), static_cast<double>(dimension() * most_) / 512);
  }

 private:
  static constexpr size_t kTerms = 32;
  using Terms = std::array<double, kTerms>;

  static double Series(const Terms& terms, double size) {
    return boost::math::chebyshev_clenshaw_recurrence(terms.data(), kTerms, 2 * size - 1);
  }
  double Integral(double power) const {
    return Integrate([&](double size) { return std::pow(size, power) * Density(size); }, 0, 1);
  }

  int64_t most_;
  Terms density_{};
  Terms integral_{};
  double integral_at_end_;
  double total_;
  double mean_;
};

}  // namespace

std::shared_ptr<const Body> MakeCutCube(int64_t dimension, int64_t most) {
  return std::make_shared<CutCube>(dimension, most);
}

}  // namespace optnoise::internal
#endif
