#include "optnoise/lib/tables/csv/csv_source.h"

#include <optional>
#include <utility>

#include "optnoise/lib/support/status.h"
#include "optnoise/lib/tables/csv/internal/csv_batch.h"
#include "optnoise/lib/tables/csv/internal/read_ahead.h"
#include "optnoise/lib/tables/internal/total_labels.h"

namespace optnoise {

struct CsvSource::State {
  State(internal::TextWindow input, const TableFormat& table_format)
      : text(std::move(input)), format(table_format) {}

  // The row loop sees only the columns that it asked for, and a total's label may be in another.
  // Under kSkip nothing may depend on where a row stands, since another row can change that.
  absl::Status CheckForTotal(internal::RowBlock& block) {
    if (format.totals_are_rows || bad_cells == BadCells::kSkip) return absl::OkStatus();
    const auto total_line = [&](size_t row) {
      const bool is_total =
          internal::IsTotalLabel(block.Label(row, splitter->header().named_width));
      return is_total ? block.lines[row] : 0;
    };
    int64_t line = 0;
    if (block.rows() > 0) {
      if (!std::exchange(has_rows, true)) line = total_line(0);
      last_total_line = total_line(block.rows() - 1);
    }
    if (line == 0 && block.is_last && block.status.ok()) line = last_total_line;
    if (line == 0) return absl::OkStatus();
    return Invalid(splitter->header().file, ", line ", line, ": ", internal::kTotalLabelCause);
  }

  internal::TextWindow text;  // Until the splitter has it.
  TableFormat format;
  ReadProgress on_progress;
  std::vector<ColumnRequest> columns;
  BadCells bad_cells = BadCells::kStop;
  bool opened = false;
  std::optional<absl::Status> ending = absl::FailedPreconditionError("the source is not open");
  int64_t skipped_rows = 0;
  bool has_rows = false;
  int64_t last_total_line = 0;
  std::optional<internal::RowSplitter> splitter;
  std::optional<internal::ReadAhead<internal::CsvBatch>> batches;  // Last, so that it stops first.
};

CsvSource::CsvSource(std::unique_ptr<State> state) : state_(std::move(state)) {}
CsvSource::CsvSource(CsvSource&&) noexcept = default;
CsvSource& CsvSource::operator=(CsvSource&&) noexcept = default;
CsvSource::~CsvSource() = default;

absl::StatusOr<CsvSource> CsvSource::FromFile(const std::string& path, const TableFormat& format) {
  OPTNOISE_ASSIGN_OR_RETURN(internal::TextWindow text, internal::TextWindow::FromFile(path));
  return CsvSource(std::make_unique<State>(std::move(text), format));
}

CsvSource CsvSource::FromStream(std::istream& stream, std::string name, const TableFormat& format) {
  return CsvSource(
      std::make_unique<State>(internal::TextWindow::FromStream(stream, std::move(name)), format));
}

CsvSource CsvSource::FromText(std::string text, const TableFormat& format) {
  return CsvSource(
      std::make_unique<State>(internal::TextWindow::FromText(std::move(text)), format));
}

void CsvSource::OnProgress(ReadProgress callback) { state_->on_progress = std::move(callback); }

absl::Status CsvSource::Open(const std::vector<ColumnRequest>& columns, BadCells bad_cells) {
  State& state = *state_;
  if (std::exchange(state.opened, true)) {
    return absl::FailedPreconditionError("a CSV source is read once; make another to read again");
  }
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const ColumnRequest& column : columns) names.push_back(column.name);
  OPTNOISE_ASSIGN_OR_RETURN(internal::Header header,
                            FindHeader(state.text, names, state.format, bad_cells));
  state.columns = columns;
  state.bad_cells = bad_cells;
  state.ending.reset();
  // An input of known size never keeps a thread waiting.
  const bool threaded = std::cmp_greater(state.text.size(), 4 * internal::TextWindow::kBlockBytes);
  state.splitter.emplace(std::move(state.text), std::move(header), state.format.multiline,
                         bad_cells);
  state.batches.emplace(
      [&state](internal::CsvBatch& batch) {
        batch.Fill(*state.splitter, state.columns, state.bad_cells);
        return !batch.block().is_last;
      },
      threaded);
  return absl::OkStatus();
}

absl::StatusOr<const Batch*> CsvSource::Next() {
  State& state = *state_;
  while (!state.ending) {
    internal::CsvBatch& next = state.batches->Next();
    internal::RowBlock& block = next.block();
    state.skipped_rows += block.bad_rows;
    absl::Status status = state.CheckForTotal(block);
    if (state.on_progress) {
      status.Update(state.on_progress(block.bytes_read, state.splitter->input_size()));
    }
    if (!status.ok()) {
      state.ending = status;
      break;
    }
    if (block.is_last) state.ending = block.status;
    if (block.rows() > 0) return &next.batch();
  }
  if (!state.ending->ok()) return *state.ending;
  return nullptr;
}

std::string CsvSource::Place(int64_t row_number, size_t column) const {
  return state_->splitter ? state_->splitter->header().Place(row_number, column) : "";
}

int64_t CsvSource::skipped_rows() const { return state_->skipped_rows; }

}  // namespace optnoise
