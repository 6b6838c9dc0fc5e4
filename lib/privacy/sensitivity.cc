#include "optnoise/lib/privacy/sensitivity.h"

#include <cmath>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/support/status.h"

namespace optnoise {

using internal::kInfinity;

absl::Status Sensitivity::Check() const {
  if (kind_ == Kind::kUnset) {
    return Invalid("sensitivity is not set: say how far one person can move the values");
  }
  // One place of slack, because parsing rounds the limit itself up.
  if (!(bound_ >= kLeastBound && bound_ <= std::nextafter(kMostBound, kInfinity))) {
    return Invalid("sensitivity must be from ", kLeastBound, " to ", kMostBound, ", not ", bound_);
  }
  if (kind_ == Kind::kValues && count_ < 1) {
    return Invalid("the sensitivity's values per person must be at least 1, not ", count_);
  }
  return absl::OkStatus();
}

}  // namespace optnoise
