// Any mechanism that is (epsilon, delta)-DP.
#include <optional>

#include "optnoise/lib/privacy/events/internal/kinds.h"
#include "optnoise/lib/support/status.h"

namespace optnoise::internal::accounting {
namespace {

class DpEvent final : public Event {
 public:
  DpEvent(double epsilon, double delta) : epsilon_(epsilon), delta_(delta) {}

  absl::Status Check() const override {
    OPTNOISE_RETURN_IF_ERROR(CheckStrength("epsilon", epsilon_));
    return CheckWithin("delta", delta_, 0, 1);
  }
  EventText Text() const override {
    return {"dp", {Field::Up("epsilon", epsilon_), Field::Nearest("delta", delta_)}};
  }
  LossDistribution Losses() const override { return WorstPair(epsilon_, delta_); }

 private:
  double epsilon_;
  double delta_;
};

}  // namespace

std::optional<Guarantee> ReadDp(std::string_view name, FieldReader& fields) {
  if (name != "dp") return std::nullopt;
  const double epsilon = fields.Up("epsilon");
  return Guarantee::Dp(epsilon, fields.Has("delta") ? fields.Nearest("delta") : 0);
}

}  // namespace optnoise::internal::accounting

namespace optnoise {

Guarantee Guarantee::Dp(double epsilon, double delta) {
  return internal::accounting::GuaranteeOf<internal::accounting::DpEvent>(epsilon, delta);
}

}  // namespace optnoise
