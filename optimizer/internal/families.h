// The list of all forms of noise, and what each has to provide.
#pragma once

#include <absl/status/statusor.h>

#include <array>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "optnoise/lib/noise/internal/noise.h"
#include "optnoise/lib/privacy/guarantee.h"
#include "optnoise/optimizer/internal/problem.h"
#include "optnoise/optimizer/plan.h"

namespace optnoise::internal {

struct Choice {
  std::shared_ptr<const Noise> noise;
  Guarantee guarantee;  // Of one release.
  double delta_used;    // By all releases.
  std::vector<std::pair<std::string, double>> parameters;
  std::optional<double> gamma = {};
  double mu_used = 0;  // By all releases, in place of epsilon.
};

// Each gives the family's least noise for the problem, or the reason that it has none.
absl::StatusOr<Choice> ChooseLaplace(const Problem& problem);
absl::StatusOr<Choice> ChooseGaussian(const Problem& problem);
absl::StatusOr<Choice> ChooseStaircase(const Problem& problem);
absl::StatusOr<Choice> ChooseJointStaircase(const Problem& problem);
absl::StatusOr<Choice> ChooseKNorm(const Problem& problem);
absl::StatusOr<Choice> ChooseTruncatedStaircase(const Problem& problem);
absl::StatusOr<Choice> ChooseTruncatedLaplace(const Problem& problem);
absl::StatusOr<Choice> ChooseShaped(const Problem& problem);

struct Form {
  std::string_view name;
  std::string_view family;  // Asking for this gives the best of its forms.
  absl::StatusOr<Choice> (*choose)(const Problem&);
  bool slow = false;  // A long search that gains a little on other independent noise.
};

// On a tie the earlier one wins, so the simplest come first.
inline constexpr std::array kForms = {
    Form{Family::kLaplace, Family::kLaplace, ChooseLaplace},
    Form{Family::kStaircase, Family::kStaircase, ChooseStaircase},
    Form{Family::kGaussian, Family::kGaussian, ChooseGaussian},
    Form{"joint-staircase", Family::kStaircase, ChooseJointStaircase},
    Form{"k-norm", Family::kStaircase, ChooseKNorm},
    Form{Family::kTruncatedLaplace, Family::kTruncatedLaplace, ChooseTruncatedLaplace},
    Form{"truncated-staircase", Family::kStaircase, ChooseTruncatedStaircase},
    Form{"shaped", "shaped", ChooseShaped, /*slow=*/true},
};

}  // namespace optnoise::internal
