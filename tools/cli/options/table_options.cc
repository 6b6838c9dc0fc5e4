#include "optnoise/tools/cli/options/table_options.h"

#include "optnoise/lib/support/status.h"

namespace optnoise::cli {

Parser<char> AsSeparator() {
  return [](std::string_view name, std::string_view text) -> absl::StatusOr<char> {
    if (text == "comma" || text == ",") return ',';
    if (text == "semicolon" || text == ";") return ';';
    if (text == "tab" || text == "\t" || text == "\\t") return '\t';
    if (text == "pipe" || text == "|") return '|';
    return Invalid(name, " must be comma, semicolon, tab or pipe");
  };
}

Parser<DecimalMark> AsDecimalMark() {
  return [](std::string_view name, std::string_view text) -> absl::StatusOr<DecimalMark> {
    if (text == "point" || text == ".") return DecimalMark::kPoint;
    if (text == "comma" || text == ",") return DecimalMark::kComma;
    return Invalid(name, " must be point or comma");
  };
}

TableFormat TableOptions::format() const {
  return {.separator = separator.optional(),
          .decimal = decimal.optional(),
          .header_line = header_line.optional(),
          .multiline = multiline.value_or(Multiline::kChecked),
          .totals_are_rows = totals_are_rows.given()};
}

}  // namespace optnoise::cli
