#include "optnoise/lib/information/labelled_rows.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <cmath>
#include <utility>
#include <variant>

#include "optnoise/lib/support/internal/text.h"
#include "optnoise/lib/support/interruption.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/lib/tables/column_source.h"
#include "optnoise/lib/tables/csv/csv_writer.h"
#include "optnoise/lib/tables/internal/total_labels.h"
#include "optnoise/lib/tables/internal/totals_sum.h"

namespace optnoise {
namespace {

class LabelledRowReader {
 public:
  LabelledRowReader(TableSource& source, const LabelledColumns& columns)
      : source_(source), columns_(columns), values_(columns.variables.size()) {
    const Labels none(columns.match_case ? Labels::Case::kMatch : Labels::Case::kIgnore);
    table_.labels.resize(values_.size(), none);
  }

  absl::Status Open() {
    std::vector<ColumnRequest> requests;
    for (const LabelledColumns::Variable& variable : columns_.variables) {
      if (variable.empty()) return Invalid("each variable needs at least one column");
      for (const std::string& name : variable) requests.push_back({name, ColumnUse::kKey});
    }
    cells_.resize(requests.size());
    if (columns_.weight) requests.push_back({*columns_.weight, ColumnUse::kNumber});
    return source_.Open(requests, BadCells::kStop);
  }

  absl::Status Read(const Batch& batch, size_t row, LabelledRowVisitor visit) {
    const bool is_first = !std::exchange(has_rows_, true);
    row_number_ = batch.row_numbers[row];
    for (size_t column = 0; column < cells_.size(); ++column) {
      cells_[column] = KeyText(batch.columns[column], row);
      if (!internal::IsUtf8(cells_[column])) {
        return Refusal(column, "the text is not UTF-8; save the table as UTF-8");
      }
    }
    NumberValues();
    double weight = 1;
    if (columns_.weight) {
      weight = std::get<Numbers>(batch.columns.back()).values[row];
      sum_.Add(row_number_, {&weight, 1});
    }
    // Weighted rows are results, any of which may be a total. Its label is new where it first is.
    if (is_first || (columns_.weight && has_new_value_)) OPTNOISE_RETURN_IF_ERROR(CheckLabels());
    absl::Status added = visit(values_, weight);
    if (added.ok()) return added;
    const size_t place = columns_.weight && !(weight >= 0 && weight < HUGE_VAL) ? cells_.size() : 0;
    return Refusal(place, std::string(added.message()));
  }

  absl::StatusOr<LabelledTable> Finish() {
    if (has_rows_) OPTNOISE_RETURN_IF_ERROR(CheckLabels());
    OPTNOISE_RETURN_IF_ERROR(CheckSum());
    for (size_t i = 0; i < values_.size(); ++i) {
      const std::string name = absl::StrJoin(columns_.variables[i], ",");
      if (table_.labels[i].merged_case()) {
        table_.notices.push_back(Concat("Values of '", name,
                                        "' that differ only in letter case or form count as one; "
                                        "pass match_case to keep them apart."));
      }
      if (table_.labels[i].Find("")) {
        table_.notices.push_back(
            Concat("Empty cells of '", name, "' count as a value of their own."));
      }
    }
    return std::move(table_);
  }

 private:
  absl::Status Refusal(size_t column, std::string_view cause) const {
    return Invalid(source_.Place(row_number_, column), ": ", cause);
  }

  // Several cells become one line of CSV, which keeps different combinations apart.
  void NumberValues() {
    has_new_value_ = false;
    const std::string* cell = cells_.data();
    for (size_t i = 0; i < values_.size(); ++i) {
      const size_t count = columns_.variables[i].size();
      joined_.clear();
      for (size_t part = 0; count > 1 && part < count; ++part) {
        if (part > 0) joined_ += ',';
        AppendCsvText(internal::TrimSpaces(cell[part]), joined_);
      }
      const size_t known = table_.labels[i].names().size();
      values_[i] = table_.labels[i].Add(count == 1 ? *cell : joined_);
      has_new_value_ |= table_.labels[i].names().size() > known;
      cell += count;
    }
  }

  absl::Status CheckLabels() const {
    for (size_t column = 0; column < cells_.size() && !columns_.totals_are_rows; ++column) {
      if (internal::IsTotalLabel(cells_[column]))
        return Refusal(column, internal::kTotalLabelCause);
    }
    return absl::OkStatus();
  }

  // Half of a distribution's weight is often in one row. So the last row is taken for a total if it
  // also has a blank, and for data if every value in it was seen before.
  absl::Status CheckSum() {
    const std::optional<int64_t> row = sum_.RowThatAddsUp();
    if (!row || columns_.totals_are_rows) return absl::OkStatus();
    const bool is_last = *row == row_number_;
    const auto is_blank = [](const std::string& cell) { return cell.empty(); };
    if (is_last && std::any_of(cells_.begin(), cells_.end(), is_blank)) {
      return Refusal(cells_.size(),
                     "the row has a blank, and weighs as much as the others, like their total; "
                     "remove it, or pass totals_are_rows if it is a real row");
    }
    if (!is_last || has_new_value_) {
      table_.notices.push_back(internal::AddsUpNotice(source_.Place(*row, cells_.size())));
    }
    return absl::OkStatus();
  }

  TableSource& source_;
  const LabelledColumns& columns_;
  LabelledTable table_;
  internal::TotalsSum sum_;
  bool has_rows_ = false;
  // Of the last row that was read.
  int64_t row_number_ = 0;
  std::vector<std::string> cells_;
  std::vector<int32_t> values_;
  bool has_new_value_ = false;
  std::string joined_;
};

}  // namespace

absl::StatusOr<LabelledTable> ReadLabelledRows(TableSource& source, const LabelledColumns& columns,
                                               LabelledRowVisitor visit) {
  LabelledRowReader reader(source, columns);
  OPTNOISE_RETURN_IF_ERROR(reader.Open());
  while (true) {
    OPTNOISE_RETURN_IF_ERROR(CheckInterruption());
    OPTNOISE_ASSIGN_OR_RETURN(const Batch* const batch, source.Next());
    if (batch == nullptr) return reader.Finish();
    for (size_t row = 0; row < batch->rows; ++row) {
      OPTNOISE_RETURN_IF_ERROR(reader.Read(*batch, row, visit));
    }
  }
}

}  // namespace optnoise
