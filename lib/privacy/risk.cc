#include "optnoise/lib/privacy/risk.h"

#include <absl/strings/str_format.h>

#include <algorithm>
#include <cmath>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/privacy/accountant.h"
#include "optnoise/lib/support/status.h"

namespace optnoise {
namespace {

using internal::DefaultFloatingPoint;

constexpr double kCertainDetection = 1 - 1e-9;

std::string Percent(double share) { return absl::StrFormat("%.10g%%", 100 * share); }

// Rounded up to two digits of the distance from 0% or 100%, whichever is nearer.
std::string PercentAtMost(double share) {
  const double percent = 100 * share;
  if (percent == 0) return "0%";
  const double unit =
      std::pow(10, std::floor(std::log10(std::min(percent, 100 - percent) + 1e-300)) - 1);
  return absl::StrFormat("%.10g%%", std::min(std::ceil(percent / unit - 1e-7) * unit, 100.0));
}

}  // namespace

std::string DescribeDetections(const std::vector<Detection>& detections, Neighbours neighbours) {
  if (detections.empty()) return "";
  const DefaultFloatingPoint environment;
  const char* secret = neighbours == Neighbours::kReplace
                           ? "tell which of two records is a person's"
                           : "detect that a person is in the data";
  std::string guesses = Percent(detections[0].false_alarm);
  if (detections[0].power > kCertainDetection) {
    return Concat("These releases promise no protection: at ", guesses,
                  " false alarms, an attacker may be able to ", secret, " every time.");
  }
  std::string text = Concat("At ", guesses, " false alarms, no attacker can ", secret,
                            " more than ", PercentAtMost(detections[0].power), " of the time");
  for (size_t i = 1; i < detections.size(); ++i) {
    const auto [false_alarm, power] = detections[i];
    text += Concat("; at ", Percent(false_alarm), ", ",
                   power > kCertainDetection ? "there is no protection"
                                             : Concat("no more than ", PercentAtMost(power)));
    guesses += Concat(i + 1 == detections.size() ? " and " : ", ", Percent(false_alarm));
  }
  return Concat(text, ". A blind guess succeeds ", guesses, " of the time.");
}

absl::StatusOr<std::string> DescribeRisk(const Guarantee& guarantee) {
  constexpr double kTwoDigits = 2e-3;
  OPTNOISE_ASSIGN_OR_RETURN(const Accountant accountant,
                            Accountant::Create({guarantee}, kTwoDigits));
  std::vector<Detection> detections;
  for (const double false_alarm : {0.01, 0.05}) {
    OPTNOISE_ASSIGN_OR_RETURN(const Bounds power, accountant.Power(false_alarm));
    detections.push_back({false_alarm, power.upper});
  }
  return DescribeDetections(detections, accountant.neighbours());
}

}  // namespace optnoise
