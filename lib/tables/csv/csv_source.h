// A CSV file as the source of a table.
//
//   absl::StatusOr<CsvSource> source = CsvSource::FromFile("visits.csv");
//
// It streams, in bounded memory, and parses a large file ahead on a thread of its own. The header
// and the format decide how cells are read, and the rows have no say: see docs/tables.md.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <iosfwd>
#include <memory>
#include <string>
#include <vector>

#include "optnoise/lib/tables/csv/read_progress.h"
#include "optnoise/lib/tables/csv/table_format.h"
#include "optnoise/lib/tables/source.h"

namespace optnoise {

class CsvSource final : public TableSource {
 public:
  // "-" is standard input.
  static absl::StatusOr<CsvSource> FromFile(const std::string& path,
                                            const TableFormat& format = {});
  // The stream must outlive the source. `name` stands for it in errors.
  static CsvSource FromStream(std::istream& stream, std::string name,
                              const TableFormat& format = {});
  static CsvSource FromText(std::string text, const TableFormat& format = {});

  CsvSource(CsvSource&&) noexcept;
  CsvSource& operator=(CsvSource&&) noexcept;
  ~CsvSource() override;

  // It is called on the thread that calls Next.
  void OnProgress(ReadProgress callback);

  absl::Status Open(const std::vector<ColumnRequest>& columns, BadCells bad_cells) override;
  absl::StatusOr<const Batch*> Next() override;
  KeyType key_type(size_t /*column*/) const override { return KeyType::kText; }
  std::string Place(int64_t row_number, size_t column) const override;
  int64_t skipped_rows() const override;

 private:
  struct State;
  explicit CsvSource(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace optnoise
