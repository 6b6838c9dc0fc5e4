#include "optnoise/lib/tables/internal/key_cache.h"

#include <algorithm>
#include <functional>
#include <variant>

#include "optnoise/lib/support/internal/text.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/lib/tables/internal/total_labels.h"

namespace optnoise::internal {
namespace {

constexpr uint32_t kEntryNotLooked = kLeastMark;
constexpr uint32_t kEntryQueued = kLeastMark + 1;

}  // namespace

std::string BadCellCause(uint32_t meaning) {
  switch (meaning) {
    case kNotUtf8:
      return "the text is not UTF-8, so its spellings cannot be compared; save the table as UTF-8";
    case kTooLong:
      return Concat("a person that is not ASCII may have at most ", kMostNormalizedBytes,
                    " bytes; if each person is always written the same way, set person_keys to "
                    "exact");
    case kSecondSpelling:
      return "the person differs from an earlier one only in letter case, spacing, the shape of "
             "quotes and dashes, or how a number or date is written; use person_keys exact if they "
             "are two people, or person_keys merged if they are one";
    case kAmbiguousDate:
      return "the date is ambiguous, since the day or the month may come first; write it year "
             "first, as in 2024-01-31";
    case kNotLikeFilter:
      return "the filter compares dates or times, so each cell must be one: written year first, as "
             "in 2024-01-31, and with a time zone only if the filter has one";
    case kTotalLabel:
      return std::string(kTotalLabelCause);
    default:
      return "it is not a number";
  }
}

std::vector<int64_t> PresentValues(const IntegerKeys& keys) {
  std::vector<int64_t> present(keys.values.size());
  size_t count = 0;
  for (size_t row = 0; row < keys.values.size(); ++row) {
    present[count] = keys.values[row];
    count += keys.is_null[row] == 0 ? 1 : 0;
  }
  present.resize(count);
  return present;
}

void PutNullsBack(const IntegerKeys& keys, uint32_t of_null, uint32_t* meanings) {
  size_t left = std::count(keys.is_null.begin(), keys.is_null.end(), 0);
  for (size_t row = keys.values.size(); row-- > 0;) {
    meanings[row] = keys.is_null[row] != 0 ? of_null : meanings[--left];
  }
}

void KeyCache::Look(const BatchColumn& column, Resolver resolve, uint32_t* meanings) {
  if (const auto* entries = std::get_if<DictionaryKeys>(&column)) {
    LookEntries(*entries, resolve, meanings);
  } else if (const auto* integers = std::get_if<IntegerKeys>(&column)) {
    LookIntegers(*integers, resolve, meanings);
  } else if (const auto* texts = std::get_if<TextKeys>(&column)) {
    LookTexts(texts->texts, resolve, meanings);
  }
}

// Resolves new_texts_, and turns the numbers that an index gave into meanings.
void KeyCache::Learn(Resolver resolve, absl::Span<uint32_t> numbers) {
  if (!new_texts_.empty()) {
    const size_t first = known_.size();
    known_.resize(first + new_texts_.size());
    resolve(new_texts_, &known_[first]);
    new_texts_.clear();
  }
  for (uint32_t& number : numbers) number = known_[number];
}

void KeyCache::LookTexts(absl::Span<const std::string_view> texts, Resolver resolve,
                         uint32_t* meanings) {
  auto next = static_cast<uint32_t>(known_.size());
  size_t unseen = next;
  texts_.Number(texts, next, meanings);
  for (size_t row = 0; unseen < next; ++row) {
    if (meanings[row] != unseen) continue;
    new_texts_.push_back(texts[row]);
    ++unseen;
  }
  Learn(resolve, {meanings, texts.size()});
}

void KeyCache::LookIntegers(const IntegerKeys& keys, Resolver resolve, uint32_t* meanings) {
  if (!keys.is_null.empty()) {
    LookIntegers({PresentValues(keys), {}}, resolve, meanings);
    if (std::all_of(keys.is_null.begin(), keys.is_null.end(), std::logical_not())) return;
    uint32_t blank = 0;
    LookTexts({std::string_view()}, resolve, &blank);
    PutNullsBack(keys, blank, meanings);
    return;
  }
  auto next = static_cast<uint32_t>(known_.size());
  size_t unseen = next;
  integers_.Number(keys.values, next, meanings);
  std::vector<std::string> spelled;
  for (size_t row = 0; unseen < next; ++row) {
    if (meanings[row] != unseen) continue;
    spelled.push_back(Concat(keys.values[row]));
    ++unseen;
  }
  new_texts_.assign(spelled.begin(), spelled.end());
  Learn(resolve, {meanings, keys.values.size()});
}

void KeyCache::LookEntries(const DictionaryKeys& keys, Resolver resolve, uint32_t* meanings) {
  if (!keys.same_entries) by_entry_.clear();
  by_entry_.resize(keys.entries.size(), kEntryNotLooked);
  std::vector<uint32_t> codes;
  std::vector<std::string_view> texts;
  for (size_t row = 0; row < keys.codes.size(); ++row) {
    const uint32_t code = keys.codes[row];
    meanings[row] = by_entry_[code];
    if (meanings[row] != kEntryNotLooked) continue;
    by_entry_[code] = kEntryQueued;
    codes.push_back(code);
    texts.push_back(keys.entries[code]);
  }
  if (codes.empty()) return;
  LookTexts(texts, resolve, meanings);
  for (size_t i = 0; i < codes.size(); ++i) by_entry_[codes[i]] = meanings[i];
  for (size_t row = 0; row < keys.codes.size(); ++row) meanings[row] = by_entry_[keys.codes[row]];
}

}  // namespace optnoise::internal
