#include "optnoise/optimizer/least_epsilon.h"

#include <boost/math/tools/toms748_solve.hpp>
#include <cmath>

#include "optnoise/lib/noise/internal/quiet_math.h"
#include "optnoise/lib/privacy/parameters.h"
#include "optnoise/lib/support/interruption.h"
#include "optnoise/lib/support/status.h"

namespace optnoise {

using internal::QuietMath;

absl::StatusOr<NoisePlan> PlanLeastEpsilon(std::string_view family, Request request,
                                           double target_loss, ValueType type) {
  if (!std::isfinite(target_loss)) return Invalid("the target loss must be finite");
  if (request.mu != 0) return Invalid("the least epsilon is sought, so mu must be unset");
  request.epsilon = kMostEpsilon;
  OPTNOISE_ASSIGN_OR_RETURN(NoisePlan least, PlanNoise(family, request, type));
  if (least.expected_loss > target_loss) {
    return Invalid("no epsilon up to ", kMostEpsilon, " meets the target loss: the least loss is ",
                   least.expected_loss);
  }
  // Never 0, so that the search goes on to the edge where the loss of whole numbers is flat.
  const auto excess = [&](double log_epsilon) {
    request.epsilon = std::clamp(std::exp(log_epsilon), kLeastEpsilon, kMostEpsilon);
    absl::StatusOr<NoisePlan> plan = PlanNoise(family, request, type);
    if (!plan.ok()) return 1e3;
    const double ratio = std::log(plan->expected_loss / target_loss);
    const double size = std::isfinite(ratio) && ratio != 0 ? std::abs(ratio) : 1e-12;
    if (plan->expected_loss > target_loss) return size;
    if (plan->epsilon < least.epsilon) least = *std::move(plan);
    return -size;
  };
  const double low = std::log(kLeastEpsilon) - 1e-9;
  const double high = std::log(kMostEpsilon) + 1e-9;
  const double at_low = excess(low);
  if (at_low < 0) return least;
  std::uintmax_t iterations = 200;
  boost::math::tools::toms748_solve(
      excess, low, high, at_low, excess(high), [](double a, double b) { return b - a < 1e-9; },
      iterations, QuietMath());
  OPTNOISE_RETURN_IF_ERROR(CheckInterruption());
  return least;
}

}  // namespace optnoise
