// Splits a stream of delimited text into rows and cells, in bounded memory.
#pragma once

#include <absl/status/statusor.h>
#include <absl/types/span.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "optnoise/tools/cli/files/file.h"
#include "optnoise/tools/cli/output/progress.h"

namespace optnoise::cli {

inline constexpr size_t kMostCellBytes = 1 << 20;
inline constexpr size_t kMostRowBytes = 4 << 20;
inline constexpr size_t kMostColumns = 100'000;

class RowSplitter {
 public:
  enum class Result { kRow, kEnd, kMalformed, kFailed };

  explicit RowSplitter(File file);
  explicit RowSplitter(std::string_view text);

  // Drops a byte order mark, and refuses files that are not text.
  absl::Status Start();
  // Splits the current row, which stays current until Advance. Spaces outside quotes are dropped.
  // After kMalformed, Advance moves on by one line.
  Result Split(char separator);
  void Advance() {
    start_ = next_start_;
    line_ = next_line_;
  }

  absl::Span<const std::string_view> cells() const { return cells_; }  // Until the next Split.
  bool has_quoted_empty_cell() const { return has_quoted_empty_cell_; }
  int64_t line() const { return line_; }
  const std::string& name() const { return file_.name(); }
  const absl::Status& error() const { return error_; }  // After kMalformed or kFailed.

 private:
  enum class Scan { kRow, kNeedsMore, kMalformed };
  Scan ScanRow(char separator);
  Scan ScanQuoted(const char*& at);
  Scan Malformed(std::string_view cause);
  absl::Status Refill();

  File file_;
  std::unique_ptr<Progress> progress_;
  std::vector<char> buffer_;  // A line feed stands at `end_`, so that scans need no bounds check.
  size_t start_ = 0;
  size_t end_ = 0;
  bool exhausted_ = false;
  int64_t line_ = 1;
  size_t next_start_ = 0;
  int64_t next_line_ = 1;
  std::vector<std::string_view> cells_;
  bool has_quoted_empty_cell_ = false;
  std::vector<char> unescaped_;
  absl::Status error_;
};

}  // namespace optnoise::cli
