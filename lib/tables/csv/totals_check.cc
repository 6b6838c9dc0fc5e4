#include "optnoise/lib/tables/csv/totals_check.h"

#include <algorithm>
#include <utility>

#include "optnoise/lib/support/status.h"
#include "optnoise/lib/tables/internal/total_labels.h"
#include "optnoise/lib/tables/internal/totals_sum.h"

namespace optnoise {

TotalsCheck::TotalsCheck(Rows rows, const TableReader& table, const std::vector<size_t>& listed)
    : rows_(rows), table_(table), sum_(std::make_unique<internal::TotalsSum>()) {
  for (size_t column = 0; column < table.columns().size(); ++column) {
    if (std::find(listed.begin(), listed.end(), column) == listed.end()) {
      label_columns_.push_back(column);
    }
    if (table.position(column) == 0) first_column_ = column;
  }
  last_labels_.resize(label_columns_.size() + 1);
}

TotalsCheck::~TotalsCheck() = default;

absl::Status TotalsCheck::See(absl::Span<const double> values) {
  if (table_.format().totals_are_rows) return absl::OkStatus();
  if (!values.empty()) sum_->Add(table_.line(), values);
  const bool is_first = std::exchange(last_line_, table_.line()) == 0;
  const bool label_is_read = first_column_ && !table_.Text(*first_column_).empty();
  last_labels_.back().clear();
  for (size_t i = 0; i < label_columns_.size() + (label_is_read ? 0 : 1); ++i) {
    const std::string_view label =
        i < label_columns_.size() ? table_.Text(label_columns_[i]) : table_.Label();
    if (rows_ == Rows::kRaw && !is_first) {
      last_labels_[i] = label;
    } else if (internal::IsTotalLabel(label)) {
      return Refusal(last_line_);
    }
  }
  return absl::OkStatus();
}

absl::Status TotalsCheck::Finish() const {
  const bool labelled =
      std::any_of(last_labels_.begin(), last_labels_.end(), internal::IsTotalLabel);
  return labelled ? Refusal(last_line_) : absl::OkStatus();
}

absl::Status TotalsCheck::Refusal(int64_t line) const {
  return Invalid(table_.name(), ", line ", line, ": ", internal::kTotalLabelCause);
}

std::optional<int64_t> TotalsCheck::LineThatAddsUp() const { return sum_->RowThatAddsUp(); }

std::optional<std::string> TotalsCheck::Notice() const {
  const std::optional<int64_t> line = LineThatAddsUp();
  if (!line) return std::nullopt;
  return internal::AddsUpNotice(Concat(table_.name(), ", line ", *line));
}

}  // namespace optnoise
