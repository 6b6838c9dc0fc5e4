#include "optnoise/optimizer/internal/minimize.h"

#include <nlopt.h>

#include <cmath>
#include <memory>

#include "optnoise/lib/numbers/internal/floating_point.h"

namespace optnoise::internal {

std::vector<double> Minimize(absl::FunctionRef<double(absl::Span<const double>)> objective,
                             absl::Span<const SearchRange> ranges, double tolerance,
                             int most_evaluations) {
  struct Search {
    absl::FunctionRef<double(absl::Span<const double>)> objective;
    std::vector<double> best;
    double least = kInfinity;
  } search{objective, {}};
  std::vector<double> lows;
  std::vector<double> highs;
  for (const SearchRange& range : ranges) {
    lows.push_back(range.low);
    search.best.push_back(range.start);
    highs.push_back(range.high);
  }
  const auto evaluate = [](unsigned size, const double* point, double*, void* data) {
    Search& state = *static_cast<Search*>(data);
    const double value = state.objective({point, size});
    if (value < state.least) {
      state.least = value;
      state.best.assign(point, point + size);
    }
    // NOLINTNEXTLINE(bugprone-narrowing-conversions): misreads an infinite constant.
    return std::isnan(value) ? kInfinity : value;
  };
  const std::unique_ptr<nlopt_opt_s, decltype(&nlopt_destroy)> solver(
      nlopt_create(NLOPT_LN_NELDERMEAD, ranges.size()), nlopt_destroy);
  nlopt_set_lower_bounds(solver.get(), lows.data());
  nlopt_set_upper_bounds(solver.get(), highs.data());
  nlopt_set_min_objective(solver.get(), evaluate, &search);
  nlopt_set_xtol_abs1(solver.get(), tolerance);
  nlopt_set_maxeval(solver.get(), most_evaluations);
  std::vector<double> point = search.best;
  double value = 0;
  nlopt_optimize(solver.get(), point.data(), &value);
  return search.best;
}

}  // namespace optnoise::internal
