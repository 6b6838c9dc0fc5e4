// Many people's reports, in two flat arrays.
#pragma once

#include <absl/types/span.h>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace optnoise {

struct Reports {
  size_t size() const { return ends.size(); }
  absl::Span<const int32_t> operator[](size_t person) const {
    const int64_t start = person == 0 ? 0 : ends[person - 1];
    return {members.data() + start, static_cast<size_t>(ends[person] - start)};
  }

  std::vector<int32_t> members;  // The categories of one report after another.
  std::vector<int64_t> ends;     // Where each report ends in `members`.
};

}  // namespace optnoise
