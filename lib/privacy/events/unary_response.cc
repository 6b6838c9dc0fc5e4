// Optimised unary encoding: one noisy bit for each category.
#include <cmath>

#include "optnoise/lib/privacy/events/internal/kinds.h"

namespace optnoise::internal::accounting {
namespace {

class UnaryResponseEvent final : public Event {
 public:
  explicit UnaryResponseEvent(double epsilon) : epsilon_(epsilon) {}

  absl::Status Check() const override { return CheckStrength("epsilon", epsilon_); }
  EventText Text() const override { return {"unary-response", {Field::Up("epsilon", epsilon_)}}; }
  // The two categories' bits agree half of the time.
  LossDistribution Losses() const override {
    return ThreeLosses(epsilon_, 0.5 / (1 + std::exp(-epsilon_)), 0.5, 0);
  }
  bool IsLocal() const override { return true; }

 private:
  double epsilon_;
};

}  // namespace

std::optional<Guarantee> ReadUnaryResponse(std::string_view name, FieldReader& fields) {
  if (name != "unary-response") return std::nullopt;
  return Guarantee::UnaryResponse(fields.Up("epsilon"));
}

}  // namespace optnoise::internal::accounting

namespace optnoise {

Guarantee Guarantee::UnaryResponse(double epsilon) {
  return internal::accounting::GuaranteeOf<internal::accounting::UnaryResponseEvent>(epsilon);
}

}  // namespace optnoise
