// Staircase noise, whole or without its tails.
//
// It is not log-concave, but at every shift up to the sensitivity its loss is -epsilon, 0 or
// epsilon. Such a pair is fixed by its total variation, which for symmetric unimodal noise grows
// with the shift.
#include <algorithm>
#include <cmath>

#include "optnoise/lib/privacy/events/internal/kinds.h"
#include "optnoise/lib/support/status.h"

namespace optnoise::internal::accounting {
namespace {

class StaircaseEvent final : public Event {
 public:
  StaircaseEvent(double epsilon, double gamma, double delta)
      : epsilon_(epsilon), gamma_(gamma), delta_(delta) {}

  absl::Status Check() const override {
    OPTNOISE_RETURN_IF_ERROR(CheckStrength("epsilon", epsilon_));
    OPTNOISE_RETURN_IF_ERROR(CheckWithin("delta", delta_, 0, 0.5));
    return CheckWithin("gamma", gamma_, 0, 1);
  }

  EventText Text() const override {
    const Field epsilon = Field::Up("epsilon", epsilon_);
    const Field gamma = Field::Nearest("gamma", gamma_);
    if (delta_ == 0) return {"staircase", {epsilon, gamma}};
    return {"truncated-staircase", {epsilon, gamma, Field::Nearest("delta", delta_)}};
  }

  // Between the two centres, the loss is epsilon over a length min(gamma, 1 - gamma), and 0 over
  // the middle. With a cut, the loss is infinite on the last strip, whose mass also grows with the
  // shift.
  LossDistribution Losses() const override {
    // 0 and 1 are the same noise. Below 1/2, a greater gamma promises less.
    const double gamma = gamma_ == 0 ? 1 : std::max(gamma_, 1e-300);
    const double drop = std::exp(-epsilon_);
    const double peak = CutNormaliser(epsilon_, delta_) / (2 * (gamma + drop * (1 - gamma)));
    const double edge = peak * std::min(gamma, 1 - gamma);
    const double middle = peak * std::abs(1 - 2 * gamma) * (gamma < 0.5 ? drop : 1);
    return ThreeLosses(epsilon_, 0.5 - delta_ + edge, middle, delta_);
  }

 private:
  double epsilon_;
  double gamma_;
  double delta_;
};

}  // namespace

std::optional<Guarantee> ReadStaircase(std::string_view name, FieldReader& fields) {
  if (name != "staircase" && name != "truncated-staircase") return std::nullopt;
  const double epsilon = fields.Up("epsilon");
  const double gamma = fields.Nearest("gamma");
  if (name == "staircase") return Guarantee::Staircase(epsilon, gamma);
  return Guarantee::TruncatedStaircase(epsilon, gamma, fields.Nearest("delta"));
}

}  // namespace optnoise::internal::accounting

namespace optnoise {

Guarantee Guarantee::Staircase(double epsilon, double gamma) {
  return TruncatedStaircase(epsilon, gamma, 0);
}

Guarantee Guarantee::TruncatedStaircase(double epsilon, double gamma, double delta) {
  return internal::accounting::GuaranteeOf<internal::accounting::StaircaseEvent>(epsilon, gamma,
                                                                                 delta);
}

}  // namespace optnoise
