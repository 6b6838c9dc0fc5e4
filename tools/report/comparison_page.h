// A comparison of the families of noise as one HTML page, which loads nothing and runs no script.
// Link optnoise::report.
//
//   absl::StatusOr<std::vector<Comparison>> comparisons = Compare(asked, {1, 4});
//   absl::StatusOr<ComparisonPage> page = ComparisonPage::Create(asked, *comparisons);
//   file << page->Html();
#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <string>
#include <vector>

#include "optnoise/optimizer/comparison/comparison.h"

namespace optnoise {

class ComparisonPage {
 public:
  static constexpr const char* kDefaultTitle = "Which noise has the least error";

  // `comparisons` are what Compare gave for `asked`. It plans noise over a wider range of epsilon
  // for the plots, and tells `advance` each share of that work that it has done.
  static absl::StatusOr<ComparisonPage> Create(const ComparisonRequest& asked,
                                               std::vector<Comparison> comparisons,
                                               const std::function<void(double)>& advance = {});

  std::string Html(const std::string& title = kDefaultTitle) const;
  // The plot of the gain over Laplace, as a file of its own for light and dark backgrounds.
  std::string GainSvg() const;

 private:
  ComparisonPage() = default;

  std::vector<Comparison> comparisons_;
  std::vector<Comparison> sweep_;  // At equal epsilons, in rising order.
};

}  // namespace optnoise
