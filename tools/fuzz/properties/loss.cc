#include <cmath>

#include "optnoise/optimizer/plan.h"
#include "optnoise/tools/fuzz/properties/properties.h"

namespace optnoise::fuzz {
namespace {

// Whatever the loss, the plan keeps to the request, and is no worse than Laplace noise.
absl::Status CheckPlan(const Loss& loss, uint32_t choice) {
  constexpr double kEpsilons[] = {0.01, 1, 4, 20};
  const Request request = {.epsilon = kEpsilons[choice % 4],
                           .delta = choice & 4 ? 1e-6 : 0,
                           .sensitivity = Sensitivity::OneValue(choice & 8 ? 1000 : 1),
                           .loss = loss};
  const ValueType type = choice & 16 ? ValueType::kInteger : ValueType::kReal;
  const absl::StatusOr<NoisePlan> best = PlanNoise(Family::kBest, request, type);
  if (!best.ok()) {
    OPTNOISE_REQUIRE(IsClearRefusal(best.status()));
    return absl::OkStatus();
  }
  OPTNOISE_REQUIRE(best->epsilon <= request.epsilon && best->delta <= request.delta);
  OPTNOISE_REQUIRE(best->guarantee.Check().ok());
  OPTNOISE_REQUIRE(best->expected_loss >= 0);
  OPTNOISE_REQUIRE(std::isfinite(best->error().Variance()));
  if (const absl::StatusOr<NoisePlan> laplace = PlanNoise(Family::kLaplace, request, type);
      laplace.ok()) {
    OPTNOISE_REQUIRE(best->expected_loss <= laplace->expected_loss * (1 + 1e-6));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckLoss(std::string_view text, bool deep) {
  const absl::StatusOr<Loss> loss = Loss::Parse(text);
  if (!loss.ok()) {
    OPTNOISE_REQUIRE(IsClearRefusal(loss.status()));
    return absl::OkStatus();
  }
  OPTNOISE_ASSIGN_OR_RETURN(const Loss again, Loss::Parse(loss->ToString()));
  OPTNOISE_REQUIRE(again.kind() == loss->kind() && again.parameter() == loss->parameter());
  if (loss->kind() != Loss::Kind::kQuantile) {
    OPTNOISE_REQUIRE(0 <= loss->At(0.5) && loss->At(0.5) <= loss->At(3));
  }
  return deep ? CheckPlan(*loss, StableHash(text) >> 16) : absl::OkStatus();
}

}  // namespace optnoise::fuzz
