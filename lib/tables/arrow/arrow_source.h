// An Arrow C stream as the source of a table. DuckDB, Polars, Arrow C++ and ADBC all export one.
//
//   ArrowArrayStream stream = ...;
//   absl::StatusOr<ArrowSource> source = ArrowSource::FromStream(&stream);
//   absl::StatusOr<PartialResult> totals = query.Read(*source);
//
// It reads the columns where they lie, and links no Arrow library. docs/keys.md says which key each
// type gives. The buffers are trusted to be as long as the arrays say.
#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <optional>
#include <utility>

#include "optnoise/lib/tables/arrow/arrow_abi.h"
#include "optnoise/lib/tables/column_source.h"

namespace optnoise {

class ArrowSource final : public ColumnSource {
 public:
  // Takes the stream over, even on an error, and marks the caller's structure as released.
  static absl::StatusOr<ArrowSource> FromStream(ArrowArrayStream* stream);

 private:
  struct State;
  explicit ArrowSource(std::shared_ptr<State> state) : state_(std::move(state)) {}
  absl::StatusOr<std::optional<size_t>> NextPiece(Readers& readers) override;

  std::shared_ptr<State> state_;
};

// One column, for a ColumnSource. The first takes over a stream of its chunks, and the second keeps
// the array until it is done.
absl::StatusOr<std::unique_ptr<ColumnReader>> ReadArrowColumn(ArrowArrayStream* stream,
                                                              ColumnUse use);
absl::StatusOr<std::unique_ptr<ColumnReader>> ReadArrowColumn(
    const ArrowSchema& schema, std::shared_ptr<const ArrowArray> array, ColumnUse use);

}  // namespace optnoise
