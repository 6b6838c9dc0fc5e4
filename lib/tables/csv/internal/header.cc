#include "optnoise/lib/tables/csv/internal/header.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>
#include <deque>
#include <optional>
#include <utility>

#include "optnoise/lib/support/internal/text.h"
#include "optnoise/lib/support/status.h"

namespace optnoise::internal {
namespace {

constexpr size_t kAbsent = -1;
constexpr size_t kRepeated = -2;
constexpr size_t kSniffedBytes = 512;

// Drops a byte order mark, and refuses files that are not text.
absl::Status StartText(TextWindow& text) {
  do {
    OPTNOISE_RETURN_IF_ERROR(text.Refill());
  } while (text.unread().size() < kSniffedBytes && !text.exhausted());
  const std::string_view head = text.unread().substr(0, kSniffedBytes);
  const std::string_view first_line = head.substr(0, head.find_first_of("\r\n"));
  if (head.starts_with("\xFF\xFE") || head.starts_with("\xFE\xFF")) {
    return Invalid(text.name(), " is UTF-16 text; save it as CSV in UTF-8");
  }
  if (head.starts_with("PAR1\x15")) {
    return Invalid(text.name(),
                   " is a Parquet file, not CSV. Give its path to optnoise.release or "
                   "optnoise.publish in Python, or pipe it in as CSV: duckdb -csv -c \"FROM "
                   "'FILE.parquet'\" | optnoise release - ...");
  }
  if (head.starts_with("\x1F\x8B")) {
    return Invalid(text.name(), " is compressed with gzip; unpack it, or pipe it in through zcat");
  }
  if (first_line.find('\0') != std::string_view::npos) {
    return Invalid(text.name(),
                   " is not UTF-8 text (a workbook or archive?); save it as CSV in UTF-8");
  }
  if (head.starts_with("\xEF\xBB\xBF")) text.Consume(3);
  return absl::OkStatus();
}

// Takes a first line such as sep=; which Excel reads, and which it may have quoted or padded.
std::optional<char> TakeSeparatorLine(TextWindow& text) {
  const std::string_view head = text.unread().substr(0, kSniffedBytes);
  const std::string_view line = head.substr(0, head.find_first_of("\r\n"));
  const std::string_view rest = line.substr(line.starts_with('"') ? 1 : 0);
  if (rest.size() < 5 || !absl::EqualsIgnoreCase({rest.data(), 4}, "sep=")) return std::nullopt;
  const char separator = rest[4];
  if (line.size() == kSniffedBytes || separator == '"' ||
      (separator != '\t' && !absl::ascii_ispunct(separator)) ||
      rest.find_first_not_of(Concat(" \"", separator), 5) != std::string_view::npos) {
    return std::nullopt;
  }
  text.Consume(line.size() + LineEndSize(text.unread(), line.size(), {.return_ends_line = true}));
  return separator;
}

// A name without its case, spaces and underscores.
std::string FoldedName(std::string_view name) {
  std::string folded = FoldText(name);
  std::erase_if(folded, [](char byte) { return absl::ascii_isspace(byte) || byte == '_'; });
  return folded;
}

// One line, split at one separator and taken as a header.
struct Candidate {
  size_t names_found() const {
    return header.positions.size() -
           std::count(header.positions.begin(), header.positions.end(), kAbsent);
  }

  Header header;
  size_t size = 0;  // In bytes.
  size_t filled_cells = 0;
  bool is_utf8 = true;
};

// An exact spelling wins over a folded one.
Candidate AsCandidate(std::string_view text, const Record& record,
                      const std::vector<std::string>& wanted) {
  Candidate candidate;
  candidate.size = record.size;
  Header& header = candidate.header;
  header.width = record.cells();
  header.names = wanted;
  absl::flat_hash_map<std::string, size_t> exact;
  absl::flat_hash_map<std::string, size_t> folded;
  const auto note = [](auto& index, std::string name, size_t position) {
    const auto [entry, is_new] = index.emplace(std::move(name), position);
    if (!is_new) entry->second = kRepeated;
  };
  std::deque<std::string> copies;
  for (size_t i = 0; i < header.width; ++i) {
    const std::string_view cell =
        CellText(text.data() + record.starts[i], text.data() + record.starts[i + 1] - 1, copies);
    if (cell.empty()) continue;
    header.named_width = i + 1;
    ++candidate.filled_cells;
    candidate.is_utf8 &= IsUtf8(cell);
    note(exact, std::string(cell), i);
    note(folded, FoldedName(cell), i);
    if (wanted.empty()) {
      header.names.emplace_back(cell);
      header.positions.push_back(i);
    }
  }
  for (const std::string& name : wanted) {
    const auto same = exact.find(name);
    const auto alike = folded.find(FoldedName(name));
    header.positions.push_back(same != exact.end()     ? same->second
                               : alike != folded.end() ? alike->second
                                                       : kAbsent);
  }
  return candidate;
}

class HeaderSearch {
 public:
  HeaderSearch(TextWindow& text, const std::vector<std::string>& wanted, const TableFormat& format,
               BadCells bad_cells)
      : text_(text),
        wanted_(wanted),
        format_(format),
        skips_titles_(bad_cells == BadCells::kStop) {}

