// A table as batches of typed columns: all that the row loop knows of a file or a data frame.
//
//   absl::Status opened = source.Open({{"pay", ColumnUse::kNumber}}, BadCells::kStop);
//   absl::StatusOr<const Batch*> batch = source.Next();  // Null at the end.
//
// A source reads each cell by itself. No row changes how another is read, and no error quotes a
// cell.
#pragma once

#include <absl/status/statusor.h>
#include <absl/types/span.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace optnoise {

// What a cell that cannot be read does to a run.
enum class BadCells {
  kStop,  // The table is refused, with the place and the cause.
  kSkip,  // Its row is left out and counted in a notice. No cell's content fails a run.
};

enum class ColumnUse {
  kKey,     // A name: of a person, of a group, or to be compared by a filter.
  kNumber,  // A quantity.
};

struct ColumnRequest {
  std::string name;
  ColumnUse use = ColumnUse::kKey;
};

// What a column's declared type says of its keys. Every column of a CSV file is kText.
enum class KeyType { kText, kInteger, kReal, kBoolean, kDate, kTime, kZonedTime };

// One text for each row, not yet checked to be UTF-8. A null is the empty text.
struct TextKeys {
  absl::Span<const std::string_view> texts;
};

// Row i has the key entries[codes[i]]. Entries that no row uses have no effect.
struct DictionaryKeys {
  absl::Span<const std::string_view> entries;
  absl::Span<const uint32_t> codes;
  // They begin with those of the last batch, so what was looked up for those still holds.
  bool same_entries = false;
};

// The keys that these numbers have in decimal.
struct IntegerKeys {
  absl::Span<const int64_t> values;
  absl::Span<const uint8_t> is_null;  // Empty if none is.
};

// NaN is no value.
struct Numbers {
  absl::Span<const double> values;
};

using BatchColumn = std::variant<TextKeys, DictionaryKeys, IntegerKeys, Numbers>;

struct Batch {
  size_t rows = 0;
  std::vector<BatchColumn> columns;  // One for each request, in their order.
  // What Place calls each row, such as its line.
  absl::Span<const int64_t> row_numbers;
  // Under BadCells::kSkip a source may mark a row here, in place of leaving it out. Empty if none.
  absl::Span<const uint8_t> is_bad = {};
};

class TableSource {
 public:
  virtual ~TableSource() = default;

  // Called once, before Next. A column may be asked for twice.
  virtual absl::Status Open(const std::vector<ColumnRequest>& columns, BadCells bad_cells) = 0;
  // Null at the end. A batch lasts until the next call.
  virtual absl::StatusOr<const Batch*> Next() = 0;

  // `column` is an index into the requests. The type is that of the last batch.
  virtual KeyType key_type(size_t column) const = 0;
  // For errors: "visits.csv, line 7, column 'pay'".
  virtual std::string Place(int64_t row_number, size_t column) const = 0;
  // Rows that the source itself left out under BadCells::kSkip.
  virtual int64_t skipped_rows() const = 0;
  // False for a shuffled part of a table, whose first and last rows are like any others.
  virtual bool has_order() const { return true; }
};

}  // namespace optnoise
