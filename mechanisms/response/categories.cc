#include "optnoise/mechanisms/response/categories.h"

#include <absl/strings/str_split.h>

#include "optnoise/lib/support/internal/text.h"
#include "optnoise/lib/support/status.h"

namespace optnoise {

using internal::FoldText;
using internal::TrimSpaces;

absl::StatusOr<Categories> Categories::Make(const std::vector<std::string>& names) {
  Categories categories;
  for (const std::string& name : names) {
    const int32_t expected = categories.size();
    if (FoldText(name).empty()) return Invalid("a category's name is empty");
    if (name.find(kSeparator) != std::string::npos) {
      return Invalid("the category '", name, "' holds a '", kSeparator,
                     "', which separates the categories of a report");
    }
    if (categories.labels_.Add(name) != expected) {
      return Invalid("duplicate category '", name,
                     "' (letter case and surrounding spaces do not tell categories apart)");
    }
  }
  return categories;
}

absl::StatusOr<int32_t> Categories::Find(std::string_view answer) const {
  if (const std::optional<int32_t> category = labels_.Find(answer)) return *category;
  return Invalid(answer.empty() ? "the answer is empty, and so" : "the answer is",
                 " not one of the categories");
}

absl::StatusOr<std::string> Categories::WriteReport(absl::Span<const int32_t> report) const {
  std::string text;
  for (const int32_t category : report) {
    if (category < 0 || category >= size()) return Invalid("the report is outside the categories");
    if (!text.empty()) text += kSeparator;
    text += names()[category];
  }
  return text;
}

absl::Status Categories::ReadReport(std::string_view text, std::vector<int32_t>& report) const {
  report.clear();
  if (TrimSpaces(text).empty()) return absl::OkStatus();
  for (const absl::string_view name :
       absl::StrSplit(absl::string_view(text.data(), text.size()), kSeparator)) {
    const std::optional<int32_t> category = labels_.Find({name.data(), name.size()});
    if (!category) return Invalid("the report holds a value that is not one of the categories");
    report.push_back(*category);
  }
  return absl::OkStatus();
}

}  // namespace optnoise
