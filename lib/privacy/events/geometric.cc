// Two-sided geometric noise. It is log-concave, so the full sensitivity is the worst shift.
#include <cmath>
#include <limits>

#include "optnoise/lib/privacy/events/internal/kinds.h"
#include "optnoise/lib/support/status.h"

namespace optnoise::internal::accounting {
namespace {

class GeometricEvent final : public Event {
 public:
  GeometricEvent(double epsilon, double steps) : epsilon_(epsilon), steps_(steps) {}

  absl::Status Check() const override {
    OPTNOISE_RETURN_IF_ERROR(CheckStrength("epsilon", epsilon_));
    return CheckWhole("steps", steps_, 1, std::numeric_limits<double>::max());
  }

  EventText Text() const override {
    return {"geometric", {Field::Up("epsilon", epsilon_), Field::Up("steps", steps_)}};
  }

  // The outputs strictly between the two centres are a Laplace ramp, cut into steps - 1 parts.
  LossDistribution Losses() const override {
    const double rate = epsilon_ / steps_;
    if (rate < LossDistribution::kLeastRamp) return WorstPair(epsilon_, 0);
    const double top_mass = 1 / (1 + std::exp(-rate));
    LossDistribution pair = ThreeLosses(epsilon_, top_mass, 0, 0);
    const double inner = epsilon_ - rate;
    if (steps_ > 1) {
      pair.ramps.push_back(
          {inner, 2 * inner, std::log(inner * top_mass) - rate, inner, steps_ - 1});
    }
    return pair;
  }

 private:
  double epsilon_;
  double steps_;
};

}  // namespace

std::optional<Guarantee> ReadGeometric(std::string_view name, FieldReader& fields) {
  if (name != "geometric") return std::nullopt;
  const double epsilon = fields.Up("epsilon");
  return Guarantee::Geometric(epsilon, fields.Up("steps"));
}

}  // namespace optnoise::internal::accounting

namespace optnoise {

Guarantee Guarantee::Geometric(double epsilon, double steps) {
  return internal::accounting::GuaranteeOf<internal::accounting::GeometricEvent>(epsilon, steps);
}

}  // namespace optnoise
