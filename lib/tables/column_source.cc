#include "optnoise/lib/tables/column_source.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>
#include <variant>

#include "optnoise/lib/support/status.h"
#include "optnoise/lib/tables/internal/key_index.h"

namespace optnoise {
namespace {

constexpr size_t kColumnBatchRows = 1 << 15;  // Tunes speed: a batch stays in the cache.

}  // namespace

std::string KeyText(const BatchColumn& column, size_t row) {
  if (const auto* keys = std::get_if<TextKeys>(&column)) return std::string(keys->texts[row]);
  if (const auto* keys = std::get_if<DictionaryKeys>(&column)) {
    return std::string(keys->entries[keys->codes[row]]);
  }
  const auto* keys = std::get_if<IntegerKeys>(&column);
  if (keys == nullptr || (!keys->is_null.empty() && keys->is_null[row] != 0)) return "";
  return Concat(keys->values[row]);
}

absl::StatusOr<std::string> RealKey(double real, int precision) {
  if (std::isnan(real)) return "";
  if (std::abs(real) >= std::ldexp(1.0, precision)) {
    return Invalid("a float key of 2^", precision, " or more may have lost digits: read the ",
                   "column as text, in pandas with dtype=str");
  }
  return real == std::trunc(real) ? Concat(static_cast<int64_t>(real)) : Concat(real);
}

absl::StatusOr<std::unique_ptr<DictionaryEntries>> DictionaryEntries::Create(
    std::unique_ptr<ColumnReader> entries, size_t count, ColumnUse use) {
  if (count > internal::kMostKeys) {
    return Invalid("a dictionary may have at most ", internal::kMostKeys, " entries");
  }
  std::unique_ptr<DictionaryEntries> self(new DictionaryEntries);
  for (size_t read = 0, rows = 0; read < count; read += rows) {
    OPTNOISE_ASSIGN_OR_RETURN(rows, entries->Ready());
    rows = std::min(rows, count - read);
    const size_t earlier_faults = self->faults_.size();
    const BatchColumn column = entries->Read(rows, self->faults_);
    for (size_t i = earlier_faults; i < self->faults_.size(); ++i) self->faults_[i].row += read;
    const auto* texts = std::get_if<TextKeys>(&column);
    if (const auto* numbers = std::get_if<Numbers>(&column)) {
      self->numbers_.insert(self->numbers_.end(), numbers->values.begin(), numbers->values.end());
    } else if (texts != nullptr && rows == count) {
      self->texts_.assign(texts->texts.begin(), texts->texts.end());
    } else {
      for (size_t i = 0; i < rows; ++i) self->copies_.push_back(KeyText(column, i));
    }
  }
  self->texts_.insert(self->texts_.end(), self->copies_.begin(), self->copies_.end());
  if (use == ColumnUse::kKey) {
    self->texts_.emplace_back();
  } else {
    self->numbers_.push_back(std::numeric_limits<double>::quiet_NaN());
  }
  self->key_type_ = entries->key_type();
  self->reader_ = std::move(entries);
  return self;
}

BatchColumn DictionaryEntries::Take(absl::Span<const int64_t> codes,
                                    std::vector<CellFault>& faults) {
  const uint64_t null = texts_.size() + numbers_.size() - 1;
  row_codes_.resize(codes.size());
  bool has_fault = !faults_.empty();
  for (size_t row = 0; row < codes.size(); ++row) {
    row_codes_[row] = static_cast<uint32_t>(std::min<uint64_t>(codes[row], null));
    has_fault |= codes[row] >= static_cast<int64_t>(null);
  }
  for (size_t row = 0; has_fault && row < codes.size(); ++row) {
    const auto fault = std::partition_point(faults_.begin(), faults_.end(), [&](const auto& entry) {
      return entry.row < row_codes_[row];
    });
    if (codes[row] >= static_cast<int64_t>(null)) {
      faults.push_back({row, "its code is not in the column's dictionary"});
    } else if (fault != faults_.end() && fault->row == row_codes_[row]) {
      faults.push_back({row, fault->cause});
    }
  }
  if (numbers_.empty()) return DictionaryKeys{texts_, row_codes_, std::exchange(taken_, true)};
  row_numbers_.resize(codes.size());
  for (size_t row = 0; row < codes.size(); ++row) row_numbers_[row] = numbers_[row_codes_[row]];
  return Numbers{row_numbers_};
}

absl::Status ColumnSource::Open(const std::vector<ColumnRequest>& columns, BadCells bad_cells) {
  if (std::exchange(opened_, true)) return Invalid("a source can be read only once");
  requests_ = columns;
  bad_cells_ = bad_cells;
  holds_text_.resize(columns.size());
  batch_.columns.resize(columns.size());
  rows_left_ = 0;
  return Advance();
}

absl::Status ColumnSource::Advance() {
  while (rows_left_ == 0) {
    OPTNOISE_ASSIGN_OR_RETURN(rows_left_, NextPiece(readers_));
  }
  return absl::OkStatus();
}

absl::StatusOr<const Batch*> ColumnSource::Next() {
  OPTNOISE_RETURN_IF_ERROR(Advance());
  if (!rows_left_) return nullptr;
  batch_.rows = std::min(*rows_left_, kColumnBatchRows);
  for (const std::unique_ptr<ColumnReader>& reader : readers_) {
    OPTNOISE_ASSIGN_OR_RETURN(const size_t ready, reader->Ready());
    batch_.rows = std::min(batch_.rows, ready);
  }
  *rows_left_ -= batch_.rows;
  row_numbers_.resize(batch_.rows);
  std::iota(row_numbers_.begin(), row_numbers_.end(), rows_read_);
  is_bad_.clear();
  for (size_t i = 0; i < readers_.size(); ++i) OPTNOISE_RETURN_IF_ERROR(ReadColumn(i));
  rows_read_ += static_cast<int64_t>(batch_.rows);
  batch_.row_numbers = row_numbers_;
  batch_.is_bad = is_bad_;
  return &batch_;
}

absl::Status ColumnSource::ReadColumn(size_t column) {
  std::vector<CellFault> faults;
  const BatchColumn& cells = batch_.columns[column] = readers_[column]->Read(batch_.rows, faults);
  if (bad_cells_ == BadCells::kSkip) {
    if (!faults.empty()) is_bad_.resize(batch_.rows);
    for (const CellFault& fault : faults) is_bad_[fault.row] = 1;
    return absl::OkStatus();
  }
  const bool is_text = readers_[column]->key_type() == KeyType::kText;
  const bool is_news = requests_[column].use == ColumnUse::kKey && holds_text_[column] != is_text;
  for (size_t row = 0; is_news && faults.empty() && row < batch_.rows; ++row) {
    if (KeyText(cells, row).empty()) continue;
    if (holds_text_[column]) faults.push_back({row, std::string(kMixedKeysCause)});
    holds_text_[column] = is_text;
    break;
  }
  if (faults.empty()) return absl::OkStatus();
  return Invalid(Place(row_numbers_[faults[0].row], column), ": ", faults[0].cause);
}

// pandas makes floats of a column that is blank, whatever it was meant to hold. So floats count as
// a type only once they have held a key, and under kSkip, where no cell may decide, never.
KeyType ColumnSource::key_type(size_t column) const {
  if (column >= readers_.size()) return KeyType::kText;
  const KeyType type = readers_[column]->key_type();
  return type == KeyType::kReal && holds_text_[column].value_or(true) ? KeyType::kText : type;
}

std::string ColumnSource::Place(int64_t row_number, size_t column) const {
  return Concat("column '", requests_[column].name, "', row ", row_number, " (from 0)");
}

}  // namespace optnoise
