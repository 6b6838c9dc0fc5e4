#include "optnoise/lib/tables/csv/group_list.h"

#include <absl/strings/str_join.h>

#include <algorithm>

#include "optnoise/lib/support/status.h"
#include "optnoise/lib/tables/csv/table_reader.h"

namespace optnoise {

absl::StatusOr<std::vector<std::vector<std::string>>> ReadGroupList(
    const std::string& path, const std::vector<std::string>& columns) {
  absl::StatusOr<TableReader> list =
      TableReader::FromFile(path, columns, {.multiline = Multiline::kYes, .is_public = true});
  if (!list.ok()) {
    return absl::Status(list.status().code(), Concat(list.status().message(),
                                                     ". A list of groups starts with the header '",
                                                     absl::StrJoin(columns, ","), "'"));
  }
  if (list->named_width() > columns.size()) {
    return Invalid(list->name(), " must have ",
                   columns.size() == 1 ? "one column" : Concat(columns.size(), " columns"),
                   ": it is a public list, and every group on it is published");
  }
  list->OnProgress([&](int64_t bytes_read, int64_t size) {
    if (std::max(bytes_read, size) <= kMostGroupListBytes) return absl::OkStatus();
    return Invalid(list->name(), " is over the limit of ", kMostGroupListBytes, " bytes");
  });
  std::vector<std::vector<std::string>> groups;
  while (list->Next()) {
    std::vector<std::string>& group = groups.emplace_back();
    for (size_t column = 0; column < columns.size(); ++column)
      group.emplace_back(list->Text(column));
  }
  OPTNOISE_RETURN_IF_ERROR(list->status());
  return groups;
}

}  // namespace optnoise
