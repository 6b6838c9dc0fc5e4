#include "optnoise/lib/support/internal/text.h"

#include <absl/container/inlined_vector.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <utf8proc.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <optional>

namespace optnoise::internal {
namespace {

// utf8proc sorts a run of accents in quadratic time, so it gets long text in pieces. They end
// before an ASCII character if one is near, because none of those joins what precedes it.
size_t PieceSize(std::string_view text) {
  size_t size = std::min(text.size(), kMostNormalizedBytes);
  const auto next = [&] { return size < text.size() ? static_cast<uint8_t>(text[size]) : 0; };
  while (size < 2 * kMostNormalizedBytes && next() >= 0x80) ++size;
  while ((next() & 0xC0) == 0x80) ++size;
  return size;
}

// Nothing if the text is not UTF-8.
std::optional<std::string> MapUnicode(std::string_view text, int flags) {
  const auto options = static_cast<utf8proc_option_t>(flags | UTF8PROC_STABLE | UTF8PROC_COMPOSE);
  std::string mapped;
  absl::InlinedVector<utf8proc_int32_t, 64> points(64);
  while (!text.empty()) {
    const std::string_view piece = text.substr(0, PieceSize(text));
    const utf8proc_ssize_t count =
        utf8proc_decompose(reinterpret_cast<const uint8_t*>(piece.data()), std::ssize(piece),
                           points.data(), std::ssize(points), options);
    if (count < 0) return std::nullopt;
    if (count >= std::ssize(points)) {
      points.resize(count + 1);  // Encoding ends the text with a zero.
      continue;
    }
    const utf8proc_ssize_t bytes = utf8proc_reencode(points.data(), count, options);
    if (bytes < 0) return std::nullopt;
    mapped.append(reinterpret_cast<const char*>(points.data()), bytes);
    text.remove_prefix(piece.size());
  }
  return mapped;
}

}  // namespace

bool IsAscii(std::string_view text) {
  uint64_t bits = 0;
  for (uint64_t word = 0; text.size() >= sizeof word; text.remove_prefix(sizeof word)) {
    std::memcpy(&word, text.data(), sizeof word);
    bits |= word;
  }
  for (const char byte : text) bits |= static_cast<uint8_t>(byte);
  return (bits & 0x8080808080808080) == 0;
}

bool IsUtf8(std::string_view text) {
  return utf8proc_decompose(reinterpret_cast<const uint8_t*>(text.data()), std::ssize(text),
                            nullptr, 0, UTF8PROC_STABLE) >= 0;
}

std::string_view TrimSpaces(std::string_view text) {
  const absl::string_view trimmed = absl::StripAsciiWhitespace({text.data(), text.size()});
  return {trimmed.data(), trimmed.size()};
}

std::string NormalizeText(std::string_view text) {
  if (IsAscii(text)) return std::string(text);
  return MapUnicode(text, 0).value_or(std::string(text));
}

std::string FoldText(std::string_view text) {
  if (!IsAscii(text)) {
    std::optional<std::string> folded =
        MapUnicode(text, UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE);
    if (folded) {
      // Which small letter goes with I depends on the language, so the Turkish ones join i.
      absl::StrReplaceAll({{"\u0131", "i"}, {"i\u0307", "i"}}, &*folded);
      return std::string(TrimSpaces(*folded));
    }
  }
  std::string folded(TrimSpaces(text));
  absl::AsciiStrToLower(&folded);
  return folded;
}

}  // namespace optnoise::internal
