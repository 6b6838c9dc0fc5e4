#include "optnoise/tools/cli/release/query_parsers.h"

#include <absl/strings/ascii.h>

#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "optnoise/lib/support/status.h"
#include "optnoise/tools/cli/options/parsers.h"

namespace optnoise::cli {
namespace {

constexpr size_t kNotFound = std::string_view::npos;

std::string Trimmed(std::string_view text) {
  return std::string(absl::StripAsciiWhitespace({text.data(), text.size()}));
}

// The trimmed texts on both sides of the byte at `at`, neither of which may be empty.
absl::StatusOr<std::pair<std::string, std::string>> SplitAt(std::string_view text, size_t at,
                                                            const absl::Status& refusal) {
  if (at == kNotFound) return refusal;
  std::pair sides(Trimmed(text.substr(0, at)), Trimmed(text.substr(at + 1)));
  if (sides.first.empty() || sides.second.empty()) return refusal;
  return sides;
}

absl::Status MustRead(std::string_view option, std::string_view text, std::string_view form) {
  return Invalid(option, " '", text, "' must read ", form);
}

// Any rounding is safe: the noise is set by the very numbers that bound and limit the rows.
absl::StatusOr<double> Nearest(std::string_view option, std::string_view text) {
  return AsNumber(Rounding::kNearest)(option, text);
}

absl::StatusOr<BoundedColumn> ParseBoundedColumn(std::string_view option, std::string_view text) {
  const absl::Status refusal =
      MustRead(option, text, "COLUMN or COLUMN=LOW:HIGH, such as pay=0:200000");
  if (Trimmed(text).empty()) return refusal;
  if (text.find('=') == kNotFound) return BoundedColumn{Trimmed(text)};
  OPTNOISE_ASSIGN_OR_RETURN(const auto named, SplitAt(text, text.rfind('='), refusal));
  OPTNOISE_ASSIGN_OR_RETURN(const auto ends,
                            SplitAt(named.second, named.second.find(':'), refusal));
  OPTNOISE_ASSIGN_OR_RETURN(const double low, Nearest(option, ends.first));
  OPTNOISE_ASSIGN_OR_RETURN(const double high, Nearest(option, ends.second));
  return BoundedColumn::Between(named.first, low, high);
}

absl::StatusOr<ColumnQuantile> ParseQuantile(std::string_view option, std::string_view text) {
  const absl::Status refusal =
      MustRead(option, text, "RANK:COLUMN or RANK:COLUMN=LOW:HIGH, such as 0.9:pay=0:200000");
  OPTNOISE_ASSIGN_OR_RETURN(const auto ranked, SplitAt(text, text.find(':'), refusal));
  const absl::StatusOr<double> rank = Nearest(option, ranked.first);
  if (!rank.ok()) return refusal;
  OPTNOISE_ASSIGN_OR_RETURN(BoundedColumn column, ParseBoundedColumn(option, ranked.second));
  return ColumnQuantile{*rank, std::move(column)};
}

absl::StatusOr<TotalLimit> ParseTotalLimit(std::string_view option, std::string_view text) {
  const absl::Status refusal = MustRead(option, text, "COLUMN=LIMIT, such as spend=5000");
  OPTNOISE_ASSIGN_OR_RETURN(const auto named, SplitAt(text, text.rfind('='), refusal));
  OPTNOISE_ASSIGN_OR_RETURN(const double limit, Nearest(option, named.second));
  return TotalLimit{named.first, limit};
}

absl::StatusOr<GroupColumn> ParseColumnValues(std::string_view option, std::string_view text) {
  const absl::Status refusal = MustRead(option, text, "COLUMN=A,B,C, such as side=left,right");
  OPTNOISE_ASSIGN_OR_RETURN(const auto named, SplitAt(text, text.find('='), refusal));
  OPTNOISE_ASSIGN_OR_RETURN(std::vector<std::string> values, SplitList(option, named.second));
  return GroupColumn{named.first, std::move(values)};
}

absl::StatusOr<double> ParseEdge(std::string_view option, const std::string& text) {
  const size_t sign = text.starts_with('-') || text.starts_with('+') ? 1 : 0;
  const std::string word = absl::AsciiStrToLower(text.substr(sign));
  if (word == "inf" || word == "infinity") return text[0] == '-' ? -HUGE_VAL : HUGE_VAL;
  return Nearest(option, text);
}

absl::StatusOr<GroupColumn> ParseColumnBins(std::string_view option, std::string_view text) {
  const absl::Status refusal = MustRead(option, text, "COLUMN=EDGES, such as age=0,18,65,inf");
  OPTNOISE_ASSIGN_OR_RETURN(const auto named, SplitAt(text, text.rfind('='), refusal));
  OPTNOISE_ASSIGN_OR_RETURN(const std::vector<std::string> edges, SplitList(option, named.second));
  GroupColumn column = {named.first};
  for (const std::string& edge : edges) {
    OPTNOISE_ASSIGN_OR_RETURN(column.bins.emplace_back(), ParseEdge(option, edge));
  }
  return column;
}

absl::StatusOr<RowFilter> ParseRowFilter(std::string_view option, std::string_view text) {
  absl::StatusOr<RowFilter> filter = RowFilter::Parse(text);
  if (!filter.ok()) return Invalid(option, ": ", filter.status().message());
  return filter;
}

}  // namespace

Parser<BoundedColumn> AsBoundedColumn() { return ParseBoundedColumn; }
Parser<ColumnQuantile> AsQuantile() { return ParseQuantile; }
Parser<TotalLimit> AsTotalLimit() { return ParseTotalLimit; }
Parser<GroupColumn> AsColumnValues() { return ParseColumnValues; }
Parser<GroupColumn> AsColumnBins() { return ParseColumnBins; }
Parser<RowFilter> AsRowFilter() { return ParseRowFilter; }

}  // namespace optnoise::cli
