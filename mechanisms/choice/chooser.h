// Chooses privately the best, or the best k, of some public candidates from their private scores.
//
//   absl::StatusOr<Chooser> chooser = MakeChooser({.epsilon = 1, .sensitivity = 1});
//   absl::StatusOr<size_t> winner = chooser->Choose(votes);
//
// Guaranteed: every outcome has exactly the ideal rule's probability, for any finite scores.
// Not guaranteed: the list of candidates is not hidden, so it must not come from the data. The time
// taken depends on the scores.
//
// It is an immutable value, cheap to copy and safe to share between threads.
#pragma once

#include <absl/status/statusor.h>
#include <absl/types/span.h>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "optnoise/lib/numbers/exact_value.h"
#include "optnoise/lib/privacy/guarantee.h"
#include "optnoise/lib/random/bit_source.h"
#include "optnoise/mechanisms/choice/choice_rule.h"

namespace optnoise {

struct ChoiceRequest {
  double epsilon = 0;      // For all k choices together.
  double sensitivity = 0;  // The most that one person changes any one score.
  int64_t k = 1;
  // One person never raises one score and lowers another, as with counts. It halves the noise.
  bool monotone = false;
  ChoiceRule rule = ChoiceRule::kPermuteAndFlip;
};

// A view of private scores. Integers and exact values are not rounded to doubles on the way in.
class Scores {
 public:
  // NOLINTBEGIN(google-explicit-constructor): a view, like a span.
  template <std::convertible_to<absl::Span<const double>> Container>
  Scores(const Container& scores) : reals_(scores) {}
  template <std::convertible_to<absl::Span<const int64_t>> Container>
  Scores(const Container& scores) : integers_(scores) {}
  template <std::convertible_to<absl::Span<const ExactValue>> Container>
  Scores(const Container& scores) : exact_(scores) {}
  // NOLINTEND(google-explicit-constructor)

 private:
  friend class Chooser;

  absl::Span<const double> reals_;
  absl::Span<const int64_t> integers_;
  absl::Span<const ExactValue> exact_;
};

class Chooser {
 public:
  // The index of a high score. The request's k must be 1.
  absl::StatusOr<size_t> Choose(Scores scores) const;
  // The indices of k high scores in the order chosen, which is the best first on clear data.
  absl::StatusOr<std::vector<size_t>> ChooseTop(Scores scores) const;
  // ChooseTop on the caller's bits, for simulation and tests. Not private.
  absl::StatusOr<std::vector<size_t>> InsecureChooseTop(Scores scores, BitSource& bits) const;

  const Guarantee& guarantee() const { return guarantee_; }  // Of one call.

 private:
  Chooser() = default;
  friend absl::StatusOr<Chooser> MakeChooser(const ChoiceRequest& request);

  ChoiceRule rule_ = ChoiceRule::kPermuteAndFlip;
  size_t k_ = 1;
  double rate_ = 0;
  Guarantee guarantee_;
};

absl::StatusOr<Chooser> MakeChooser(const ChoiceRequest& request);

}  // namespace optnoise
