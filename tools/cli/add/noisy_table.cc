#include "optnoise/tools/cli/add/noisy_table.h"

#include <algorithm>

#include "optnoise/lib/support/status.h"
#include "optnoise/tools/cli/output/progress.h"
#include "optnoise/tools/cli/tables/csv_writer.h"

namespace optnoise::cli {
namespace {

constexpr int64_t kValuesInCache = 2048;

// The table's noisy values, a part at a time.
template <Releasable T>
class NoisyParts {
 public:
  NoisyParts(CheckedTable& table, const Mechanism<T>& mechanism)
      : numbers_(table.numbers),
        release_(mechanism),
        left_(table.values),
        part_size_(left_ <= ReleaseInParts<T>::kMostJointValues ? left_ : kValuesInCache) {}

  absl::Status Next(std::vector<T>& noisy) {
    exact_.resize(std::min(left_, part_size_));
    noisy.resize(exact_.size());
    left_ -= static_cast<int64_t>(exact_.size());
    for (ExactValue& value : exact_) {
      absl::StatusOr<ExactValue> parsed = ExactValue::FromDecimal(numbers_.Pop());
      if (!parsed.ok()) return numbers_.status().ok() ? parsed.status() : numbers_.status();
      value = *std::move(parsed);
    }
    return exact_.empty() ? absl::OkStatus() : release_.AddNoise(exact_, absl::MakeSpan(noisy));
  }

 private:
  CellQueue& numbers_;
  ReleaseInParts<T> release_;
  int64_t left_;
  int64_t part_size_;
  std::vector<ExactValue> exact_;
};

}  // namespace

template <Releasable T>
absl::Status WriteNoisyTable(CheckedTable& table, const Mechanism<T>& mechanism, Output& output) {
  NoisyParts<T> parts(table, mechanism);
  std::vector<T> noisy;
  OPTNOISE_RETURN_IF_ERROR(parts.Next(noisy));  // If entropy is missing, nothing is charged.
  OPTNOISE_RETURN_IF_ERROR(output.Release());

  CsvWriter csv(output);
  for (const CheckedTable::Column& column : table.columns) csv.Text(column.name);
  csv.EndRow();
  Progress progress("writing", static_cast<double>(table.values));
  size_t used = 0;
  for (int64_t row = 0; row < table.rows; ++row) {
    for (const CheckedTable::Column& column : table.columns) {
      if (!column.noised) {
        csv.Text(table.kept.Pop());
        continue;
      }
      if (used == noisy.size()) {
        if (!output.on_terminal()) progress.Advance(static_cast<double>(used));
        OPTNOISE_RETURN_IF_ERROR(output.status());
        OPTNOISE_RETURN_IF_ERROR(parts.Next(noisy));
        used = 0;
      }
      csv.Number(noisy[used++]);
    }
    if (!table.kept.status().ok()) return table.kept.status();
    csv.EndRow();
  }
  return csv.Commit();
}

template absl::Status WriteNoisyTable(CheckedTable&, const Mechanism<double>&, Output&);
template absl::Status WriteNoisyTable(CheckedTable&, const Mechanism<int64_t>&, Output&);

}  // namespace optnoise::cli
