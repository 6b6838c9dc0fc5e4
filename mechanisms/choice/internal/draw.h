// Exact draws among weighted candidates. Nothing is rounded on the way to a decision, so each
// outcome has its ideal probability, however small. The time taken depends on the weights.
#pragma once

#include <absl/status/statusor.h>
#include <absl/types/span.h>

#include <cstddef>
#include <vector>

#include "optnoise/lib/random/bit_source.h"
#include "optnoise/mechanisms/choice/choice_rule.h"
#include "optnoise/mechanisms/choice/internal/log_weights.h"

namespace optnoise::internal {

// Index i, with probability proportional to exp(log_base[i] + rate * score[i]). The numbers are
// finite, and an empty log_base stands for zeros.
absl::StatusOr<size_t> DrawExponential(absl::Span<const double> log_base, double rate,
                                       absl::Span<const double> score, BitSource& bits);

// Draws `count` times by the rule, each time among the candidates not yet drawn.
absl::StatusOr<std::vector<size_t>> DrawInTurn(const LogWeights& weights, ChoiceRule rule,
                                               size_t count, BitSource& bits);

}  // namespace optnoise::internal
