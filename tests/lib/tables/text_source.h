// A table of texts in memory, for tests of what reads sources.
#pragma once

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "optnoise/lib/support/status.h"
#include "optnoise/lib/tables/internal/key_index.h"
#include "optnoise/lib/tables/source.h"

namespace optnoise {

using TextRows = std::vector<std::vector<std::string>>;

// Its columns are named "0", "1" and so on.
class TextSource : public TableSource {
 public:
  // With kIntegers, a batch's column that holds other text comes as kTexts.
  enum class Form { kTexts, kDictionary, kIntegers };

  explicit TextSource(TextRows rows, Form form = Form::kTexts, size_t batch_rows = 1000,
                      KeyType type = KeyType::kText)
      : rows_(std::move(rows)), form_(form), batch_rows_(batch_rows), type_(type) {}

  absl::Status Open(const std::vector<ColumnRequest>& columns, BadCells) override {
    requests_ = columns;
    return absl::OkStatus();
  }

  absl::StatusOr<const Batch*> Next() override {
    if (read_ == rows_.size()) return nullptr;
    const size_t start = std::exchange(read_, std::min(rows_.size(), read_ + batch_rows_));
    numbers_.clear();
    for (size_t row = start; row < read_; ++row) numbers_.push_back(static_cast<int64_t>(row));
    batch_ = {read_ - start, {}, numbers_};
    cells_.clear();
    for (const ColumnRequest& request : requests_) batch_.columns.push_back(Column(request, start));
    return &batch_;
  }

  KeyType key_type(size_t) const override { return type_; }
  std::string Place(int64_t row, size_t column) const override {
    return Concat("row ", row, ", column ", requests_[column].name);
  }
  int64_t skipped_rows() const override { return 0; }

 private:
  struct Cells {
    std::vector<std::string_view> texts;
    std::vector<uint32_t> codes;
    std::vector<int64_t> integers;
    std::vector<uint8_t> is_null;
    std::vector<double> numbers;
  };

  BatchColumn Column(const ColumnRequest& request, size_t start) {
    const size_t column = std::stoul(request.name);
    Cells& cells = cells_.emplace_back();
    bool all_integers = true;
    for (size_t row = start; row < read_; ++row) {
      const std::string& text = rows_[row][column];
      cells.texts.push_back(text);
      cells.codes.push_back(row);
      cells.is_null.push_back(text.empty());
      cells.integers.push_back(internal::PlainInteger(text).value_or(424242));
      all_integers &= text.empty() || internal::PlainInteger(text).has_value();
      if (request.use == ColumnUse::kNumber) {
        cells.numbers.push_back(text.empty() ? NAN : std::stod(text));
      }
    }
    if (request.use == ColumnUse::kNumber) return Numbers{cells.numbers};
    if (form_ == Form::kDictionary) {
      cells.texts.clear();
      for (const auto& row : rows_) cells.texts.push_back(row[column]);
      cells.texts.emplace_back("an entry that no row uses \xff");
      return DictionaryKeys{cells.texts, cells.codes, start > 0};
    }
    if (form_ == Form::kTexts || !all_integers) return TextKeys{cells.texts};
    if (std::count(cells.is_null.begin(), cells.is_null.end(), 1) == 0) cells.is_null.clear();
    return IntegerKeys{cells.integers, cells.is_null};
  }

  TextRows rows_;
  Form form_;
  size_t batch_rows_;
  KeyType type_;
  std::vector<ColumnRequest> requests_;
  size_t read_ = 0;
  std::vector<int64_t> numbers_;
  std::deque<Cells> cells_;
  Batch batch_;
};

}  // namespace optnoise
