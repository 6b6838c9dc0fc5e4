#include "optnoise/mechanisms/publication/parts/internal/person_rows.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "optnoise/lib/support/interruption.h"
#include "optnoise/lib/support/status.h"

namespace optnoise::internal {

void PersonRows::Person::ByFinestCell(std::vector<CellAmount>& cells) const {
  cells.clear();
  for (size_t row = 0; row < rows; ++row)
    cells.push_back({static_cast<uint32_t>(row), Amount(row)});
  const auto precedes = [this](const CellAmount& a, const CellAmount& b) {
    const uint64_t* first = words + a.cell * all.width_;
    const uint64_t* second = words + b.cell * all.width_;
    return std::lexicographical_compare(first, first + all.code_words_, second,
                                        second + all.code_words_);
  };
  std::sort(cells.begin(), cells.end(), precedes);
  size_t last = 0;
  for (size_t i = 1; i < cells.size(); ++i) {
    if (precedes(cells[last], cells[i])) {
      cells[++last] = cells[i];
    } else {
      cells[last].amount += cells[i].amount;
    }
  }
  cells.resize(std::min(last + 1, kMostCellsOfPerson));
}

PersonRows::PersonRows(const LinearStatistic& statistic)
    : statistic_(statistic), fields_(statistic.workload.sizes.size()) {
  ColumnSet used = 0;
  for (const Workload::Table& table : statistic.workload.tables) used |= table.columns;
  int shift = 0;
  for (const size_t column : ColumnsOf(used)) {
    const auto bits = static_cast<int>(std::bit_width(statistic.workload.sizes[column] - 1));
    if (shift + bits > 64) {
      ++code_words_;
      shift = 0;
    }
    fields_[column] = {code_words_ - 1, shift, (uint32_t{1} << bits) - 1};
    shift += bits;
  }
  width_ = code_words_ + (statistic.input ? 1 : 0);
}

void PersonRows::Add(const KeyedBatch& batch) {
  people_.insert(people_.end(), batch.people.begin(), batch.people.end());
  const size_t start = words_.size();
  words_.resize(start + batch.rows * width_);
  uint64_t* words = words_.data() + start;
  for (size_t column = 0; column < fields_.size(); ++column) {
    const Field field = fields_[column];
    if (field.mask == 0) continue;
    for (size_t row = 0; row < batch.rows; ++row) {
      words[row * width_ + field.word] |= uint64_t{batch.codes[column][row]} << field.shift;
    }
  }
  if (!statistic_.input) return;
  // So that a person's total, times any multiplier, stays under kMostAmount.
  constexpr double kMostOfRow = kMostAmount * 0x1p-46;
  for (size_t row = 0; row < batch.rows; ++row) {
    const double amount = statistic_.Summand(batch.values[*statistic_.input][row]);
    words[row * width_ + code_words_] =
        std::bit_cast<uint64_t>(std::clamp(amount, -kMostOfRow, kMostOfRow));
  }
}

// The factor depends on this person's rows alone. Privacy does not rest on its rounding, since the
// parts bound each person's amounts afterwards.
void PersonRows::ScaleToMostRows(uint64_t* words, size_t rows) const {
  const std::optional<int64_t> most = statistic_.most_rows;
  if (!statistic_.input || !most || std::cmp_less_equal(rows, *most)) return;
  const double factor = static_cast<double>(*most) / static_cast<double>(rows);
  for (size_t row = 0; row < rows; ++row) {
    const size_t at = row * width_ + code_words_;
    words[at] = std::bit_cast<uint64_t>(std::bit_cast<double>(words[at]) * factor);
  }
}

absl::Status PersonRows::TakePeople(absl::FunctionRef<void(const Person&)> visit) {
  if (people_.empty()) {
    for (size_t at = 0; at < words_.size(); at += width_) visit({*this, &words_[at], 1});
    words_.clear();
    return absl::OkStatus();
  }
  std::vector<size_t> ends(*std::max_element(people_.begin(), people_.end()) + size_t{1});
  for (const uint32_t person : people_) ends[person] += width_;
  std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), size_t{0});
  std::vector<uint64_t> sorted(words_.size());
  for (size_t row = 0; row < people_.size(); ++row) {
    size_t& end = ends[people_[row]];
    for (size_t word = 0; word < width_; ++word) sorted[end++] = words_[row * width_ + word];
  }
  people_ = std::vector<uint32_t>();
  words_ = std::vector<uint64_t>();
  size_t start = 0;
  for (const size_t end : ends) {
    if (const size_t rows = (end - start) / width_; rows > 0) {
      ScaleToMostRows(&sorted[start], rows);
      visit({*this, &sorted[start], rows});
    }
    if ((start ^ end) >> 16 != 0) OPTNOISE_RETURN_IF_ERROR(CheckInterruption());
    start = end;
  }
  return absl::OkStatus();
}

}  // namespace optnoise::internal
