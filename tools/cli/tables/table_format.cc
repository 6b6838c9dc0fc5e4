#include "optnoise/tools/cli/tables/table_format.h"

#include "optnoise/lib/support/status.h"

namespace optnoise::cli {

Options TableOptions() {
  return {{"--separator", "NAME", "comma, semicolon, tab or pipe (default: as in the header)"},
          {"--decimal", "MARK", "point or comma, for numbers such as 1,234 that could be either"},
          {"--header-line", "N", "The header's line (default: the first that names the columns)"}};
}

absl::StatusOr<TableFormat> ReadTableFormat(const Arguments& arguments) {
  TableFormat format;
  if (arguments.Has("--separator")) {
    const std::string name = arguments.Text("--separator");
    if (name == "comma" || name == ",") format.separator = ',';
    if (name == "semicolon" || name == ";") format.separator = ';';
    if (name == "tab" || name == "\t" || name == "\\t") format.separator = '\t';
    if (name == "pipe" || name == "|") format.separator = '|';
    if (!format.separator) return Invalid("--separator must be comma, semicolon, tab or pipe");
  }
  if (arguments.Has("--decimal")) {
    const std::string name = arguments.Text("--decimal");
    if (name == "point" || name == ".") format.decimal = DecimalMark::kPoint;
    if (name == "comma" || name == ",") format.decimal = DecimalMark::kComma;
    if (!format.decimal) return Invalid("--decimal must be point or comma");
  }
  if (arguments.Has("--header-line")) {
    OPTNOISE_ASSIGN_OR_RETURN(format.header_line, arguments.Count("--header-line"));
  }
  return format;
}

}  // namespace optnoise::cli
