#include "optnoise/mechanisms/queries/query_spec.h"

#include "optnoise/lib/support/status.h"

namespace optnoise {

absl::StatusOr<PersonKeys> ParsePersonKeys(std::string_view name) {
  if (name == "checked") return PersonKeys::kChecked;
  if (name == "exact") return PersonKeys::kExact;
  if (name == "merged") return PersonKeys::kMerged;
  return Invalid("person keys must be checked, exact or merged, not '", name, "'");
}

}  // namespace optnoise
