// Writes CSV with commas and decimal points, whatever the input used.
//
//   CsvWriter csv(output);
//   csv.Text("state").Text("people").EndRow();
//   csv.Text(name).Number(noisy).EndRow();
//   return csv.Commit();
#pragma once

#include <absl/status/status.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "optnoise/tools/cli/output/output.h"

namespace optnoise::cli {

// Quotes the text if it needs it. Text that a spreadsheet would run as a formula gets an
// apostrophe in front; a signed number does not.
void AppendCsvText(std::string_view text, std::string& out);
// The same, into room for twice the text and kMostTextExtraBytes. Returns the end.
inline constexpr size_t kMostTextExtraBytes = 3;
char* WriteCsvText(std::string_view text, char* out);

// Writes the shortest text that reads back as the value, which depends on nothing else, and returns
// its end. `out` needs room for kMostNumberBytes.
inline constexpr size_t kMostNumberBytes = 32;
char* WriteNumber(double value, char* out);
char* WriteNumber(int64_t value, char* out);

class CsvWriter {
 public:
  explicit CsvWriter(Output& output) : output_(output) {}

  CsvWriter& Text(std::string_view text);
  CsvWriter& QuotedEmpty();  // "", for an empty cell that is itself a value.
  CsvWriter& Number(double value) { return AnyNumber(value); }
  CsvWriter& Number(int64_t value) { return AnyNumber(value); }
  void EndRow();
  absl::Status Commit();  // Of the output.

 private:
  template <class T>
  CsvWriter& AnyNumber(T value) {
    char digits[kMostNumberBytes];
    StartCell();
    buffer_.append(digits, WriteNumber(value, digits) - digits);
    return *this;
  }
  void StartCell() {
    if (in_row_) buffer_ += ',';
    in_row_ = true;
  }

  Output& output_;
  std::string buffer_;
  size_t row_start_ = 0;
  bool in_row_ = false;
};

}  // namespace optnoise::cli
