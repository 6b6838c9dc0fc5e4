#include "optnoise/lib/tables/csv/csv_writer.h"

#define FMT_HEADER_ONLY 1
#include <fmt/compile.h>

#include <array>

#include "optnoise/lib/tables/csv/internal/number_cell.h"

namespace optnoise {
namespace {

constexpr size_t kWriteBlockBytes = 1 << 18;

// Semicolons and tabs are quoted too: a spreadsheet that splits there would start a new cell.
constexpr auto kNeedsQuotes = [] {
  std::array<bool, 256> table{};
  for (const unsigned char byte : {',', ';', '\t', '"', '\r', '\n'}) table[byte] = true;
  return table;
}();

bool RunsAsFormula(std::string_view text) {
  if (text[0] > '@' || (text[0] >= '0' && text[0] <= '9')) return false;
  if (text[0] == '\t' || text[0] == '\r') return true;
  const size_t start = text.find_first_not_of(" \t\r\n");
  if (start == std::string_view::npos) return false;
  if (text[start] == '=' || text[start] == '@') return true;
  if ((text[start] != '-' && text[start] != '+') || text.size() == 1) return false;
  std::string scratch;
  const NumberKind kind = internal::ReadNumberCell(text, DecimalMark::kEither, scratch).kind;
  return kind != NumberKind::kNumber && kind != NumberKind::kAmbiguous;
}

}  // namespace

char* WriteCsvText(std::string_view text, char* out) {
  if (text.empty()) return out;
  bool quoted = text.front() == ' ' || text.back() == ' ';
  for (const unsigned char byte : text) quoted |= kNeedsQuotes[byte];
  if (quoted) *out++ = '"';
  if (RunsAsFormula(text)) *out++ = '\'';
  if (!quoted) return out + text.copy(out, text.size());
  for (const char byte : text) {
    if (byte == '"') *out++ = '"';
    *out++ = byte;
  }
  *out++ = '"';
  return out;
}

void AppendCsvText(std::string_view text, std::string& out) {
  const size_t start = out.size();
  out.resize(start + 2 * text.size() + kMostTextExtraBytes);
  out.resize(WriteCsvText(text, &out[start]) - out.data());
}

char* WriteNumber(double value, char* out) { return fmt::format_to(out, FMT_COMPILE("{}"), value); }
char* WriteNumber(int64_t value, char* out) {
  return fmt::format_to(out, FMT_COMPILE("{}"), value);
}

CsvWriter& CsvWriter::Text(std::string_view text) {
  StartCell();
  AppendCsvText(text, buffer_);
  return *this;
}

void CsvWriter::EndRow() {
  if (buffer_.size() == row_start_) buffer_ += "\"\"";  // Readers skip an empty line.
  buffer_ += '\n';
  in_row_ = false;
  if (buffer_.size() >= kWriteBlockBytes) Flush();
  row_start_ = buffer_.size();
}

void CsvWriter::Flush() {
  sink_(buffer_);
  buffer_.clear();
  row_start_ = 0;
}

}  // namespace optnoise
