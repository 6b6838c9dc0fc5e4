#include "optnoise/tools/cli/tables/row_splitter.h"

#include <algorithm>
#include <cstring>

#include "optnoise/lib/support/status.h"

namespace optnoise::cli {
namespace {

constexpr size_t kReadBlockBytes = 1 << 18;

bool IsLineEnd(char byte) { return byte == '\n' || byte == '\r'; }
bool IsPadding(char byte, char separator) {
  return byte == ' ' || (byte == '\t' && separator != '\t');
}

}  // namespace

RowSplitter::RowSplitter(File file)
    : file_(std::move(file)),
      progress_(std::make_unique<Progress>("reading", static_cast<double>(file_.size()))),
      buffer_(kReadBlockBytes + 1, '\n') {}

RowSplitter::RowSplitter(std::string_view text)
    : file_(-1, "the table"),
      buffer_(text.begin(), text.end()),
      end_(text.size()),
      exhausted_(true) {
  buffer_.push_back('\n');
}

absl::Status RowSplitter::Start() {
  if (!exhausted_) OPTNOISE_RETURN_IF_ERROR(Refill());
  const std::string_view head(buffer_.data(), end_);
  if (head.starts_with("\xEF\xBB\xBF")) start_ = 3;
  if (head.starts_with("\xFF\xFE") || head.starts_with("\xFE\xFF")) {
    return Invalid(name(), " is UTF-16 text; save it as CSV in UTF-8");
  }
  if (head.substr(0, std::min<size_t>(head.find('\n'), 512)).find('\0') != std::string_view::npos) {
    return Invalid(name(), " is not UTF-8 text (a workbook or archive?); save it as CSV in UTF-8");
  }
  return absl::OkStatus();
}

absl::Status RowSplitter::Refill() {
  std::memmove(buffer_.data(), buffer_.data() + start_, end_ - start_);
  end_ -= std::exchange(start_, 0);
  if (2 * end_ > buffer_.size()) buffer_.resize(2 * end_ + 1);
  const size_t room = buffer_.size() - 1 - end_;
  OPTNOISE_ASSIGN_OR_RETURN(const size_t count, file_.Read(buffer_.data() + end_, room));
  end_ += count;
  buffer_[end_] = '\n';
  exhausted_ = count < room;
  progress_->Advance(static_cast<double>(count));
  if (exhausted_) progress_->Clear();
  return absl::OkStatus();
}

RowSplitter::Scan RowSplitter::Malformed(std::string_view cause) {
  error_ = Invalid(name(), ", line ", line_, ", column ", cells_.size() + 1, ": ", cause);
  const char* at = std::find_if(&buffer_[start_], &buffer_[end_], IsLineEnd);
  if (at < &buffer_[end_]) at += at[0] == '\r' && at[1] == '\n' ? 2 : 1;
  next_start_ = std::min<size_t>(at - buffer_.data(), end_);
  next_line_ = line_ + 1;
  return Scan::kMalformed;
}

// Moves from an opening quote to just past its closing one, and adds the cell.
RowSplitter::Scan RowSplitter::ScanQuoted(const char*& at) {
  const char* const end = &buffer_[end_];
  const char* const first = ++at;
  bool escaped = false;
  for (;; ++at) {
    while (*at != '"' && !IsLineEnd(*at)) ++at;
    if (static_cast<size_t>(at - first) > kMostCellBytes) {
      return Malformed(Concat("a quote is not closed within the limit of ", kMostCellBytes,
                              " bytes for a cell"));
    }
    if (at == end) return exhausted_ ? Malformed("a quote is never closed") : Scan::kNeedsMore;
    if (*at != '"') {
      next_line_ += *at == '\n' || at[1] != '\n' ? 1 : 0;
    } else if (at[1] == '"') {
      escaped = true;
      ++at;
    } else {
      break;
    }
  }
  if (escaped) {
    unescaped_.reserve(buffer_.size());  // So that earlier cells of the row stay in place.
    const size_t from = unescaped_.size();
    for (const char* byte = first; byte < at; byte += *byte == '"' ? 2 : 1) {
      unescaped_.push_back(*byte);
    }
    cells_.emplace_back(&unescaped_[from], unescaped_.size() - from);
  } else {
    cells_.emplace_back(first, at - first);
    has_quoted_empty_cell_ |= at == first;
  }
  ++at;
  return Scan::kRow;
}

RowSplitter::Scan RowSplitter::ScanRow(char separator) {
  const char* at = &buffer_[start_];
  const char* const end = &buffer_[end_];
  cells_.clear();
  unescaped_.clear();
  has_quoted_empty_cell_ = false;
  next_line_ = line_ + 1;
  for (;; ++at) {
    if (cells_.size() == kMostColumns) {
      return Malformed(Concat("over the limit of ", kMostColumns, " columns"));
    }
    while (IsPadding(*at, separator)) ++at;
    if (*at == '"') {
      if (const Scan scan = ScanQuoted(at); scan != Scan::kRow) return scan;
      while (IsPadding(*at, separator)) ++at;
      if (*at != separator && !IsLineEnd(*at)) {
        cells_.pop_back();
        return Malformed("text follows a closing quote (a quote inside quotes is written twice)");
      }
    } else {
      const char* const first = at;
      while (*at != separator && (*at > '\r' || !IsLineEnd(*at))) ++at;
      const char* last = at;
      while (last > first && IsPadding(last[-1], separator)) --last;
      if (static_cast<size_t>(last - first) > kMostCellBytes) {
        return Malformed(Concat("over the limit of ", kMostCellBytes, " bytes for a cell"));
      }
      cells_.emplace_back(first, last - first);
    }
    if (*at != separator) break;
  }
  if (static_cast<size_t>(at - &buffer_[start_]) > kMostRowBytes) {
    return Malformed(Concat("over the limit of ", kMostRowBytes, " bytes for a row"));
  }
  if (end - at < 2 && !exhausted_) return Scan::kNeedsMore;  // A line feed may follow a return.
  next_start_ =
      std::min<size_t>(at - buffer_.data() + (*at == '\r' && at[1] == '\n' ? 2 : 1), end_);
  return Scan::kRow;
}

RowSplitter::Result RowSplitter::Split(char separator) {
  while (start_ < end_ || !exhausted_) {
    const Scan scan = ScanRow(separator);
    if (scan != Scan::kNeedsMore) return scan == Scan::kRow ? Result::kRow : Result::kMalformed;
    if (end_ - start_ > kMostRowBytes + 1) {
      Malformed(Concat("over the limit of ", kMostRowBytes, " bytes for a row"));
      return Result::kMalformed;
    }
    error_ = Refill();
    if (!error_.ok()) return Result::kFailed;
  }
  return Result::kEnd;
}

}  // namespace optnoise::cli
