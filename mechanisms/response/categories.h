// The public list of a question's answers, between text and the numbers that protocols take.
//
//   absl::StatusOr<Categories> categories = Categories::Make({"Yes", "No"});
//   absl::StatusOr<int32_t> answer = categories->Find(" yes");  // 0
//
// The list must not come from the answers: that a rare one is on it would give it away.
#pragma once

#include <absl/status/statusor.h>
#include <absl/types/span.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "optnoise/lib/information/labels.h"

namespace optnoise {

class Categories {
 public:
  static constexpr char kSeparator = '|';  // Between the categories of a report.

  // Names must differ in more than letter case and surrounding spaces.
  static absl::StatusOr<Categories> Make(const std::vector<std::string>& names);

  int32_t size() const { return static_cast<int32_t>(names().size()); }
  const std::vector<std::string>& names() const { return labels_.names(); }

  // Ignores what FoldText does, such as letter case. Errors never quote the text.
  absl::StatusOr<int32_t> Find(std::string_view answer) const;

  // As "a|c", and "" for the empty set. It is always the list's spelling, since a person's own
  // would show that their answer was kept.
  absl::StatusOr<std::string> WriteReport(absl::Span<const int32_t> report) const;
  // Replaces `report` by the categories of such a text.
  absl::Status ReadReport(std::string_view text, std::vector<int32_t>& report) const;

 private:
  Categories() = default;

  Labels labels_;
};

}  // namespace optnoise
