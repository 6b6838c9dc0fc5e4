// The public values of one column, and which of them a cell means.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/status/statusor.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "optnoise/lib/tables/internal/key_index.h"
#include "optnoise/lib/tables/source.h"

namespace optnoise::internal {

// The name of a group: the cell without surrounding spaces and with its accents joined, or the cell
// itself if keys are exact.
std::string GroupName(std::string_view cell, bool exact);

class ValueList {
 public:
  // `column` is for errors. With `exact`, cells are compared byte for byte.
  ValueList(std::string column, bool exact) : column_(std::move(column)), exact_(exact) {}

  // Gives the value's place, which is a new one unless the list has that name already.
  absl::StatusOr<uint32_t> Add(std::string_view value);

  // A place, kLeftOut, or why the cell is bad. A cell means the value with its name, or else the
  // one value with its CanonicalKey.
  uint32_t Find(std::string_view cell) const;
  // Refuses a column whose type rules out a match, or makes two values one.
  absl::Status CheckType(KeyType type) const;

  const std::vector<std::string>& names() const { return names_; }

 private:
  uint32_t FindName(std::string_view name) const;
  uint32_t FindOwnKey(std::string_view key) const;
  void NoteCollision(uint32_t earlier);

  std::string column_;
  bool exact_;
  std::vector<std::string> names_;
  // A name that is a plain integer is in the first. Places are the numbers of both.
  IntegerIndex by_integer_;
  TextIndex by_name_;
  std::vector<bool> is_own_key_;  // By place. Only the other values are in by_key_.
  absl::flat_hash_map<std::string, uint32_t> by_key_;  // kLeftOut if several values have the key.
  std::string collision_;                              // Two such values, for an error.
  uint32_t types_ = 0;  // A bit for each KeyType that a value can match.
  bool has_ambiguous_date_ = false;
};

}  // namespace optnoise::internal
