// Numbers the distinct values of a column of text: 0, 1, 2, ... as they first appear.
//
// Surrounding spaces and the encoding of accents are ignored. Unless case is to match, so is all
// else that FoldText ignores.
#pragma once

#include <absl/container/flat_hash_set.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace optnoise {

class Labels {
 public:
  enum class Case { kIgnore, kMatch };
  explicit Labels(Case letter_case = Case::kIgnore) : case_(letter_case) {}

  // The value's number, new if need be.
  int32_t Add(std::string_view text);
  std::optional<int32_t> Find(std::string_view text) const;

  // Each value as it was first spelled, without surrounding spaces.
  const std::vector<std::string>& names() const { return names_; }
  // Whether Add took two spellings that differ in letter case, or the like, for one value.
  bool merged_case() const { return merged_case_; }

 private:
  // The set holds no text, which halves the time and memory for a column of unique values.
  struct Entry {
    uint32_t hash;
    int32_t number;
  };
  struct Query;
  struct Hash {
    using is_transparent = void;
    size_t operator()(const Entry& entry) const { return absl::Hash<uint32_t>()(entry.hash); }
    size_t operator()(const Query& query) const;
  };
  struct Equal {
    using is_transparent = void;
    bool operator()(const Entry& a, const Entry& b) const { return a.number == b.number; }
    bool operator()(const Entry& entry, const Query& query) const;
  };

  Case case_;
  bool merged_case_ = false;
  std::vector<std::string> names_;
  absl::flat_hash_set<Entry, Hash, Equal> entries_;
};

}  // namespace optnoise
