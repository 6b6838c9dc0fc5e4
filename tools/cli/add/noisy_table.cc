#include "optnoise/tools/cli/add/noisy_table.h"

#include <algorithm>
#include <charconv>
#include <deque>
#include <future>
#include <mutex>
#include <thread>

#include "optnoise/lib/support/status.h"
#include "optnoise/lib/tables/csv/csv_writer.h"
#include "optnoise/tools/cli/output/progress.h"

namespace optnoise::cli {
namespace {

// Writing numbers as text is most of the work, so batches go to threads.
constexpr unsigned kMostWriterThreads = 4;
constexpr size_t kLargeBatchBytes = 1 << 20;  // Such a batch is not held beside others.

// Short whole numbers are exact in either type, and skip ExactValue.
template <Releasable T>
bool ReadShortWholeNumbers(const CellBatch& numbers, std::vector<T>& values) {
  CellBatch::Cursor cursor(numbers);
  for (T& value : values) {
    const std::string_view text = cursor.Next();
    const char* const end = text.data() + text.size();
    int64_t whole = 0;
    if (text.size() > std::numeric_limits<T>::digits10 ||
        std::from_chars(text.data(), end, whole).ptr != end) {
      return false;
    }
    value = static_cast<T>(whole);
  }
  return true;
}

absl::Status AppendExact(const CellBatch& numbers, size_t count, std::vector<ExactValue>& values) {
  CellBatch::Cursor cursor(numbers);
  for (size_t i = 0; i < count; ++i) {
    OPTNOISE_ASSIGN_OR_RETURN(values.emplace_back(), ExactValue::FromDecimal(cursor.Next()));
  }
  return absl::OkStatus();
}

template <Releasable T>
std::string RowsAsCsv(const CheckedTable& table, size_t rows, const CellBatch& kept,
                      const T* noisy) {
  std::string text(2 * kept.size_in_bytes() + rows * table.noised * (kMostNumberBytes + 1) +
                       rows * (table.columns.size() - table.noised) * (kMostTextExtraBytes + 1),
                   '\0');
  char* out = text.data();
  CellBatch::Cursor cursor(kept);
  for (size_t row = 0; row < rows; ++row) {
    for (const CheckedTable::Column& column : table.columns) {
      out = column.noised ? WriteNumber(*noisy++, out) : WriteCsvText(cursor.Next(), out);
      *out++ = ',';
    }
    out[-1] = '\n';
  }
  text.resize(out - text.data());
  return text;
}

// Joint noise needs every value at once, and only small tables can have it.
template <Releasable T>
absl::Status WriteAtOnce(CheckedTable& table, const Mechanism<T>& mechanism, Output& output) {
  std::vector<ExactValue> exact;
  for (const size_t rows : table.batch_rows) {
    OPTNOISE_ASSIGN_OR_RETURN(const CellBatch numbers, CellBatch::TakeFrom(table.numbers));
    OPTNOISE_RETURN_IF_ERROR(AppendExact(numbers, rows * table.noised, exact));
  }
  std::vector<T> noisy(exact.size());
  if (!exact.empty()) OPTNOISE_RETURN_IF_ERROR(mechanism.AddNoise(exact, absl::MakeSpan(noisy)));
  const T* next = noisy.data();
  for (const size_t rows : table.batch_rows) {
    OPTNOISE_ASSIGN_OR_RETURN(const CellBatch kept, CellBatch::TakeFrom(table.kept));
    output.Write(RowsAsCsv(table, rows, kept, next));
    next += rows * table.noised;
  }
  return absl::OkStatus();
}

template <Releasable T>
absl::Status WriteInParts(CheckedTable& table, const Mechanism<T>& mechanism, Output& output) {
  ReleaseInParts<T> release(mechanism);
  std::mutex release_in_use;
  const auto noisy_rows = [&](size_t rows, const CellBatch& numbers,
                              const CellBatch& kept) -> absl::StatusOr<std::string> {
    std::vector<T> noisy(rows * table.noised);
    std::vector<ExactValue> exact;
    if (!ReadShortWholeNumbers(numbers, noisy)) {
      exact.reserve(noisy.size());
      OPTNOISE_RETURN_IF_ERROR(AppendExact(numbers, noisy.size(), exact));
    }
    {
      const std::lock_guard lock(release_in_use);
      OPTNOISE_RETURN_IF_ERROR(exact.empty() ? release.AddNoise(absl::MakeSpan(noisy))
                                             : release.AddNoise(exact, absl::MakeSpan(noisy)));
    }
    return RowsAsCsv(table, rows, kept, noisy.data());
  };

  Progress progress("writing", static_cast<double>(table.batch_rows.size()));
  std::deque<std::future<absl::StatusOr<std::string>>> pending;
  const auto write_until = [&](size_t still_pending) -> absl::Status {
    for (; pending.size() > still_pending; pending.pop_front()) {
      OPTNOISE_ASSIGN_OR_RETURN(const std::string text, pending.front().get());
      OPTNOISE_RETURN_IF_ERROR(output.Release());
      output.Write(text);
      if (!output.on_terminal()) progress.Advance(1);
    }
    return absl::OkStatus();
  };
  const size_t threads = std::min(std::thread::hardware_concurrency() + 1, kMostWriterThreads);
  for (const size_t rows : table.batch_rows) {
    OPTNOISE_ASSIGN_OR_RETURN(CellBatch numbers, CellBatch::TakeFrom(table.numbers));
    OPTNOISE_ASSIGN_OR_RETURN(CellBatch kept, CellBatch::TakeFrom(table.kept));
    const bool large = numbers.size_in_bytes() + kept.size_in_bytes() > kLargeBatchBytes;
    pending.push_back(std::async(noisy_rows, rows, std::move(numbers), std::move(kept)));
    OPTNOISE_RETURN_IF_ERROR(write_until(large ? 0 : threads));
  }
  return write_until(0);
}

}  // namespace

template <Releasable T>
absl::Status WriteNoisyTable(CheckedTable& table, const Mechanism<T>& mechanism, Output& output) {
  std::string header;
  for (const CheckedTable::Column& column : table.columns) {
    AppendCsvText(column.name, header);
    header += ',';
  }
  header.back() = '\n';
  output.Write(header);
  OPTNOISE_RETURN_IF_ERROR(table.values <= ReleaseInParts<T>::kMostJointValues
                               ? WriteAtOnce(table, mechanism, output)
                               : WriteInParts(table, mechanism, output));
  return output.Commit();
}

template absl::Status WriteNoisyTable(CheckedTable&, const Mechanism<double>&, Output&);
template absl::Status WriteNoisyTable(CheckedTable&, const Mechanism<int64_t>&, Output&);

}  // namespace optnoise::cli
