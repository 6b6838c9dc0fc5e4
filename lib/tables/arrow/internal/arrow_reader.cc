#include "optnoise/lib/tables/arrow/internal/arrow_reader.h"

#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

#include "optnoise/lib/support/status.h"
#include "optnoise/lib/tables/arrow/internal/arrow_type.h"
#include "optnoise/lib/tables/arrow/internal/flat_cells.h"

namespace optnoise::internal {
namespace {

absl::Status MalformedArray() {
  return Invalid("an Arrow array does not fit its schema or its table");
}

class ChunkReader : public ColumnReader {
 public:
  explicit ChunkReader(ChunkSupplier next) : next_(std::move(next)) {}

  absl::StatusOr<size_t> Ready() final {
    while (chunk_.rows == 0) {
      OPTNOISE_ASSIGN_OR_RETURN(ArrowChunk chunk, next_());
      if (chunk.array == nullptr || chunk.rows < 0 || chunk.first < 0 || chunk.array->offset < 0 ||
          chunk.rows > chunk.array->length - chunk.first) {
        return MalformedArray();
      }
      if (chunk.rows > 0) OPTNOISE_RETURN_IF_ERROR(Begin(chunk.array));
      chunk_ = std::move(chunk);
    }
    return chunk_.rows;
  }

  BatchColumn Read(size_t rows, std::vector<CellFault>& faults) final {
    const int64_t first = chunk_.first;
    chunk_.first += static_cast<int64_t>(rows);
    chunk_.rows -= static_cast<int64_t>(rows);
    return ReadRows(*chunk_.array, first, rows, faults);
  }

 private:
  virtual absl::Status Begin(const std::shared_ptr<const ArrowArray>& array) = 0;
  virtual BatchColumn ReadRows(const ArrowArray& array, int64_t first, size_t rows,
                               std::vector<CellFault>& faults) = 0;

  ChunkSupplier next_;
  ArrowChunk chunk_;
};

class FlatReader final : public ChunkReader {
 public:
  FlatReader(const ArrowType& type, ColumnUse use, ChunkSupplier next)
      : ChunkReader(std::move(next)), cells_(type), use_(use) {}

  KeyType key_type() const override { return cells_.type().key_type(); }

 private:
  absl::Status Begin(const std::shared_ptr<const ArrowArray>& array) override {
    return array->n_buffers < cells_.type().least_buffers() ? MalformedArray() : absl::OkStatus();
  }

  BatchColumn ReadRows(const ArrowArray& array, int64_t first, size_t rows,
                       std::vector<CellFault>& faults) override {
    cells_.Seek(array, first, rows);
    return use_ == ColumnUse::kKey ? cells_.Keys(faults) : cells_.Quantities(faults);
  }

  FlatCells cells_;
  ColumnUse use_;
};

// Codes into a dictionary, or the ends of runs, with the values that they stand for.
class EncodedReader final : public ChunkReader {
 public:
  EncodedReader(bool has_runs, const ArrowType& codes, const ArrowType& values, ColumnUse use,
                ChunkSupplier next)
      : ChunkReader(std::move(next)),
        has_runs_(has_runs),
        codes_(codes),
        type_(values),
        use_(use) {}

  KeyType key_type() const override { return type_.key_type(); }

 private:
  // Chunks often share one dictionary. The last is still held, so no other has its addresses.
  bool HasEntries(const ArrowArray& values) const {
    return values_ != nullptr && values.length == values_->length &&
           values.offset == values_->offset && values.n_buffers == values_->n_buffers &&
           std::equal(values.buffers, values.buffers + values.n_buffers - SizesBuffers(),
                      values_->buffers);
  }
  // An exporter makes the last buffer of views anew each time. It only holds the others' sizes.
  int SizesBuffers() const { return type_.kind == ArrowKind::kTextView ? 1 : 0; }

  absl::Status Begin(const std::shared_ptr<const ArrowArray>& array) override {
    if (has_runs_ ? array->n_children != 2 : array->dictionary == nullptr) return MalformedArray();
    const ArrowArray& codes = has_runs_ ? *array->children[0] : *array;
    const ArrowArray& values = has_runs_ ? *array->children[1] : *array->dictionary;
    if (codes.n_buffers < 2 || values.n_buffers < type_.least_buffers()) return MalformedArray();
    if (has_runs_) {
      codes_.Seek(codes, 0, codes.length);
      run_ends_ = codes_.Codes();
    }
    if (HasEntries(values)) return absl::OkStatus();
    values_ = {array, &values};
    OPTNOISE_ASSIGN_OR_RETURN(
        entries_,
        DictionaryEntries::Create(std::make_unique<FlatReader>(type_, use_, OneChunk(values_)),
                                  values.length, use_));
    return absl::OkStatus();
  }

  BatchColumn ReadRows(const ArrowArray& array, int64_t first, size_t rows,
                       std::vector<CellFault>& faults) override {
    if (!has_runs_) {
      codes_.Seek(array, first, rows);
      return entries_->Take(codes_.Codes(), faults);
    }
    int64_t place = array.offset + first;
    const int64_t* end = std::upper_bound(run_ends_.begin(), run_ends_.end(), place);
    runs_.resize(rows);
    for (int64_t& run : runs_) {
      while (end != run_ends_.end() && *end <= place) ++end;
      run = end - run_ends_.begin();
      ++place;
    }
    return entries_->Take(runs_, faults);
  }

  bool has_runs_;
  FlatCells codes_;
  ArrowType type_;
  ColumnUse use_;
  std::shared_ptr<const ArrowArray> values_;
  std::unique_ptr<DictionaryEntries> entries_;
  absl::Span<const int64_t> run_ends_;
  std::vector<int64_t> runs_;
};

}  // namespace

ChunkSupplier OneChunk(std::shared_ptr<const ArrowArray> array) {
  return [left = std::move(array)]() mutable -> absl::StatusOr<ArrowChunk> {
    const int64_t rows = left == nullptr ? 0 : left->length;
    return ArrowChunk{std::exchange(left, nullptr), 0, rows};
  };
}

absl::StatusOr<std::unique_ptr<ColumnReader>> MakeArrowReader(const ArrowSchema& schema,
                                                              ColumnUse use, ChunkSupplier next) {
  const bool has_runs = std::string_view(schema.format) == "+r" && schema.n_children == 2;
  OPTNOISE_ASSIGN_OR_RETURN(const ArrowType type,
                            ArrowType::Parse(has_runs ? *schema.children[0] : schema));
  const ArrowSchema* values = has_runs ? schema.children[1] : schema.dictionary;
  if (values == nullptr) return std::make_unique<FlatReader>(type, use, std::move(next));
  if (type.key_type() != KeyType::kInteger) return MalformedArray();
  if (values->dictionary != nullptr) return Invalid("a column may be encoded once, not twice");
  OPTNOISE_ASSIGN_OR_RETURN(const ArrowType values_type, ArrowType::Parse(*values));
  return std::make_unique<EncodedReader>(has_runs, type, values_type, use, std::move(next));
}

}  // namespace optnoise::internal
