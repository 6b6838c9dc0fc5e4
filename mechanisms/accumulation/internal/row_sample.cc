#include "optnoise/mechanisms/accumulation/internal/row_sample.h"

#include <algorithm>
#include <bit>
#include <tuple>

#include "optnoise/mechanisms/accumulation/internal/row_buffer.h"
#include "optnoise/mechanisms/scaling/internal/bytes.h"

namespace optnoise::internal {
namespace {

// Its priority, which is 0 until it is drawn, and its values.
PersonLog::NewEntry NewSampledRow(size_t values) {
  PersonLog::NewEntry row = {0};
  row.resize(1 + values);
  return row;
}

}  // namespace

RowSample::RowSample(size_t values, int64_t most_rows, std::function<uint64_t(uint32_t)> salt)
    : values_(values),
      most_rows_(most_rows),
      salt_(std::move(salt)),
      log_(NewSampledRow(values), 16,
           [this](uint32_t person, absl::Span<uint64_t> rows) { return Trim(person, rows); }) {}

void RowSample::Add(const KeyedBatch& batch) {
  for (size_t row = 0; row < batch.rows; ++row) {
    uint64_t* word = log_.Append(batch.people[row], batch.cells[row]);
    for (const absl::Span<const double> column : batch.values) {
      *word++ = std::bit_cast<uint64_t>(column[row]);
    }
  }
}

// A row that is dropped now would be dropped at the end too. Of two rows with one priority the
// earlier wins, and sorting keeps it the earlier.
size_t RowSample::Trim(uint32_t person, absl::Span<uint64_t> rows) {
  if (person >= rows_seen_.size()) rows_seen_.resize(person + 1);
  const uint64_t salt = salt_(person);
  const size_t words = log_.words();
  ranked_.clear();
  for (size_t start = 0; start < rows.size(); start += words) {
    uint64_t& priority = rows[start + 1];
    if (priority == 0) priority = Scramble(salt + ++rows_seen_[person] * kGoldenWord) >> 32 | 1;
    ranked_.push_back({uint64_t{PersonLog::CellOf(&rows[start])} << 32 | priority, start});
  }
  std::sort(ranked_.begin(), ranked_.end(), [](const RankedRow& a, const RankedRow& b) {
    return std::tie(a.cell_and_priority, a.start) < std::tie(b.cell_and_priority, b.start);
  });
  unsorted_.assign(rows.begin(), rows.end());
  size_t end = 0;
  int64_t in_cell = 0;
  for (size_t i = 0; i < ranked_.size(); ++i) {
    if (i > 0 && ranked_[i].cell_and_priority >> 32 != ranked_[i - 1].cell_and_priority >> 32) {
      in_cell = 0;
    }
    if (++in_cell > most_rows_) continue;
    for (size_t word = 0; word < words; ++word) rows[end++] = unsorted_[ranked_[i].start + word];
  }
  return end;
}

void RowSample::Drain(absl::FunctionRef<void(const KeyedBatch&)> sink) {
  RowBuffer kept(values_);
  log_.Drain([&](uint32_t person, absl::Span<uint64_t> rows) {
    const size_t size = Trim(person, rows);
    for (size_t start = 0; start < size; start += log_.words()) {
      const uint64_t* row = &rows[start];
      const auto value_at = [row](size_t column) { return std::bit_cast<double>(row[2 + column]); };
      kept.Add(person, PersonLog::CellOf(row), value_at, sink);
    }
  });
  kept.Flush(sink);
}

}  // namespace optnoise::internal
