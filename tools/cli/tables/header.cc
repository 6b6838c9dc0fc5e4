#include "optnoise/tools/cli/tables/header.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>

#include <algorithm>
#include <optional>

#include "optnoise/lib/support/internal/text.h"
#include "optnoise/lib/support/status.h"

namespace optnoise::cli {
namespace {

using internal::FoldText;

constexpr size_t kAbsent = -1;
constexpr size_t kRepeated = -2;

// A name without its case, spaces and underscores.
std::string Folded(std::string_view name) {
  std::string folded = FoldText(name);
  std::erase_if(folded, [](char byte) { return absl::ascii_isspace(byte) || byte == '_'; });
  return folded;
}

// The current row, taken as a header. An exact spelling wins over a folded one.
Header AsHeader(const RowSplitter& rows, char separator, const std::vector<std::string>& wanted) {
  Header header{separator, rows.line(), rows.cells().size(), 0, wanted, {}};
  absl::flat_hash_map<std::string, size_t> exact;
  absl::flat_hash_map<std::string, size_t> folded;
  const auto note = [](auto& index, std::string name, size_t position) {
    const auto [entry, is_new] = index.emplace(std::move(name), position);
    if (!is_new) entry->second = kRepeated;
  };
  for (size_t i = 0; i < header.width; ++i) {
    const std::string_view cell = rows.cells()[i];
    if (cell.empty()) continue;
    header.named_width = i + 1;
    note(exact, std::string(cell), i);
    note(folded, Folded(cell), i);
    if (wanted.empty()) {
      header.names.emplace_back(cell);
      header.positions.push_back(i);
    }
  }
  for (const std::string& name : wanted) {
    const auto same = exact.find(name);
    const auto alike = folded.find(Folded(name));
    header.positions.push_back(same != exact.end()     ? same->second
                               : alike != folded.end() ? alike->second
                                                       : kAbsent);
  }
  return header;
}

size_t NamesFound(const Header& header) {
  return header.positions.size() -
         std::count(header.positions.begin(), header.positions.end(), kAbsent);
}

// The row is not quoted: in a file without a header, it would be private.
absl::Status MissingColumn(const RowSplitter& rows, const Header& nearest) {
  const auto absent = std::find(nearest.positions.begin(), nearest.positions.end(), kAbsent);
  return Invalid(rows.name(), " has no column named '",
                 nearest.names[absent - nearest.positions.begin()],
                 "' (the header seems to be line ", nearest.line, ", with ", nearest.named_width,
                 nearest.named_width == 1 ? " column)" : " columns)");
}

// A row with numbers, below one that is as wide, may be data that happens to hold the names.
absl::Status CheckIsNotData(const RowSplitter& rows, const Header& header, size_t widest_above) {
  std::string scratch;
  const auto is_number = [&](std::string_view cell) {
    const NumberKind kind = ReadNumberCell(cell, DecimalMark::kEither, scratch).kind;
    return kind == NumberKind::kNumber || kind == NumberKind::kAmbiguous;
  };
  if (widest_above < header.named_width ||
      std::none_of(rows.cells().begin(), rows.cells().end(), is_number)) {
    return absl::OkStatus();
  }
  return Invalid(rows.name(), ": no line above line ", header.line,
                 " names the columns, and that "
                 "one could be data; check the names, or pass --header-line ",
                 header.line);
}

absl::StatusOr<Header> Accept(RowSplitter& rows, Header header, size_t widest_above) {
  for (size_t i = 0; i < header.names.size(); ++i) {
    if (header.positions[i] != kRepeated) continue;
    return Invalid(rows.name(), ", line ", header.line, ": more than one column is named '",
                   header.names[i], "'");
  }
  rows.Split(header.separator);
  OPTNOISE_RETURN_IF_ERROR(CheckIsNotData(rows, header, widest_above));
  return header;
}

}  // namespace

absl::StatusOr<Header> FindHeader(RowSplitter& rows, const std::vector<std::string>& wanted,
                                  const TableFormat& format) {
  // A header of one column shows no separator, and takes the first of these.
  std::string separators = format.decimal == DecimalMark::kComma ? ";,\t|" : ",;\t|";
  if (format.separator) separators = *format.separator;
  std::optional<Header> nearest;
  absl::Status malformed;
  size_t widest_above = 0;
  for (int titles = 0; titles <= kMostTitleRows; rows.Advance()) {
    const bool skipped = format.header_line && rows.line() < *format.header_line;
    std::optional<Header> found;
    const bool malformed_above = !malformed.ok();
    bool tied = false;
    bool blank = false;
    size_t widest = 0;
    // The first separator is tried last, since Advance follows the last split.
    for (auto separator = separators.rbegin(); separator != separators.rend(); ++separator) {
      const RowSplitter::Result result = rows.Split(*separator);
      if (result == RowSplitter::Result::kFailed) return rows.error();
      if (result == RowSplitter::Result::kEnd) titles = kMostTitleRows + 1;
      if (result == RowSplitter::Result::kMalformed && !malformed_above) malformed = rows.error();
      if (result != RowSplitter::Result::kRow || skipped) continue;
      const Header header = AsHeader(rows, *separator, wanted);
      widest = std::max(widest, header.named_width);
      blank |= header.named_width == 0;
      if (header.named_width == 0) continue;
      if (NamesFound(header) < wanted.size()) {
        const auto rank = [](const Header& h) { return std::pair(NamesFound(h), h.named_width); };
        if (!nearest || rank(header) > rank(*nearest)) nearest = header;
      } else if (!found || header.width >= found->width) {
        tied = found && header.width == found->width && header.width > 1;
        found = header;
      }
    }
    if (blank || skipped) continue;
    if (tied) {
      return Invalid(rows.name(), ", line ", rows.line(),
                     ": the header fits more than one separator; choose one with --separator");
    }
    if (found) return Accept(rows, *std::move(found), widest_above);
    widest_above = std::max(widest_above, widest);
    if (format.header_line) break;
    ++titles;
  }
  if (nearest && (malformed.ok() || nearest->named_width > 1)) return MissingColumn(rows, *nearest);
  return malformed.ok() ? Invalid(rows.name(), " is empty: it has no header") : malformed;
}

}  // namespace optnoise::cli
