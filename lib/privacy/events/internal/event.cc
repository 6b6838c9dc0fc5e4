#include "optnoise/lib/privacy/events/internal/event.h"

#include <cmath>

#include "optnoise/lib/support/status.h"

namespace optnoise::internal::accounting {

absl::Status CheckWithin(std::string_view name, double value, double least, double most) {
  if (value >= least && value <= most) return absl::OkStatus();
  return Invalid(name, " must be from ", least, " to ", most, ", not ", value);
}

absl::Status CheckWhole(std::string_view name, double value, double least, double most) {
  OPTNOISE_RETURN_IF_ERROR(CheckWithin(name, value, least, most));
  if (value == std::floor(value)) return absl::OkStatus();
  return Invalid(name, " must be a whole number, not ", value);
}

absl::Status CheckStrength(std::string_view name, double value) {
  return CheckWithin(name, value, 0, Guarantee::kMostStrength);
}

}  // namespace optnoise::internal::accounting
