#include "optnoise/lib/support/internal/text.h"

#include <absl/container/fixed_array.h>
#include <absl/container/inlined_vector.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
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

std::optional<std::string> FoldUnicode(std::string_view text) {
  std::optional<std::string> folded =
      MapUnicode(text, UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE);
  // Which small letter goes with I depends on the language, so the Turkish ones join i.
  if (folded) absl::StrReplaceAll({{"\u0131", "i"}, {"i\u0307", "i"}}, &*folded);
  return folded;
}

// In the first plane, only marks and Hangul jamo are reordered or joined to what precedes them.
bool MayJoinWhatPrecedes(std::string_view text) {
  utf8proc_int32_t first = 0;
  utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data()), std::ssize(text), &first);
  if (text.empty()) return false;
  const utf8proc_category_t category = utf8proc_category(first);
  return (category >= UTF8PROC_CATEGORY_MN && category <= UTF8PROC_CATEGORY_ME) ||
         (first >= 0x1100 && first <= 0x11FF) || first > 0xFFFF;
}

// A character is plain if it is normalised and joins nothing before it, folded or not. A text of
// such characters is normalised too, and folds one character at a time, which is many times faster.
struct PlainCharacter {
  static constexpr int8_t kNotPlain = -1;

  std::array<char, 6> folded;
  int8_t size;
  bool is_known;
};

PlainCharacter LearnCharacter(std::string_view character) {
  PlainCharacter plain = {{}, PlainCharacter::kNotPlain, true};
  const std::optional<std::string> folded = FoldUnicode(character);
  if (folded && folded->size() <= plain.folded.size() && MapUnicode(character, 0) == character &&
      !MayJoinWhatPrecedes(character) && !MayJoinWhatPrecedes(*folded)) {
    plain.size = static_cast<int8_t>(folded->copy(plain.folded.data(), plain.folded.size()));
  }
  return plain;
}

// Whether the text is UTF-8 and all plain. Until it finds otherwise, it gives `use` each folding.
template <class Use>
bool FoldPlainText(std::string_view text, const Use& use) {
  static std::array<std::atomic<uint64_t>, 0x10000> known;
  const auto byte = [&](size_t at) {
    return at < text.size() ? static_cast<uint8_t>(text[at]) : 0;
  };
  for (size_t at = 0, size = 1; at < text.size(); at += size) {
    uint32_t point = byte(at);
    size = point < 0x80 ? 1 : point < 0xE0 ? 2 : 3;
    if (size == 1) {
      use(PlainCharacter{{absl::ascii_tolower(point)}, 1, true});
      continue;
    }
    if (point < 0xC2 || point >= 0xF0) return false;
    point &= 0x7F >> size;
    for (size_t i = 1; i < size; ++i) {
      if ((byte(at + i) & 0xC0) != 0x80) return false;
      point = point << 6 | (byte(at + i) & 0x3F);
    }
    if (size == 3 && point < 0x800) return false;
    auto plain = std::bit_cast<PlainCharacter>(known[point].load(std::memory_order_relaxed));
    if (!plain.is_known) {
      plain = LearnCharacter(text.substr(at, size));
      known[point].store(std::bit_cast<uint64_t>(plain), std::memory_order_relaxed);
    }
    if (plain.size == PlainCharacter::kNotPlain) return false;
    use(plain);
  }
  return true;
}

bool IsPlainText(std::string_view text) {
  return IsAscii(text) || FoldPlainText(text, [](const PlainCharacter&) {});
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
  return IsPlainText(text) ||
         utf8proc_decompose(reinterpret_cast<const uint8_t*>(text.data()), std::ssize(text),
                            nullptr, 0, UTF8PROC_STABLE) >= 0;
}

std::string_view TrimSpaces(std::string_view text) {
  const absl::string_view trimmed = absl::StripAsciiWhitespace({text.data(), text.size()});
  return {trimmed.data(), trimmed.size()};
}

std::string NormalizeText(std::string_view text) {
  if (IsPlainText(text)) return std::string(text);
  return MapUnicode(text, 0).value_or(std::string(text));
}

std::string FoldText(std::string_view text) {
  if (!IsAscii(text)) {
    // Two bytes fold to at most six, and the last character's six are all copied.
    absl::FixedArray<char, 256> plain(3 * text.size() + sizeof(PlainCharacter));
    char* end = plain.data();
    const auto append = [&end](const PlainCharacter& character) {
      std::memcpy(end, character.folded.data(), character.folded.size());
      end += character.size;
    };
    if (FoldPlainText(text, append)) return std::string(TrimSpaces({plain.data(), end}));
    if (const auto folded = FoldUnicode(text)) return std::string(TrimSpaces(*folded));
  }
  std::string folded(TrimSpaces(text));
  absl::AsciiStrToLower(&folded);
  return folded;
}

}  // namespace optnoise::internal
