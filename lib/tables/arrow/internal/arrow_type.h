// The Arrow types that a key or a number may have.
#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <cstdint>
#include <optional>

#include "optnoise/lib/tables/arrow/arrow_abi.h"
#include "optnoise/lib/tables/source.h"

namespace optnoise::internal {

enum class ArrowKind {
  kNull,
  kBoolean,  // One bit for each cell if `bytes` is 0.
  kSigned,
  kUnsigned,
  kFloat,
  kDecimal,
  kText,  // Or binary. `bytes` is the size of an offset.
  kTextView,
  kFixedText,
  kUuid,
  kDate,
  kTimeOfDay,
  kTimestamp,
  kDuration,
};

struct ArrowType {
  // Of the schema's own format, which for a dictionary is that of its codes.
  static absl::StatusOr<ArrowType> Parse(const ArrowSchema& schema);

  KeyType key_type() const;
  int64_t least_buffers() const;

  ArrowKind kind = ArrowKind::kNull;
  int bytes = 0;                 // Of one cell.
  int scale = 0;                 // A decimal's digits after the point.
  int64_t ticks_per_second = 0;  // Of a time. 0 if it counts days.
  std::optional<absl::TimeZone> zone = {};
};

}  // namespace optnoise::internal
