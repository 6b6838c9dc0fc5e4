#include "optnoise/tools/cli/tables/table_input.h"

#include <cstdint>
#include <memory>
#include <utility>

#include "optnoise/lib/support/status.h"
#include "optnoise/tools/cli/output/progress.h"

namespace optnoise::cli {
namespace {

ReadProgress ReadingBar() {
  return [bar = std::shared_ptr<Progress>(), shown = int64_t{0}](int64_t bytes_read,
                                                                 int64_t size) mutable {
    if (!bar) bar = std::make_shared<Progress>("reading", static_cast<double>(size));
    bar->Advance(static_cast<double>(bytes_read - std::exchange(shown, bytes_read)));
    if (bytes_read == size) bar->Clear();
    return absl::OkStatus();
  };
}

}  // namespace

absl::StatusOr<TableReader> OpenTable(const std::string& path,
                                      const std::vector<std::string>& columns,
                                      const TableFormat& format) {
  OPTNOISE_ASSIGN_OR_RETURN(TableReader table, TableReader::FromFile(path, columns, format));
  table.OnProgress(ReadingBar());
  return table;
}

absl::StatusOr<CsvSource> OpenTableSource(const std::string& path, const TableFormat& format) {
  OPTNOISE_ASSIGN_OR_RETURN(CsvSource source, CsvSource::FromFile(path, format));
  source.OnProgress(ReadingBar());
  return source;
}

}  // namespace optnoise::cli