  absl::StatusOr<Header> Run() {
    OPTNOISE_RETURN_IF_ERROR(StartText(text_));
    // A header of one column shows no separator, and takes the first of these.
    separators_ = format_.decimal == DecimalMark::kComma ? ";,\t|" : ",;\t|";
    if (const std::optional<char> stated = TakeSeparatorLine(text_)) {
      separators_ = *stated;
      ++line_;
    }
    if (format_.separator) separators_ = *format_.separator;
    for (int titles = 0; titles <= kMostTitleRows;) {
      OPTNOISE_RETURN_IF_ERROR(SplitLine());
      if (text_.unread().empty()) break;
      const bool blank = std::any_of(splits_.begin(), splits_.end(), [](const Candidate& split) {
        return split.filled_cells == 0;
      });
      if (!blank && line_ >= format_.header_line.value_or(0)) {
        OPTNOISE_ASSIGN_OR_RETURN(const Candidate* const found, Match());
        if (found != nullptr) return Accept(*found);
        if (format_.header_line || !skips_titles_) break;
        for (const Candidate& split : splits_) {
          above_.push_back(
              {split.header.dialect.separator, split.header.named_width, split.header.width});
        }
        ++titles;
      }
      if (!Advance()) break;
    }
    return NotFound();
  }

 private:
  struct LineAbove {
    char separator;
    size_t named_width;
    size_t width;
  };

  // Splits the next line at each separator that leaves it well formed.
  absl::Status SplitLine() {
    splits_.clear();
    for (const char separator : separators_) {
      const Dialect dialect = {separator, return_ends_line_};
      for (;;) {
        ScanRecord(text_.unread(), text_.exhausted(), dialect, record_);
        if (record_.kind != Record::Kind::kNeedsMore) break;
        OPTNOISE_RETURN_IF_ERROR(text_.Refill());
      }
      if (record_.kind == Record::Kind::kWhole) {
        Header& header = splits_.emplace_back(AsCandidate(text_.unread(), record_, wanted_)).header;
        header.dialect = dialect;
        header.line = line_;
        header.next_line = line_ + 1 + record_.line_breaks;
        const size_t end = record_.starts.back() - 1;
        header.dialect.return_ends_line = end < record_.size &&
                                          text_.unread().substr(end, 2) != "\r\n" &&
                                          text_.unread()[end] == '\r';
      } else if (malformed_.ok()) {
        malformed_ = Invalid(text_.name(), ", line ", line_, ", column ", record_.cells() + 1, ": ",
                             record_.cause);
      }
    }
    return absl::OkStatus();
  }

  // Passes the longest split, so that no line within a cell is taken for a row.
  bool Advance() {
    const auto longest = std::max_element(splits_.begin(), splits_.end(),
                                          [](auto& a, auto& b) { return a.size < b.size; });
    if (longest != splits_.end()) {
      text_.Consume(longest->size);
      line_ = longest->header.next_line;
      if (longest->filled_cells > 0) return_ends_line_ = longest->header.dialect.return_ends_line;
      return true;
    }
    const std::string_view rest = text_.unread();
    const size_t end = rest.find_first_of(return_ends_line_ ? "\r\n" : "\n");
    if (end == std::string_view::npos) return false;
    text_.Consume(end + LineEndSize(rest, end, {.return_ends_line = true}));
    ++line_;
    return true;
  }

