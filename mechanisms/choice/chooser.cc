#include "optnoise/mechanisms/choice/chooser.h"

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/privacy/parameters.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/choice/internal/draw.h"
#include "optnoise/mechanisms/choice/internal/score_spread.h"

namespace optnoise {

// Between neighbours, the changes of all scores lie in an interval as wide as the spread, and both
// rules ignore a change common to all. At rate = e / spread the log-weights therefore move within a
// range of e. That is bounded range for the exponential rule (Durfee and Rogers), and e-privacy for
// permute-and-flip (McKenna and Sheldon). Each of the k turns is such a choice among those left.
absl::StatusOr<Chooser> MakeChooser(const ChoiceRequest& request) {
  const internal::DefaultFloatingPoint environment;
  OPTNOISE_ASSIGN_OR_RETURN(const Rational spread,
                            internal::ScoreSpread(request.sensitivity, request.monotone));
  OPTNOISE_RETURN_IF_ERROR(CheckEpsilon(request.epsilon));
  if (request.k < 1) return Invalid("k must be at least 1, not ", request.k);
  const double each = ToDouble(ToRational(request.epsilon) / request.k, Rounding::kDown);
  Chooser chooser;
  chooser.rule_ = request.rule;
  chooser.k_ = static_cast<size_t>(request.k);
  chooser.rate_ = ToDouble(ToRational(each) / spread, Rounding::kDown);
  const Guarantee turn = request.rule == ChoiceRule::kExponential ? Guarantee::BoundedRange(each)
                                                                  : Guarantee::Dp(each);
  chooser.guarantee_ = turn.Repeated(request.k);
  return chooser;
}

absl::StatusOr<size_t> Chooser::Choose(Scores scores) const {
  if (k_ != 1) return Invalid("k is ", k_, ", so call ChooseTop");
  OPTNOISE_ASSIGN_OR_RETURN(const std::vector<size_t> chosen, ChooseTop(scores));
  return chosen[0];
}

absl::StatusOr<std::vector<size_t>> Chooser::ChooseTop(Scores scores) const {
  return InsecureChooseTop(scores, SecureBits());
}

absl::StatusOr<std::vector<size_t>> Chooser::InsecureChooseTop(Scores scores,
                                                               BitSource& bits) const {
  const std::vector<absl::int128> whole(scores.integers_.begin(), scores.integers_.end());
  return internal::DrawInTurn(
      {.rate = rate_, .score = scores.reals_, .whole_score = whole, .exact_score = scores.exact_},
      rule_, k_, bits);
}

}  // namespace optnoise
