#include "optnoise/lib/tables/arrow/arrow_source.h"

#include <string>
#include <string_view>
#include <system_error>

#include "optnoise/lib/support/status.h"
#include "optnoise/lib/tables/arrow/internal/arrow_reader.h"

namespace optnoise {
namespace {

using internal::ArrowChunk;

// An empty structure for a producer to fill, which is released when its last user is gone.
template <class Structure>
std::shared_ptr<Structure> NewOwned() {
  return std::shared_ptr<Structure>(new Structure{}, [](Structure* owned) {
    if (owned->release != nullptr) owned->release(owned);
    delete owned;
  });
}

class OwnedStream {
 public:
  static absl::StatusOr<OwnedStream> Take(ArrowArrayStream* given) {
    if (given == nullptr || given->release == nullptr) {
      return Invalid("the Arrow stream has been read already");
    }
    OwnedStream self;
    *self.stream_ = *given;
    given->release = nullptr;
    OPTNOISE_RETURN_IF_ERROR(Check(self.stream_->get_schema(&*self.stream_, &*self.schema_)));
    return self;
  }

  const ArrowSchema& schema() const { return *schema_; }

  // Null at the end.
  absl::StatusOr<std::shared_ptr<const ArrowArray>> Next() const {
    auto array = NewOwned<ArrowArray>();
    OPTNOISE_RETURN_IF_ERROR(Check(stream_->get_next(&*stream_, &*array)));
    if (array->release == nullptr) return nullptr;
    return array;
  }

 private:
  static absl::Status Check(int code) {
    if (code == 0) return absl::OkStatus();
    return Invalid("the engine that makes the table failed (",
                   std::generic_category().message(code),
                   "). Its message may quote a cell, so it is left out: read the table by itself ",
                   "to see it");
  }

  std::shared_ptr<ArrowArrayStream> stream_ = NewOwned<ArrowArrayStream>();
  std::shared_ptr<ArrowSchema> schema_ = NewOwned<ArrowSchema>();
};

absl::StatusOr<int64_t> FindField(const ArrowSchema& table, std::string_view name) {
  std::optional<int64_t> found;
  for (int64_t field = 0; field < table.n_children; ++field) {
    if (table.children[field]->name == nullptr || table.children[field]->name != name) continue;
    if (found) return Invalid("the table has more than one column named '", name, "'");
    found = field;
  }
  if (!found) return Invalid("the table has no column named '", name, "'");
  return *found;
}

}  // namespace

struct ArrowSource::State {
  OwnedStream stream;
  std::shared_ptr<const ArrowArray> piece = nullptr;
};

absl::StatusOr<ArrowSource> ArrowSource::FromStream(ArrowArrayStream* stream) {
  OPTNOISE_ASSIGN_OR_RETURN(OwnedStream owned, OwnedStream::Take(stream));
  if (std::string_view(owned.schema().format) != "+s") {
    return Invalid("the Arrow stream holds one column, not a table");
  }
  return ArrowSource(std::make_shared<State>(State{std::move(owned)}));
}

absl::StatusOr<std::optional<size_t>> ArrowSource::NextPiece(Readers& readers) {
  const ArrowSchema& table = state_->stream.schema();
  for (size_t column = readers.size(); column < requests().size(); ++column) {
    const ColumnRequest& request = requests()[column];
    OPTNOISE_ASSIGN_OR_RETURN(const int64_t field, FindField(table, request.name));
    const auto child = [state = state_, field]() -> absl::StatusOr<ArrowChunk> {
      const ArrowArray& piece = *state->piece;
      return ArrowChunk{{state->piece, piece.children[field]}, piece.offset, piece.length};
    };
    auto reader = internal::MakeArrowReader(*table.children[field], request.use, child);
    if (!reader.ok()) return Invalid("column '", request.name, "': ", reader.status().message());
    readers.push_back(*std::move(reader));
  }
  OPTNOISE_ASSIGN_OR_RETURN(state_->piece, state_->stream.Next());
  const ArrowArray* piece = state_->piece.get();
  if (piece == nullptr) return std::nullopt;
  if (piece->n_children != table.n_children || piece->length < 0) {
    return Invalid("a batch of the Arrow stream does not fit its schema");
  }
  if (piece->null_count > 0) return Invalid("a table's rows may have null cells, but not be null");
  return piece->length;
}

absl::StatusOr<std::unique_ptr<ColumnReader>> ReadArrowColumn(ArrowArrayStream* stream,
                                                              ColumnUse use) {
  OPTNOISE_ASSIGN_OR_RETURN(const OwnedStream owned, OwnedStream::Take(stream));
  return internal::MakeArrowReader(owned.schema(), use, [owned]() -> absl::StatusOr<ArrowChunk> {
    OPTNOISE_ASSIGN_OR_RETURN(const std::shared_ptr<const ArrowArray> array, owned.Next());
    return array == nullptr ? ArrowChunk() : ArrowChunk{array, 0, array->length};
  });
}

absl::StatusOr<std::unique_ptr<ColumnReader>> ReadArrowColumn(
    const ArrowSchema& schema, std::shared_ptr<const ArrowArray> array, ColumnUse use) {
  return internal::MakeArrowReader(schema, use, internal::OneChunk(std::move(array)));
}

}  // namespace optnoise
