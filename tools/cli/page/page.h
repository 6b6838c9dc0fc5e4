// A comparison of the families of noise as one HTML page, which loads nothing and runs no script.
// Its styles are scoped, so a notebook can show it inline.
#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <vector>

#include "optnoise/tools/cli/comparison/comparison.h"

namespace optnoise::cli {

inline constexpr const char* kDefaultPageTitle = "Which noise has the least error";

// `request.epsilon` is ignored.
absl::StatusOr<std::string> ComparisonPage(const Request& request,
                                           const std::vector<double>& epsilons,
                                           ValueType type = ValueType::kReal,
                                           const std::string& title = kDefaultPageTitle);

// The same from comparisons in hand, of which there is at least one, and their SweepEpsilon.
std::string ComparisonPage(const std::vector<Comparison>& asked,
                           const std::vector<Comparison>& sweep, const std::string& title);
// The page's plot of the gain, as a file of its own for light and dark backgrounds.
std::string GainSvg(const std::vector<Comparison>& sweep);

}  // namespace optnoise::cli
