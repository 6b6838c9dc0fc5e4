// Reads one Arrow column of any layout, chunk after chunk.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <functional>
#include <memory>

#include "optnoise/lib/tables/arrow/arrow_abi.h"
#include "optnoise/lib/tables/column_source.h"

namespace optnoise::internal {

struct ArrowChunk {
  std::shared_ptr<const ArrowArray> array = nullptr;  // Null if there is no more.
  int64_t first = 0;                                  // Beyond the array's own offset.
  int64_t rows = 0;
};

// Called each time that the last chunk is used up.
using ChunkSupplier = std::function<absl::StatusOr<ArrowChunk>()>;

ChunkSupplier OneChunk(std::shared_ptr<const ArrowArray> array);

// The schema need not outlive the call.
absl::StatusOr<std::unique_ptr<ColumnReader>> MakeArrowReader(const ArrowSchema& schema,
                                                              ColumnUse use, ChunkSupplier next);

}  // namespace optnoise::internal
