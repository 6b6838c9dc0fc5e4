// Numbers the distinct values of a column of text: 0, 1, 2, ... as they first appear.
//
// Surrounding spaces are ignored, and so is letter case unless asked for. Text is UTF-8.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/strings/string_view.h>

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
  // Whether Add took two spellings that differ in letter case for one value.
  bool merged_case() const { return merged_case_; }

 private:
  std::string Key(absl::string_view trimmed) const;

  Case case_;
  bool merged_case_ = false;
  std::vector<std::string> names_;
  absl::flat_hash_map<std::string, int32_t> numbers_;
};

}  // namespace optnoise
