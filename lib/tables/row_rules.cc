#include "optnoise/lib/tables/row_rules.h"

#include <algorithm>
#include <array>
#include <utility>

#include "optnoise/lib/support/internal/text.h"
#include "optnoise/lib/support/status.h"

namespace optnoise {

absl::StatusOr<RowFilter> RowFilter::Parse(std::string_view text) {
  // Longer signs come before those that begin them.
  static constexpr std::array<std::pair<std::string_view, Comparison>, 7> kSigns = {{
      {"==", Comparison::kEqual},
      {"!=", Comparison::kNotEqual},
      {"<=", Comparison::kAtMost},
      {">=", Comparison::kAtLeast},
      {"=", Comparison::kEqual},
      {"<", Comparison::kLess},
      {">", Comparison::kGreater},
  }};
  const size_t start = std::min({text.find_first_of("=<>"), text.find("!="), text.size()});
  const std::string_view column = internal::TrimSpaces(text.substr(0, start));
  for (const auto& [sign, comparison] : kSigns) {
    if (column.empty() || !text.substr(start).starts_with(sign)) continue;
    std::string_view value = internal::TrimSpaces(text.substr(start + sign.size()));
    if (value.find_first_of("=<>") == 0) {
      return Invalid("the filter '", text, "' has two signs in a row: use one of =, !=, <, <=, > ",
                     "and >=, and put quotes around a value that begins with a sign");
    }
    if (value.size() >= 2 && value.find_first_of("'\"") == 0 && value.front() == value.back()) {
      value = value.substr(1, value.size() - 2);
    }
    return RowFilter{std::string(column), comparison, std::string(value)};
  }
  return Invalid("a filter is a column, one of =, !=, <, <=, > and >=, and a value, not '", text,
                 "'");
}

}  // namespace optnoise
