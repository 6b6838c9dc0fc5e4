#include "optnoise/tools/cli/output/report.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_format.h>

#include <algorithm>
#include <cmath>

#include "optnoise/lib/support/status.h"

namespace optnoise::cli {
namespace {

using TextRow = std::vector<std::string>;
constexpr int kFieldDigits = 10;
constexpr int kTableDigits = 6;

// A user's text must not move the terminal's cursor.
std::string Printable(std::string text) {
  std::replace_if(text.begin(), text.end(), absl::ascii_iscntrl, ' ');
  return text;
}

std::string OneLine(const Report& value, int digits) {
  switch (value.kind()) {
    case Report::Kind::kText:
      return Printable(value.text());
    case Report::Kind::kNumber:
      return std::isnan(value.number()) ? "-" : absl::StrFormat("%.*g", digits, value.number());
    case Report::Kind::kInteger:
      return Concat(value.integer());
    case Report::Kind::kTruth:
      return value.integer() != 0 ? "yes" : "no";
    default:
      break;
  }
  std::string line;
  for (size_t i = 0; i < value.items().size(); ++i) {
    if (i > 0) line += ", ";
    if (!value.keys().empty()) line += Printable(value.keys()[i]) + ": ";
    line += OneLine(value.items()[i], kTableDigits);
  }
  return line;
}

size_t ShownWidth(const std::string& text) {
  return std::count_if(text.begin(), text.end(), [](char byte) { return (byte & 0xC0) != 0x80; });
}

std::string Aligned(const std::vector<TextRow>& rows, std::string_view indent) {
  std::vector<size_t> widths;
  for (const TextRow& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], ShownWidth(row[i]));
  }
  std::string text;
  for (const TextRow& row : rows) {
    std::string line(indent);
    for (size_t i = 0; i < row.size(); ++i) {
      line += row[i] + std::string(widths[i] - ShownWidth(row[i]) + 2, ' ');
    }
    absl::StripTrailingAsciiWhitespace(&line);
    text += line + '\n';
  }
  return text;
}

std::vector<TextRow> TableOf(const std::vector<Report>& objects) {
  std::vector<TextRow> rows(1);
  for (const Report& object : objects) {
    TextRow row;
    for (size_t i = 0; i < object.keys().size(); ++i) {
      const std::string key = Printable(object.keys()[i]);
      const size_t column = std::find(rows[0].begin(), rows[0].end(), key) - rows[0].begin();
      if (column == rows[0].size()) rows[0].push_back(key);
      row.resize(rows[0].size());
      row[column] = OneLine(object.items()[i], kTableDigits);
    }
    rows.push_back(std::move(row));
  }
  return rows;
}

}  // namespace

std::string Report::ToText() const {
  if (kind_ != Kind::kObject) return OneLine(*this, kFieldDigits) + '\n';
  std::string text;
  std::vector<TextRow> fields;
  const auto add_block = [&text](const std::string& block) {
    if (!block.empty()) text += (text.empty() ? "" : "\n") + block;
  };
  for (size_t i = 0; i < items_.size(); ++i) {
    const Report& item = items_[i];
    if (item.kind_ == Kind::kList && item.items_.empty()) continue;
    const bool is_table = item.kind_ == Kind::kList && item.items_[0].kind_ == Kind::kObject;
    if (!is_table && item.kind_ != Kind::kObject) {
      fields.push_back({Printable(keys_[i]), OneLine(item, kFieldDigits)});
      continue;
    }
    add_block(Aligned(std::exchange(fields, {}), ""));
    std::vector<TextRow> rows = is_table ? TableOf(item.items_) : std::vector<TextRow>();
    for (size_t j = 0; j < item.keys_.size(); ++j) {
      rows.push_back({Printable(item.keys_[j]), OneLine(item.items_[j], kFieldDigits)});
    }
    add_block(keys_[i] == "rows" ? Aligned(rows, "") : keys_[i] + ":\n" + Aligned(rows, "  "));
  }
  add_block(Aligned(fields, ""));
  return text;
}

absl::Status PrintReport(const Report& report, const ReportOptions& options, Output& output) {
  output.Write(options.json ? report.ToJson() + '\n' : report.ToText());
  return output.Commit();
}

absl::Status PrintReport(const Report& report, const ReportOptions& options) {
  OPTNOISE_ASSIGN_OR_RETURN(Output output, Output::Open(options.output));
  return PrintReport(report, options, output);
}

}  // namespace optnoise::cli
