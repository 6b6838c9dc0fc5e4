#include "optnoise/lib/tables/internal/value_list.h"

#include <array>
#include <optional>

#include "optnoise/lib/numbers/internal/decimal.h"
#include "optnoise/lib/support/internal/text.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/lib/tables/internal/key_cache.h"
#include "optnoise/lib/tables/internal/moment.h"
#include "optnoise/lib/tables/keys.h"

namespace optnoise::internal {
namespace {

constexpr uint32_t TypeBit(KeyType type) { return 1U << static_cast<int>(type); }

uint32_t TypesThatMatch(const std::string& key) {
  uint32_t types = TypeBit(KeyType::kText);
  if (key == "true" || key == "false") return types | TypeBit(KeyType::kBoolean);
  if (const std::optional<Moment> moment = Moment::Parse(key)) {
    if (moment->is_date()) types |= TypeBit(KeyType::kDate);
    return types | TypeBit(moment->zoned ? KeyType::kZonedTime : KeyType::kTime);
  }
  if (SplitDecimal(key).ok()) types |= TypeBit(KeyType::kInteger) | TypeBit(KeyType::kReal);
  return types;
}

}  // namespace

std::string GroupName(std::string_view cell, bool exact) {
  return exact ? std::string(cell) : NormalizeText(TrimSpaces(cell));
}

absl::StatusOr<uint32_t> ValueList::Add(std::string_view value) {
  if (!IsAscii(value) && !IsUtf8(value)) {
    return Invalid("a value given for '", column_, "' is not UTF-8 text; save the list as UTF-8");
  }
  const auto place = static_cast<uint32_t>(names_.size());
  const auto [named, is_new] = by_name_.try_emplace(GroupName(value, exact_), place);
  if (!is_new) return named->second;
  names_.emplace_back(exact_ ? value : TrimSpaces(value));
  const std::string key = CanonicalKey(value);
  if (!IsMissingKey(value)) types_ |= TypesThatMatch(key);
  has_ambiguous_date_ |= IsAmbiguousDate(key);
  const auto [keyed, is_alone] = by_key_.try_emplace(key, place);
  if (is_alone) return place;
  if (collision_.empty()) collision_ = Concat('\'', names_[keyed->second], "' and '", value, '\'');
  keyed->second = kLeftOut;
  return place;
}

uint32_t ValueList::Find(std::string_view cell) const {
  if (!IsAscii(cell) && !IsUtf8(cell)) return kNotUtf8;
  if (const auto named = by_name_.find(GroupName(cell, exact_)); named != by_name_.end()) {
    return named->second;
  }
  const std::string key = CanonicalKey(cell);
  // A list of dates declares the column's type. It then holds no ambiguous date itself, so the same
  // cells are bad whichever dates it holds, and no choice of them tests for a row.
  const bool of_dates = (types_ & (TypeBit(KeyType::kTime) | TypeBit(KeyType::kZonedTime))) != 0;
  if (of_dates && !has_ambiguous_date_ && IsAmbiguousDate(key)) return kAmbiguousDate;
  if (exact_) return kLeftOut;
  const auto keyed = by_key_.find(key);
  return keyed == by_key_.end() ? kLeftOut : keyed->second;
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
