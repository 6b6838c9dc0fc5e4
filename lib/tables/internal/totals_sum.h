// Notices a row that is the total of the others, whatever its label.
#pragma once

#include <absl/types/span.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace optnoise::internal {

// Finds a row that is the sum of all the others in every column.
class TotalsSum {
 public:
  // Every row has as many values. One that is not finite counts as 0.
  void Add(int64_t row_number, absl::Span<const double> values);
  // It must be the first, the last or the largest, and have at least two others that are not 0.
  std::optional<int64_t> RowThatAddsUp() const;

 private:
  struct Row {
    int64_t number = 0;
    std::vector<double> values;
  };
  bool AddsUp(const Row& row) const;

  std::vector<double> sums_;
  int64_t nonzero_rows_ = 0;
  Row first_;
  Row last_;
  Row largest_;
  double largest_size_ = 0;
};

// The notice for such a row. `place` is "FILE, line 7".
std::string AddsUpNotice(std::string_view place);

}  // namespace optnoise::internal
