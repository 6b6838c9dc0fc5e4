#include "optnoise/lib/tables/csv/internal/record.h"

#include <algorithm>

#include "optnoise/lib/support/status.h"

namespace optnoise::internal {
namespace {

bool IsPadding(char byte) { return byte == ' ' || byte == '\t'; }

// The bytes between a cell's spaces, quotes included.
std::string_view WithoutPadding(const char* first, const char* end) {
  if (first < end && end[0] == '\n' && end[-1] == '\r') --end;
  while (first < end && IsPadding(*first)) ++first;
  while (first < end && IsPadding(end[-1])) --end;
  return {first, static_cast<size_t>(end - first)};
}

class RecordScanner {
 public:
  RecordScanner(std::string_view text, bool text_is_all, const Dialect& dialect, Record& record)
      : text_(text), text_is_all_(text_is_all), dialect_(dialect), record_(record) {}

  void Scan() {
    record_.kind = Record::Kind::kWhole;
    record_.line_breaks = 0;
    record_.starts.assign(1, 0);
    do {
      if (!ScanCell()) return;
      record_.starts.push_back(++at_);
    } while (Byte(at_ - 1) == dialect_.separator);
    const size_t end = at_ - 1;
    if (end > kMostRowBytes) {
      PastLimit("over the limit of ", kMostRowBytes, " bytes for a row");
    } else if (end + kMostLineEndBytes > text_.size() && !text_is_all_) {
      record_.kind = Record::Kind::kNeedsMore;
    } else {
      record_.size = end + LineEndSize(text_, end, dialect_);
    }
  }

 private:
  // NOLINTNEXTLINE(readability-simplify-subscript-expr): it may be the line feed after the text.
  char Byte(size_t at) const { return text_.data()[at]; }
  bool AtLineEnd() const {
    return Byte(at_) == '\n' ||
           (Byte(at_) == '\r' && (dialect_.return_ends_line || Byte(at_ + 1) == '\n'));
  }
  bool AtCellEnd() const { return Byte(at_) == dialect_.separator || AtLineEnd(); }
  void SkipPadding() {
    while (IsPadding(Byte(at_)) && Byte(at_) != dialect_.separator) ++at_;
  }

  bool Malformed(std::string_view cause) {
    record_.kind = Record::Kind::kMalformed;
    record_.cause = cause;
    return false;
  }
  bool PastLimit(std::string_view before, size_t limit, std::string_view after) {
    record_.kind = Record::Kind::kPastLimit;
    record_.cause = Concat(before, limit, after);
    return false;
  }

  // Moves to the separator or line end after the cell. False if the record ends there.
  bool ScanCell() {
    if (record_.cells() == kMostColumns) {
      return PastLimit("over the limit of ", kMostColumns, " columns");
    }
    if (record_.line_breaks > 0 && record_.cells() >= dialect_.most_multiline_cells) {
      return Malformed("a quote is not closed on its line, and the row then has too many cells");
    }
    SkipPadding();
    const size_t first = at_;
    if (Byte(at_) == '"') {
      if (!ScanQuoted()) return false;
      SkipPadding();
      return AtCellEnd() ||
             Malformed("text follows a closing quote (a quote inside quotes is written twice)");
    }
    while (!AtCellEnd()) ++at_;
    return WithoutPadding(text_.data() + first, text_.data() + at_).size() <= kMostCellBytes ||
           PastLimit("over the limit of ", kMostCellBytes, " bytes for a cell");
  }

  // Moves from an opening quote to just past its closing one.
  bool ScanQuoted() {
    for (const size_t first = ++at_;; ++at_) {
      while (Byte(at_) != '"' && !AtLineEnd()) ++at_;
      if (at_ - first > kMostCellBytes) {
        return PastLimit("a quote is not closed within the limit of ", kMostCellBytes,
                         " bytes for a cell");
      }
      if (at_ == text_.size()) {
        if (text_is_all_) return Malformed("a quote is never closed");
        record_.kind = Record::Kind::kNeedsMore;
        return at_ > kMostRowBytes &&
               PastLimit("over the limit of ", kMostRowBytes, " bytes for a row");
      }
      if (Byte(at_) != '"') {
        if (dialect_.most_multiline_cells == 0)
          return Malformed("a quote is not closed on its line");
        at_ += LineEndSize(text_, at_, dialect_) - 1;
        ++record_.line_breaks;
      } else if (Byte(++at_) != '"') {
        return true;
      }
    }
  }

  std::string_view text_;
  bool text_is_all_;
  const Dialect& dialect_;
  Record& record_;
  size_t at_ = 0;
};

}  // namespace

void ScanRecord(std::string_view text, bool text_is_all, const Dialect& dialect, Record& record) {
  RecordScanner(text, text_is_all, dialect, record).Scan();
}

size_t LineEndSize(std::string_view text, size_t at, const Dialect& dialect) {
  const std::string_view rest = text.substr(at);
  if (rest.starts_with('\n') || rest == "\r") return 1;
  if (rest.starts_with("\r\n")) return 2;
  if (!dialect.return_ends_line || !rest.starts_with('\r')) return 0;
  return rest.starts_with("\r\r\n") ? 3 : 1;  // CRLF, written in text mode on Windows.
}

std::string_view CellText(const char* first, const char* end, std::deque<std::string>& copies) {
  std::string_view text = WithoutPadding(first, end);
  if (!text.starts_with('"')) return text;
  text = text.substr(1, text.size() - 2);
  if (std::find(text.begin(), text.end(), '"') == text.end()) return text;
  std::string& copy = copies.emplace_back();
  for (size_t i = 0; i < text.size(); i += text[i] == '"' ? 2 : 1) copy += text[i];
  return copy;
}

}  // namespace optnoise::internal
