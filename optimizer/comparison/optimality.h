// Whether a theorem says that no private mechanism has less expected loss than a plan.
#pragma once

#include <string>

#include "optnoise/optimizer/plan.h"

namespace optnoise {

struct Optimality {
  bool proven = false;
  std::string reason;  // One sentence.
};

Optimality OptimalityOf(const NoisePlan& plan);

}  // namespace optnoise
