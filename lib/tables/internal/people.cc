#include "optnoise/lib/tables/internal/people.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <functional>
#include <optional>
#include <variant>

#include "optnoise/lib/support/internal/text.h"
#include "optnoise/lib/tables/internal/total_labels.h"

namespace optnoise::internal {
namespace {

// Surrounding spaces and the encoding of accents make no second spelling.
uint64_t SpellingHash(std::string_view cell, std::string_view key) {
  std::string_view spelling = TrimSpaces(cell);
  if (spelling == key) return 0;
  std::string normalized;
  if (!IsAscii(spelling)) spelling = normalized = NormalizeText(spelling);
  return spelling == key ? 0 : std::hash<std::string_view>()(spelling) | 1;
}

}  // namespace

uint32_t ReadPersonKey(std::string_view cell, PersonKeys rule, std::string& key) {
  if (rule == PersonKeys::kExact) {
    key = cell;
    return TrimSpaces(cell).empty() ? kLeftOut : 0;
  }
  // Other spellings of such text could not be recognised, and would pass for other people.
  if (!IsAscii(cell)) {
    if (cell.size() > kMostNormalizedBytes) return kTooLong;
    if (!IsUtf8(cell)) return kNotUtf8;
  }
  key = CanonicalKey(cell);
  return key.empty() || IsMissingKey(cell) ? kLeftOut : 0;
}

void PersonNumbers::Look(const BatchColumn& column, uint32_t* meanings) {
  if (!has_respelled_integer_) {
    const auto* integers = std::get_if<IntegerKeys>(&column);
    if (integers != nullptr && integers->is_null.empty()) {
      NumberIntegers(integers->values, meanings);
      return;
    }
    if (integers != nullptr) {
      NumberIntegers(PresentValues(*integers), meanings);
      PutNullsBack(*integers, kLeftOut, meanings);
      return;
    }
    const auto* texts = std::get_if<TextKeys>(&column);
    if (texts != nullptr && LookPlainIntegers(texts->texts, meanings)) return;
  }
  cells_.Look(
      column, [this](auto cells, uint32_t* resolved) { Resolve(cells, resolved); }, meanings);
}

uint32_t PersonNumbers::Recall(std::string_view text) const {
  const std::optional<int64_t> integer = has_respelled_integer_ ? std::nullopt : PlainInteger(text);
  return integer ? integer_keys_.Find(*integer) : cells_.Recall(text);
}

bool PersonNumbers::IsSlow(const BatchColumn& column) const {
  return !std::holds_alternative<IntegerKeys>(column) || integer_keys_.hashes_keys();
}

void PersonNumbers::PublishHashes() {
  hashes_.insert(hashes_.end(), new_hashes_.begin(), new_hashes_.end());
  new_hashes_.clear();
}

void PersonNumbers::NumberIntegers(absl::Span<const int64_t> keys, uint32_t* people) {
  integer_keys_.Number(keys, size_, people);
  for (size_t row = 0; hashed_ < size_; ++row) {
    if (people[row] != hashed_) continue;
    const uint64_t product = static_cast<uint64_t>(keys[row]) * 0x9E37'79B9'7F4A'7C15;
    new_hashes_.push_back(product ^ product >> 32);
    ++hashed_;
  }
}

bool PersonNumbers::LookPlainIntegers(absl::Span<const std::string_view> texts,
                                      uint32_t* meanings) {
  integers_.resize(texts.size());
  for (size_t row = 0; row < texts.size(); ++row) {
    const std::optional<int64_t> integer = PlainInteger(texts[row]);
    if (!integer) return false;
    integers_[row] = *integer;
  }
  NumberIntegers(integers_, meanings);
  return true;
}

uint32_t PersonNumbers::CheckSpelling(uint32_t person, bool is_new, uint64_t spelling) {
  if (is_new) {
    if (spelling == 0) return person;
    spellings_.resize(person);
    spellings_.push_back(spelling);
    return person;
  }
  if (spelling == (person < spellings_.size() ? spellings_[person] : 0)) return person;
  if (bad_cells_ == BadCells::kStop) return kSecondSpelling;
  // Leaving the later spelling out would let one row decide whether another counts.
  ++respelled_;
  return person;
}

void PersonNumbers::Resolve(absl::Span<const std::string_view> cells, uint32_t* meanings) {
  uint32_t unseen = size_;
  if (keys_.size() < cells.size()) keys_.resize(cells.size());
  // Text keys are numbered in runs, which lets the index fetch them together.
  const auto end_run = [&](size_t end) {
    uint32_t* people = meanings + end - run_.size();
    text_keys_.Number(run_, size_, people);
    for (size_t i = 0; hashed_ < size_; ++i) {
      if (people[i] != hashed_) continue;
      new_hashes_.push_back(std::hash<std::string_view>()(run_[i]));
      ++hashed_;
    }
    run_.clear();
  };
  for (size_t i = 0; i < cells.size(); ++i) {
    std::string& key = keys_[i];
    meanings[i] = ReadPersonKey(cells[i], rule_, key);
    if (meanings[i] == 0 &&
        std::none_of(key.begin(), key.end(), [](char c) { return absl::ascii_isdigit(c); }) &&
        IsTotalLabel(cells[i])) {
      has_total_label_ = true;
      if (skips_totals_) meanings[i] = kTotalLabel;
    }
    if (meanings[i] != 0) {
      end_run(i);
    } else if (const std::optional<int64_t> integer = PlainInteger(key)) {
      end_run(i);
      NumberIntegers({&*integer, 1}, &meanings[i]);
      has_respelled_integer_ |= rule_ == PersonKeys::kChecked && TrimSpaces(cells[i]) != key;
    } else {
      run_.push_back(key);
    }
  }
  end_run(cells.size());
  if (rule_ != PersonKeys::kChecked) return;
  for (size_t i = 0; i < cells.size(); ++i) {
    if (meanings[i] >= kLeastMark) continue;
    const bool is_new = meanings[i] == unseen;
    unseen += is_new ? 1 : 0;
    meanings[i] = CheckSpelling(meanings[i], is_new, SpellingHash(cells[i], keys_[i]));
  }
}

}  // namespace optnoise::internal
