#include "optnoise/lib/tables/csv/internal/plain_lines.h"

#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "optnoise/lib/tables/csv/internal/plain_lines.cc"
#include <hwy/foreach_target.h>
// After the line above, which includes this file again for each instruction set.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace optnoise::internal::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr size_t kWordBytes = 64;

// Bit i says whether bytes[i] is `wanted`.
HWY_INLINE uint64_t Matches(const char* bytes, char wanted) {
  const hn::CappedTag<uint8_t, kWordBytes> tag;
  const auto pattern = hn::Set(tag, static_cast<uint8_t>(wanted));
  uint64_t word = 0;
  for (size_t i = 0; i < kWordBytes; i += hn::Lanes(tag)) {
    const auto part = hn::LoadU(tag, reinterpret_cast<const uint8_t*>(bytes + i));
    uint64_t bits = 0;
    hn::StoreMaskBits(tag, hn::Eq(part, pattern), reinterpret_cast<uint8_t*>(&bits));
    word |= bits << i;
  }
  return word;
}

// Bit i is the parity of the bits up to and including i.
HWY_INLINE uint64_t RunningParity(uint64_t bits) {
  for (size_t shift = 1; shift < kWordBytes; shift *= 2) bits ^= bits << shift;
  return bits;
}

// Where a quote may close: before a separator, a line end, or the quote that doubles it.
HWY_INLINE uint64_t MayClose(const char* bytes, char separator) {
  return Matches(bytes + 1, separator) | Matches(bytes + 1, '\n') | Matches(bytes + 1, '"') |
         (Matches(bytes + 1, '\r') & Matches(bytes + 2, '\n'));
}

// Writes eight at a time whatever the count, which spares a branch that is hard to predict.
HWY_INLINE void WritePlaces(uint64_t bits, uint32_t base, uint32_t* out) {
  static_assert(kSpareMarks > 8);
  do {
#pragma GCC unroll 8
    for (int i = 0; i < 8; ++i) {
      *out++ = base + std::countr_zero(bits);
      bits &= bits - 1;
    }
  } while (bits != 0);
}

}  // namespace

size_t MarkLines(std::string_view text, char separator, uint32_t offset, uint32_t* starts,
                 uint32_t* first_cells) {
  *starts++ = offset;
  *first_cells++ = 0;
  size_t lines = 0;
  uint32_t cells = 0;
  uint64_t in_quotes = 0;  // All ones or none, as the last word ended.
  uint64_t may_open = 1;   // Whether a quote may open at this word's first byte.
  for (size_t at = 0; at < text.size(); at += kWordBytes) {
    const char* const bytes = text.data() + at;
    const uint64_t quotes = Matches(bytes, '"');
    uint64_t feeds = Matches(bytes, '\n');
    uint64_t ends = Matches(bytes, separator) | feeds;
    uint64_t stops = text.size() - at < kWordBytes ? uint64_t{1} << (text.size() - at) : 0;
    if ((quotes | in_quotes) != 0) {
      const uint64_t inside = RunningParity(quotes) ^ in_quotes;
      stops |= (quotes & inside & ~((ends | quotes) << 1 | may_open)) |
               (quotes & ~inside & ~MayClose(bytes, separator)) | (feeds & inside);
      ends &= ~inside;
      in_quotes = 0 - (inside >> (kWordBytes - 1));
    }
    may_open = (ends | quotes) >> (kWordBytes - 1);
    ends &= (stops - 1) & ~stops;
    WritePlaces(ends, offset + at + 1, starts + cells);
    for (feeds &= ends; feeds != 0; feeds &= feeds - 1) {
      first_cells[lines++] = cells + hwy::PopCount(ends & (feeds ^ (feeds - 1)));
    }
    cells += hwy::PopCount(ends);
    if (stops != 0) break;
  }
  return lines;
}

}  // namespace optnoise::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace optnoise::internal {

HWY_EXPORT(MarkLines);

size_t MarkPlainLines(std::string_view text, char separator, uint32_t offset, uint32_t* starts,
                      uint32_t* first_cells) {
  return HWY_DYNAMIC_DISPATCH(MarkLines)(text, separator, offset, starts, first_cells);
}

}  // namespace optnoise::internal
#endif
