// What PublicationTotals holds, and its bytes.
#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "optnoise/lib/tables/row_rules.h"
#include "optnoise/mechanisms/publication/parts/internal/part.h"

namespace optnoise::internal {

using Parts = std::vector<std::unique_ptr<const Part>>;

struct TotalsOfParts {
  absl::StatusOr<std::string> Encode() const;
  // `fingerprint` and `parts` are those of the publication that reads the bytes.
  static absl::StatusOr<TotalsOfParts> Decode(std::string_view bytes,
                                              const std::string& fingerprint, const Parts& parts);

  std::string fingerprint;
  std::set<std::string> readings;  // A random name for each reading that is in.
  ReadingReport report;
  std::vector<std::unique_ptr<PartTotals>> parts;
};

absl::Status OfAnotherPlan();

}  // namespace optnoise::internal
