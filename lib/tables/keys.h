// Which spellings of an identifier mean the same person or group.
#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <string_view>

namespace optnoise {

// What two identifiers mean if they have one CanonicalKey, as "aB" and "Ab" do, or "1.1" and
// "1.10". Either guess can weaken the guarantee.
enum class PersonKeys {
  // The second is refused. Surrounding spaces and the encoding of accents make no second spelling.
  // Under BadCells::kSkip, which refuses nothing, they are merged and the holder is told.
  kChecked,
  // Two people: people and listed groups are compared byte for byte. One person under k spellings
  // has only the protection of a group of k.
  kExact,
  // One person. If they are really two, adding the second replaces the first one's contribution,
  // which is a removal and an addition: each gets 2 epsilon and (1 + exp(epsilon)) delta.
  kMerged,
};

// "checked", "exact" or "merged".
absl::StatusOr<PersonKeys> ParsePersonKeys(std::string_view name);

// One spelling for texts that differ only in letter case, width, invisible characters, spacing, the
// shape of quotes and dashes, or how a number or a time is written: " Ann  LEE" is "ann lee",
// "007", "7.0" and "+7" are all "7", and "2024-01-05T00:00" is "2024-01-05". Hexadecimal digits
// alone, as in "0E8", are no number with an exponent.
std::string CanonicalKey(std::string_view text);

// Whether a cell is blank, or is one of the marks that programs write for no value, such as NULL.
bool IsMissingKey(std::string_view text);

}  // namespace optnoise
