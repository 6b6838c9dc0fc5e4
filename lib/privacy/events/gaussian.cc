// Gaussian noise, and any mechanism that is mu-GDP (Dong, Roth and Su): the loss is normal.
#include <algorithm>

#include "optnoise/lib/privacy/events/internal/kinds.h"

namespace optnoise::internal::accounting {
namespace {

class GaussianEvent final : public Event {
 public:
  explicit GaussianEvent(double mu) : mu_(mu) {}

  absl::Status Check() const override { return CheckStrength("mu", mu_); }
  EventText Text() const override { return {"gdp", {Field::Up("mu", mu_)}}; }
  LossDistribution Losses() const override {
    if (mu_ == 0) return ThreeLosses(0, 0, 1, 0);
    LossDistribution pair;
    pair.mu = std::max(mu_, LossDistribution::kLeastMu);
    return pair;
  }

 private:
  double mu_;
};

}  // namespace

std::optional<Guarantee> ReadGaussian(std::string_view name, FieldReader& fields) {
  if (name == "gaussian") return Guarantee::Gaussian(fields.Reciprocal("sigma"));
  if (name == "gdp") return Guarantee::Gaussian(fields.Up("mu"));
  return std::nullopt;
}

}  // namespace optnoise::internal::accounting

namespace optnoise {

Guarantee Guarantee::Gaussian(double mu) {
  return internal::accounting::GuaranteeOf<internal::accounting::GaussianEvent>(mu);
}

}  // namespace optnoise
