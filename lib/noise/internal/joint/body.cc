#include "optnoise/lib/noise/internal/joint/body.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "optnoise/lib/noise/internal/quadrature.h"
#include "optnoise/lib/noise/internal/staircase/eulerian.h"

namespace optnoise::internal {

Transform RadiusLaw::With(Formula formula, size_t dimension, size_t own_uniforms, Grid grid,
                          OwnConstants own) const {
  const auto constants = [law = *this, dimension, own_uniforms, grid,
                          own = std::move(own)](Interval::Precision precision) {
    std::vector<Interval> all = {Ldexp(Interval(law.unit, precision), -grid.exponent),
                                 1 / Interval(law.epsilon, precision),
                                 Interval(law.gamma.value_or(0), precision),
                                 law.gamma ? 1.0 : 0.0,
                                 static_cast<double>(own_uniforms),
                                 static_cast<double>(kFirstTail + (law.gamma ? dimension : 0))};
    const auto append = [&all](std::vector<Interval> more) {
      all.reserve(all.size() + more.size());
      std::move(more.begin(), more.end(), std::back_inserter(all));
    };
    if (law.gamma) {
      append(EulerianTails(static_cast<int64_t>(dimension), *law.gamma, law.epsilon, precision));
    }
    if (own) append(own(precision));
    return all;
  };
  return {formula, own_uniforms + dimension + 2, dimension, constants};
}

double Body::Mean(const Cost& cost, double from, double to, double radius) const {
  const double typical = Moment(1) * radius;
  const auto density = [&](double size) {
    return size <= radius ? Density(size / radius) / radius : 0;
  };
  return IntegrateCost(cost, density, from, std::min(to, 60 * typical), 4 * typical, false);
}

double Body::GridWidening() const { return GridWideningFor(dimension_); }

double GridWideningFor(int64_t dimension) {
  return std::clamp(static_cast<double>(dimension) / 32, 1.0, 64.0);
}

}  // namespace optnoise::internal
