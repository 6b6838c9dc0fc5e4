// What a guarantee means for one person, in plain words.
//
//   std::cout << DescribeRisk(mechanism.guarantee()).value() << '\n';
#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <vector>

#include "optnoise/lib/privacy/guarantee.h"

namespace optnoise {

// How often the best attacker, who knows everyone else's data, detects a person when it wrongly
// accuses 1% and 5% of those who are not there. Two sentences on one line, rounded toward more
// risk.
absl::StatusOr<std::string> DescribeRisk(const Guarantee& guarantee);

struct Detection {
  double false_alarm;
  double power;  // An upper bound, as from Accountant::Power.
};
// The same for rates that the caller has worked out, in rising order.
std::string DescribeDetections(const std::vector<Detection>& detections, Neighbours neighbours);

}  // namespace optnoise
