// Geng and Viswanath prove that, for one real or whole value under pure epsilon and a loss that
// does not fall as the error grows, the staircase with the best gamma has the least worst-case
// expected loss. That covers a quantile, as it holds for every tail at once. It also covers many
// values of which a person changes one: each value of any mechanism is private alone, so none can
// do better.
#include "optnoise/optimizer/comparison/optimality.h"

namespace optnoise {
namespace {

Optimality NotProven(const std::string& cause) { return {false, "Not proven optimal: " + cause}; }

}  // namespace

Optimality OptimalityOf(const NoisePlan& plan) {
  const Request& request = plan.request;
  const bool integer = plan.type == ValueType::kInteger;
  const Loss::Kind loss = request.loss.kind();
  if (request.delta > 0 || request.mu > 0) {
    return NotProven("the least possible loss is known only for a pure epsilon.");
  }
  if (request.releases > 1 || (request.sensitivity.count() != 1 && request.dimension != 1)) {
    return NotProven("the proof covers one release in which a person changes one value.");
  }
  if (loss == Loss::Kind::kTable || loss == Loss::Kind::kCustom) {
    return NotProven("the best gamma for a loss of your own is searched for, and not certified.");
  }
  if (integer && !request.scales.empty()) {
    return NotProven("the proof does not cover whole numbers with scales.");
  }
  const bool geometric =
      integer && plan.mechanism == Family::kLaplace && request.sensitivity.bound() < 2;
  if (!geometric && plan.mechanism != Family::kStaircase) {
    return NotProven("the proof is for the staircase, which can serve this request.");
  }
  if (!geometric && request.gamma)
    return NotProven("gamma was fixed, and not chosen for the loss.");
  return {true,
          std::string("Proven optimal: no mechanism for ") + (integer ? "whole" : "real") +
              " numbers has less worst-case expected loss at this epsilon (Geng and Viswanath)."};
}

}  // namespace optnoise