  // Whether the line fits under a line above at any separator, or is no fuller than one at its own.
  bool CouldBeData(const Candidate& candidate) const {
    return std::any_of(above_.begin(), above_.end(), [&](const LineAbove& above) {
      const auto fits = [&](const Candidate& split) {
        return split.header.dialect.separator == above.separator && above.named_width > 1 &&
               split.header.width >= above.named_width && split.header.width <= above.width &&
               split.header.named_width <= above.named_width;
      };
      return std::any_of(splits_.begin(), splits_.end(), fits) ||
             (above.separator == candidate.header.dialect.separator &&
              above.named_width >= candidate.filled_cells);
    });
  }

  // The widest split that has every name, if there is one.
  absl::StatusOr<const Candidate*> Match() {
    const Candidate* found = nullptr;
    bool tied = false;
    for (const Candidate& split : splits_) {
      if (!format_.is_public && CouldBeData(split)) continue;
      if (split.names_found() < wanted_.size()) {
        const auto rank = [](const Candidate& of) {
          return std::pair(of.names_found(), of.header.named_width);
        };
        if (!nearest_ || rank(split) > rank(*nearest_)) nearest_ = split;
      } else if (found == nullptr || split.header.width > found->header.width) {
        found = &split;
        tied = false;
      } else {
        tied |= split.header.width == found->header.width && split.header.width > 1;
      }
    }
    if (!tied) return found;
    return Invalid(text_.name(), ", line ", line_,
                   ": the header fits more than one separator; choose one with --separator");
  }

  absl::StatusOr<Header> Accept(const Candidate& candidate) {
    Header header = candidate.header;
    for (size_t i = 0; i < header.names.size(); ++i) {
      if (header.positions[i] != kRepeated) continue;
      return Invalid(text_.name(), ", line ", line_, ": more than one column is named '",
                     header.names[i], "'");
    }
    text_.Consume(candidate.size);
    header.file = text_.name();
    header.decimal = format_.decimal.value_or(
        header.dialect.separator == ',' ? DecimalMark::kUsuallyPoint : DecimalMark::kEither);
    return header;
  }

  // No line is quoted: in a file without a header, it would be private.
  absl::Status NotFound() const {
    if (!nearest_ || (!malformed_.ok() && nearest_->header.named_width <= 1)) {
      return malformed_.ok() ? Invalid(text_.name(), " is empty: it has no header") : malformed_;
    }
    const Header& header = nearest_->header;
    const auto absent = std::find(header.positions.begin(), header.positions.end(), kAbsent);
    std::string hint;
    if (!nearest_->is_utf8) {
      hint = ". That line is not UTF-8; save the file as CSV in UTF-8";
    } else if (nearest_->names_found() == 0 && !format_.header_line && !skips_titles_) {
      hint = ". If that is a title, pass --header-line: with --bad-cells skip, none is skipped";
    } else if (nearest_->names_found() == 0 && !format_.header_line && !format_.is_public) {
      hint =
          Concat(". If that is a title, pass --header-line: titles are skipped only if they have ",
                 "fewer cells than the header, up to the limit of ", kMostTitleRows, " title rows");
    }
    return Invalid(text_.name(), " has no column named '",
                   header.names[absent - header.positions.begin()],
                   "' (the header seems to be line ", header.line, ", with ", header.named_width,
                   header.named_width == 1 ? " column)" : " columns)", hint);
  }

  TextWindow& text_;
  const std::vector<std::string>& wanted_;
  const TableFormat& format_;
  bool skips_titles_;
  std::string separators_;
  bool return_ends_line_ = true;
  int64_t line_ = 1;
  Record record_;
  std::vector<Candidate> splits_;  // Of the current line.
  std::vector<LineAbove> above_;
  std::optional<Candidate> nearest_;
  absl::Status malformed_;
};

}  // namespace

std::string Header::Place(int64_t on_line, size_t column) const {
  if (column >= names.size()) return Concat(file, ", line ", on_line);
  return Concat(file, ", line ", on_line, ", column '", names[column], "'");
}

absl::StatusOr<Header> FindHeader(TextWindow& text, const std::vector<std::string>& wanted,
                                  const TableFormat& format, BadCells bad_cells) {
  if (const char separator = format.separator.value_or(',');
      separator != '\t' && (separator == '"' || !absl::ascii_ispunct(separator))) {
    return Invalid("a separator must be a tab, or a punctuation mark other than the quote");
  }
  return HeaderSearch(text, wanted, format, bad_cells).Run();
}

}  // namespace optnoise::internal
