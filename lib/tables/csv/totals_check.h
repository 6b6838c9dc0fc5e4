// Looks for a row of totals among a reader's rows, since it would count every person twice.
//
//   TotalsCheck totals(TotalsCheck::Rows::kResults, table);
//   while (table.Next()) OPTNOISE_RETURN_IF_ERROR(totals.See(values));
//   OPTNOISE_RETURN_IF_ERROR(table.status());
//   OPTNOISE_RETURN_IF_ERROR(totals.Finish());
//
// A row with a usual label for a total is refused, unless the format has totals_are_rows. A row
// that merely adds up like a total gets a notice.
#pragma once

#include <absl/status/status.h>
#include <absl/types/span.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "optnoise/lib/tables/csv/table_reader.h"

namespace optnoise {
namespace internal {
class TotalsSum;
}  // namespace internal

class TotalsCheck {
 public:
  enum class Rows {
    kResults,  // One for each group. Every row is looked at.
    kRaw,      // All can be a real value there, so only the first and the last are looked at.
  };

  // A label may be the row's first cell, or be in a column that is read. The `listed` columns are
  // checked against a public list anyway, which says that their values are real.
  TotalsCheck(Rows rows, const TableReader& table, const std::vector<size_t>& listed = {});
  ~TotalsCheck();

  // Takes the reader's current row, with its quantities if it has any.
  absl::Status See(absl::Span<const double> values = {});
  absl::Status Finish() const;

  // For the holder alone.
  std::optional<int64_t> LineThatAddsUp() const;
  std::optional<std::string> Notice() const;

 private:
  absl::Status Refusal(int64_t line) const;

  Rows rows_;
  const TableReader& table_;
  std::vector<size_t> label_columns_;
  std::optional<size_t> first_column_;    // The file's first, if it is read.
  std::vector<std::string> last_labels_;  // Of raw rows.
  int64_t last_line_ = 0;
  std::unique_ptr<internal::TotalsSum> sum_;
};

}  // namespace optnoise
