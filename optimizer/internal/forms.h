// Every form of noise. A new one is a file in optimizer/families/ that defines a NoiseForm, with
// its privacy argument, and a line in the list here.
#pragma once

#include <absl/status/statusor.h>

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "optnoise/lib/noise/internal/noise.h"
#include "optnoise/lib/privacy/guarantee.h"
#include "optnoise/optimizer/internal/noise_problem.h"
#include "optnoise/optimizer/plan.h"

namespace optnoise::internal {

struct FittedNoise {
  // The same noise on each of the values that one person changes.
  FittedNoise Repeated(int64_t values, double delta) const {
    return {noise, guarantee.Repeated(values), delta, parameters, gamma};
  }

  std::shared_ptr<const Noise> noise;
  Guarantee guarantee;  // Of one release.
  double delta_used;    // By all releases.
  std::vector<std::pair<std::string, double>> parameters;
  std::optional<double> gamma = {};
  double mu_used = 0;  // By all releases, in place of epsilon.
};

// The best plans so far, of all forms and of those whose values are independent.
struct Leaders {
  const NoisePlan& overall;
  const NoisePlan* independent;
};

struct NoiseForm {
  std::string_view name;
  std::string_view family;  // Asking for this gives the best of its forms.
  // The form's least noise for the problem, or the reason that it has none.
  absl::StatusOr<FittedNoise> (*fit)(const NoiseProblem&);
  // For a form that takes long to fit: whether it has no hope of passing the leaders.
  bool (*far_behind)(const NoiseProblem&, const Leaders&) = nullptr;
};

// On a tie the earlier one wins, so the simplest come first.
#define OPTNOISE_FOR_EACH_NOISE_FORM(X) \
  X(kLaplaceForm)                       \
  X(kStaircaseForm)                     \
  X(kGaussianForm)                      \
  X(kJointStaircaseForm)                \
  X(kKNormForm)                         \
  X(kTruncatedLaplaceForm)              \
  X(kTruncatedStaircaseForm)            \
  X(kCutCubeForm)                       \
  X(kSharedGaussianForm)                \
  X(kOneSidedCubeForm)                  \
  X(kSharedCubeForm)                    \
  X(kL2KNormForm)                       \
  X(kShapedForm)

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name.
#define OPTNOISE_DECLARE_FORM(form) extern const NoiseForm form;
#define OPTNOISE_LIST_FORM(form) &form,
// NOLINTEND(bugprone-macro-parentheses)
OPTNOISE_FOR_EACH_NOISE_FORM(OPTNOISE_DECLARE_FORM)
inline constexpr std::array kForms = {OPTNOISE_FOR_EACH_NOISE_FORM(OPTNOISE_LIST_FORM)};
#undef OPTNOISE_DECLARE_FORM
#undef OPTNOISE_LIST_FORM

}  // namespace optnoise::internal
