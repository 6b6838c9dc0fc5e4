// Remembers what each distinct cell of a column means, so that rules about Unicode, numbers and
// dates run once for each spelling and not once for each row.
#pragma once

#include <absl/functional/function_ref.h>
#include <absl/types/span.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "optnoise/lib/tables/internal/key_index.h"
#include "optnoise/lib/tables/source.h"

namespace optnoise::internal {

// A cell's meaning is a number below kMostKeys, or one of these.
inline constexpr uint32_t kLeftOut = kNoKey;  // No person, on no list, or failing a filter.
inline constexpr uint32_t kNotUtf8 = kNoKey - 1;
inline constexpr uint32_t kTooLong = kNoKey - 2;
inline constexpr uint32_t kSecondSpelling = kNoKey - 3;
inline constexpr uint32_t kAmbiguousDate = kNoKey - 4;
inline constexpr uint32_t kNotLikeFilter = kNoKey - 5;
inline constexpr uint32_t kTotalLabel = kNoKey - 6;
inline constexpr uint32_t kNotNumber = kNoKey - 7;
inline constexpr uint32_t kLeastMark = 0x8000'0000;

inline bool IsBadCell(uint32_t meaning) { return meaning >= kLeastMark && meaning != kLeftOut; }
// Why such a cell is refused. It does not quote the cell.
std::string BadCellCause(uint32_t meaning);

// What lies under a null is no key, and must leave no trace. So the others are looked up alone, and
// their meanings are then spread out to their rows.
std::vector<int64_t> PresentValues(const IntegerKeys& keys);
void PutNullsBack(const IntegerKeys& keys, uint32_t of_null, uint32_t* meanings);

class KeyCache {
 public:
  // Writes the meanings of texts that are new, which come in the order of their first rows.
  using Resolver = absl::FunctionRef<void(absl::Span<const std::string_view>, uint32_t* meanings)>;

  // Writes a meaning for each row. `column` holds keys.
  void Look(const BatchColumn& column, Resolver resolve, uint32_t* meanings);
  void LookTexts(absl::Span<const std::string_view> texts, Resolver resolve, uint32_t* meanings);
  // The meaning of a text that has come before, or else kLeftOut.
  uint32_t Recall(std::string_view text) const {
    const uint32_t number = texts_.Find(text);
    return number == kNoKey ? kLeftOut : known_[number];
  }
  size_t size() const { return known_.size(); }

 private:
  void LookIntegers(const IntegerKeys& keys, Resolver resolve, uint32_t* meanings);
  void LookEntries(const DictionaryKeys& keys, Resolver resolve, uint32_t* meanings);
  void Learn(Resolver resolve, absl::Span<uint32_t> numbers);

  TextIndex texts_;
  IntegerIndex integers_;
  LargeVector<uint32_t> known_;     // Meanings, by the number that either index gave.
  std::vector<uint32_t> by_entry_;  // Meanings, by the place in the last dictionary.
  std::vector<std::string_view> new_texts_;
};

}  // namespace optnoise::internal
