// Any mechanism whose losses, for each two neighbours, lie in an interval of width epsilon. The
// exponential mechanism is one (Durfee and Rogers 2019). Permute-and-flip is not.
//
// A test with power b at the false-alarm rate a has b / a <= e^top and (1 - b) / (1 - a) >=
// e^(top - epsilon), so logit b <= logit a + epsilon. Two outcomes reach each point of that curve,
// so no lower one holds. Its slope gives the loss L the density e^((epsilon + L) / 2) /
// (2 (e^epsilon - 1)) from -epsilon to epsilon.
#include <cmath>

#include "optnoise/lib/privacy/events/internal/kinds.h"
#include "optnoise/lib/privacy/internal/numerics.h"

namespace optnoise::internal::accounting {
namespace {

class BoundedRangeEvent final : public Event {
 public:
  explicit BoundedRangeEvent(double epsilon) : epsilon_(epsilon) {}

  absl::Status Check() const override { return CheckStrength("epsilon", epsilon_); }
  EventText Text() const override { return {"bounded-range", {Field::Up("epsilon", epsilon_)}}; }

  LossDistribution Losses() const override {
    if (epsilon_ < LossDistribution::kLeastRamp) return WorstPair(epsilon_, 0);
    LossDistribution pair;
    pair.top = epsilon_;
    pair.ramps.push_back(
        {epsilon_, 2 * epsilon_, std::log(epsilon_ / -std::expm1(-epsilon_)), epsilon_});
    // A probit rises fastest with the logit at 0, so the curve is furthest from the diagonal, in
    // probits, where the logits are -epsilon / 2 and epsilon / 2.
    pair.known_gdp_mu = GdpMuOfPureDp(epsilon_ / 2);
    return pair;
  }

  // Hoeffding's lemma gives (epsilon^2 / 8)-zCDP (Cesar and Rogers 2021).
  std::optional<StandIns> stand_ins() const override {
    if (epsilon_ < LossDistribution::kLeastRamp) return StandIns{Guarantee::Dp(epsilon_), {}};
    return StandIns{Guarantee::Gaussian(epsilon_ / 2), Guarantee::Dp(epsilon_ / 2)};
  }

 private:
  double epsilon_;
};

}  // namespace

std::optional<Guarantee> ReadBoundedRange(std::string_view name, FieldReader& fields) {
  if (name != "bounded-range") return std::nullopt;
  return Guarantee::BoundedRange(fields.Up("epsilon"));
}

}  // namespace optnoise::internal::accounting

namespace optnoise {

Guarantee Guarantee::BoundedRange(double epsilon) {
  return internal::accounting::GuaranteeOf<internal::accounting::BoundedRangeEvent>(epsilon);
}

}  // namespace optnoise
