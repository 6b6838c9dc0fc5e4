// Derivative-free minimisation on NLopt. It only proposes: no privacy guarantee rests on it.
#pragma once

#include <absl/functional/function_ref.h>
#include <absl/types/span.h>

#include <vector>

namespace optnoise::internal {

struct SearchRange {
  double low;
  double start;
  double high;
};

// The best point seen. A NaN counts as infinite, and the search goes on past kinks.
std::vector<double> Minimize(absl::FunctionRef<double(absl::Span<const double>)> objective,
                             absl::Span<const SearchRange> ranges, double tolerance,
                             int most_evaluations);

}  // namespace optnoise::internal
