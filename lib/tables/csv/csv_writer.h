// Writes CSV with commas and decimal points, whatever the input used.
//
//   CsvWriter csv([](std::string_view text) { std::cout << text; });
//   csv.Text("state").Text("people").EndRow();
//   csv.Text(name).Number(noisy).EndRow();
//   csv.Flush();
#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

namespace optnoise {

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
  // The sink gets whole rows, a block at a time.
  explicit CsvWriter(std::function<void(std::string_view)> sink) : sink_(std::move(sink)) {}

  CsvWriter& Text(std::string_view text);
  CsvWriter& Number(double value) { return AnyNumber(value); }
  CsvWriter& Number(int64_t value) { return AnyNumber(value); }
  CsvWriter& NumberOrEmpty(double value) { return std::isnan(value) ? Text("") : Number(value); }
  void EndRow();
  void Flush();  // After the last row.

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

  std::function<void(std::string_view)> sink_;
  std::string buffer_;
  size_t row_start_ = 0;
  bool in_row_ = false;
};

}  // namespace optnoise
