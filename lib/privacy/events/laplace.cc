// Laplace noise, whole or without its tails.
//
// Log-concave noise has a monotone likelihood ratio, so threshold tests are best at every shift and
// the full sensitivity is the worst one.
#include <cmath>

#include "optnoise/lib/privacy/events/internal/kinds.h"
#include "optnoise/lib/support/status.h"

namespace optnoise::internal::accounting {
namespace {

class LaplaceEvent final : public Event {
 public:
  LaplaceEvent(double epsilon, double delta) : epsilon_(epsilon), delta_(delta) {}

  absl::Status Check() const override {
    OPTNOISE_RETURN_IF_ERROR(CheckStrength("epsilon", epsilon_));
    return CheckWithin("delta", delta_, 0, 0.5);
  }

  EventText Text() const override {
    if (delta_ == 0) return {"laplace", {Field::Up("epsilon", epsilon_)}};
    return {"truncated-laplace", {Field::Up("epsilon", epsilon_), Field::Nearest("delta", delta_)}};
  }

  // The loss is epsilon or -epsilon beyond the two centres, and falls evenly between them.
  LossDistribution Losses() const override {
    if (epsilon_ < LossDistribution::kLeastRamp) {
      return ThreeLosses(epsilon_, (1 - delta_) / 2, 0, delta_);
    }
    LossDistribution pair = ThreeLosses(epsilon_, 0.5 - delta_, 0, delta_);
    const double peak = epsilon_ / -std::expm1(-epsilon_) * CutNormaliser(epsilon_, delta_) / 2;
    pair.ramps.push_back({epsilon_, 2 * epsilon_, std::log(peak), epsilon_});
    return pair;
  }

 private:
  double epsilon_;
  double delta_;
};

}  // namespace

std::optional<Guarantee> ReadLaplace(std::string_view name, FieldReader& fields) {
  if (name == "laplace") {
    return Guarantee::Laplace(fields.Has("epsilon") ? fields.Up("epsilon")
                                                    : fields.Reciprocal("scale"));
  }
  if (name != "truncated-laplace") return std::nullopt;
  const double epsilon = fields.Up("epsilon");
  return Guarantee::TruncatedLaplace(epsilon, fields.Nearest("delta"));
}

}  // namespace optnoise::internal::accounting

namespace optnoise {

Guarantee Guarantee::Laplace(double epsilon) { return TruncatedLaplace(epsilon, 0); }

Guarantee Guarantee::TruncatedLaplace(double epsilon, double delta) {
  return internal::accounting::GuaranteeOf<internal::accounting::LaplaceEvent>(epsilon, delta);
}

}  // namespace optnoise
