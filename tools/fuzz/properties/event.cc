#include <cmath>

#include "optnoise/lib/privacy/accountant.h"
#include "optnoise/tools/fuzz/properties/properties.h"

namespace optnoise::fuzz {
namespace {

bool IsChance(const Bounds& bounds) {
  return 0 <= bounds.lower && bounds.lower <= bounds.upper && bounds.upper <= 1;
}

// Upper and lower bounds from different questions must never contradict each other.
absl::Status CheckAccount(const Guarantee& event) {
  constexpr double kTolerance = 0.1;
  constexpr double kDelta = 1e-6;
  constexpr double kFalseAlarm = 0.05;
  const absl::StatusOr<Accountant> total = Accountant::Create({event}, kTolerance);
  if (!total.ok()) {
    OPTNOISE_REQUIRE(IsClearRefusal(total.status()));
    return absl::OkStatus();
  }
  OPTNOISE_ASSIGN_OR_RETURN(const Bounds epsilon, total->Epsilon(kDelta));
  OPTNOISE_REQUIRE(0 <= epsilon.lower && epsilon.lower <= epsilon.upper);
  OPTNOISE_ASSIGN_OR_RETURN(const Bounds power, total->Power(kFalseAlarm));
  OPTNOISE_REQUIRE(IsChance(power) && power.upper >= kFalseAlarm);
  OPTNOISE_REQUIRE(power.lower <= (std::exp(epsilon.upper) * kFalseAlarm + kDelta) * (1 + 1e-12));
  if (std::isfinite(epsilon.upper)) {
    OPTNOISE_ASSIGN_OR_RETURN(const Bounds delta, total->Delta(epsilon.upper));
    OPTNOISE_REQUIRE(IsChance(delta) && delta.lower <= kDelta);
  }
  OPTNOISE_ASSIGN_OR_RETURN(const double renyi, total->Renyi(2));
  OPTNOISE_REQUIRE(renyi >= 0 && total->Kl() >= 0);
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckEvent(std::string_view text, bool deep) {
  const Neighbours neighbours = text.size() % 2 ? Neighbours::kReplace : Neighbours::kAddRemove;
  const absl::StatusOr<Guarantee> event = Guarantee::Parse(text, neighbours);
  if (!event.ok()) {
    OPTNOISE_REQUIRE(IsClearRefusal(event.status()));
    return absl::OkStatus();
  }
  OPTNOISE_ASSIGN_OR_RETURN(const Guarantee again, Guarantee::Parse(event->ToString(), neighbours));
  OPTNOISE_REQUIRE(again == *event);
  return deep ? CheckAccount(*event) : absl::OkStatus();
}

}  // namespace optnoise::fuzz
