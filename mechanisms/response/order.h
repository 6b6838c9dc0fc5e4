// The order in which to pass on reports that were made from a table of answers.
//
// A report hides its answer, but its place does not: in a table that was sorted by answer, the
// place is the answer. Rows put in this order say nothing of the order that they had.
#pragma once

#include <absl/status/statusor.h>

#include <cstddef>
#include <vector>

namespace optnoise {

// The numbers below `count`, in one of their orders, each exactly as likely. Keep it secret.
absl::StatusOr<std::vector<size_t>> RandomOrder(size_t count);

}  // namespace optnoise
