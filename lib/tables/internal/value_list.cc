#include "optnoise/lib/tables/internal/value_list.h"

#include <array>
#include <optional>
#include <utility>

#include "optnoise/lib/numbers/internal/decimal.h"
#include "optnoise/lib/support/internal/text.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/lib/tables/internal/key_cache.h"
#include "optnoise/lib/tables/internal/moment.h"
#include "optnoise/lib/tables/keys.h"

namespace optnoise::internal {
namespace {

constexpr uint32_t TypeBit(KeyType type) { return 1U << static_cast<int>(type); }

constexpr uint32_t kNumberTypes =
    TypeBit(KeyType::kText) | TypeBit(KeyType::kInteger) | TypeBit(KeyType::kReal);

uint32_t TypesThatMatch(const std::string& key) {
  uint32_t types = TypeBit(KeyType::kText);
  if (key == "true" || key == "false") return types | TypeBit(KeyType::kBoolean);
  if (const std::optional<Moment> moment = Moment::Parse(key)) {
    if (moment->is_date()) types |= TypeBit(KeyType::kDate);
    return types | TypeBit(moment->zoned ? KeyType::kZonedTime : KeyType::kTime);
  }
  return SplitDecimal(key).ok() ? kNumberTypes : types;
}

}  // namespace

std::string GroupName(std::string_view cell, bool exact) {
  return exact ? std::string(cell) : NormalizeText(TrimSpaces(cell));
}

absl::StatusOr<uint32_t> ValueList::Add(std::string_view value) {
  if (!IsUtf8(value)) {
    return Invalid("a value given for '", column_, "' is not UTF-8 text; save the list as UTF-8");
  }
  const auto place = static_cast<uint32_t>(names_.size());
  const std::string name = GroupName(value, exact_);
  const std::optional<int64_t> integer = PlainInteger(name);
  uint32_t next = place;
  uint32_t found = 0;
  if (integer) {
    by_integer_.Number({*integer}, next, &found);
  } else {
    by_name_.Number({name}, next, &found);
  }
  if (found != place) return found;
  names_.emplace_back(exact_ ? value : TrimSpaces(value));
  const std::string key = integer ? name : CanonicalKey(value);
  if (integer || !IsMissingKey(value)) types_ |= integer ? kNumberTypes : TypesThatMatch(key);
  has_ambiguous_date_ |= !integer && IsAmbiguousDate(key);
  is_own_key_.push_back(key == name);
  const auto keyed = by_key_.empty() ? by_key_.end() : by_key_.find(key);
  if (keyed != by_key_.end()) {
    NoteCollision(std::exchange(keyed->second, kLeftOut));
  } else if (key != name) {
    const uint32_t earlier = FindOwnKey(key);
    by_key_.emplace(key, earlier == kNoKey ? place : kLeftOut);
    if (earlier != kNoKey) NoteCollision(earlier);
  }
  return place;
}

void ValueList::NoteCollision(uint32_t earlier) {
  if (collision_.empty())
    collision_ = Concat('\'', names_[earlier], "' and '", names_.back(), '\'');
}

uint32_t ValueList::FindName(std::string_view name) const {
  const std::optional<int64_t> integer = PlainInteger(name);
  return integer ? by_integer_.Find(*integer) : by_name_.Find(name);
}

uint32_t ValueList::FindOwnKey(std::string_view key) const {
  const uint32_t place = FindName(key);
  return place != kNoKey && is_own_key_[place] ? place : kNoKey;
}

uint32_t ValueList::Find(std::string_view cell) const {
  if (const uint32_t place = FindName(cell); place != kNoKey) return place;
  if (!IsUtf8(cell)) return kNotUtf8;
  if (const uint32_t place = FindName(GroupName(cell, exact_)); place != kNoKey) return place;
  const std::string key = CanonicalKey(cell);
  // A list of dates declares the column's type. It then holds no ambiguous date itself, so the same
  // cells are bad whichever dates it holds, and no choice of them tests for a row.
  const bool of_dates = (types_ & (TypeBit(KeyType::kTime) | TypeBit(KeyType::kZonedTime))) != 0;
  if (of_dates && !has_ambiguous_date_ && IsAmbiguousDate(key)) return kAmbiguousDate;
  if (exact_) return kLeftOut;
  const auto keyed = by_key_.find(key);
  return keyed == by_key_.end() ? FindOwnKey(key) : keyed->second;
}

absl::Status ValueList::CheckType(KeyType type) const {
  static constexpr std::array<std::string_view, 7> kTypeNames = {"text",
                                                                 "integers",
                                                                 "numbers",
                                                                 "booleans",
                                                                 "dates",
                                                                 "times without a zone",
                                                                 "times with a zone"};
  if (type == KeyType::kText) return absl::OkStatus();
  const std::string_view holds = kTypeNames[static_cast<size_t>(type)];
  if (types_ != 0 && (types_ & TypeBit(type)) == 0) {
    return Invalid("the column '", column_, "' holds ", holds,
                   ", and none of the values given for it can match that type");
  }
  if (collision_.empty()) return absl::OkStatus();
  return Invalid("the column '", column_, "' holds ", holds, ", so its listed values ", collision_,
                 " are the same");
}

}  // namespace optnoise::internal
