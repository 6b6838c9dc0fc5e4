#include "optnoise/lib/information/internal/uncertainty.h"

#include <algorithm>
#include <cmath>

#include "optnoise/lib/information/distribution.h"
#include "optnoise/lib/information/leakage.h"

namespace optnoise::internal {

// Each bound taken here is a theorem, so it removes rounding error and nothing else.
Leakage SummarizeLeakage(absl::Span<const Uncertainty> stages, size_t values) {
  Leakage result;
  result.entropy = result.remaining_entropy = stages.front().entropy;
  for (const Uncertainty& stage : stages.subspan(1)) {
    const double remaining = std::clamp(stage.entropy, 0.0, result.remaining_entropy);
    result.steps.push_back(result.remaining_entropy - remaining);
    result.remaining_entropy = remaining;
  }
  result.mutual_information = result.entropy - result.remaining_entropy;
  result.prior_guess_success = std::min(stages.front().best_guess, 1.0);
  result.best_guess_success = std::clamp(stages.back().best_guess, result.prior_guess_success, 1.0);
  result.min_entropy_leakage = std::log2(result.best_guess_success / result.prior_guess_success);
  result.fano_error =
      std::min(FanoError(result.remaining_entropy, values), 1 - result.best_guess_success);
  result.simple_fano_error = SimpleFanoError(result.remaining_entropy, values);
  return result;
}

Leakage SummarizeLeakage(const Distribution& prior, absl::Span<const Uncertainty> after_each) {
  const std::vector<double>& masses = prior.probabilities();
  std::vector<Uncertainty> stages = {Uncertainty::Of(masses)};
  stages.insert(stages.end(), after_each.begin(), after_each.end());
  return SummarizeLeakage(stages, masses.size() - std::count(masses.begin(), masses.end(), 0.0));
}

}  // namespace optnoise::internal
