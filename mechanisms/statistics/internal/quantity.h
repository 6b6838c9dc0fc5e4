// What a statistic has added up from the rows. The query keeps it exactly, for each group, holds
// each person to the limits, and merges and stores it, so a statistic has no state of its own.
#pragma once

#include <absl/types/span.h>

#include <functional>
#include <optional>
#include <string>

namespace optnoise::internal {

struct Quantity {
  enum class Kind {
    kPeople,     // 1 for each person in the group.
    kRows,       // 1 for each row.
    kSum,        // What `of_values` makes of each row.
    kHistogram,  // 1 for each row, in the bucket that `of_values` gives it.
  };
  enum class Scaling {
    kNone,
    // By the weight that brings the person's rows within the table's limit on rows. Summands are
    // whole numbers of at most kMostSummand in size, unless nobody is scaled.
    kByRows,
    // By the size of the person's own totals of this quantity, to `limit` or one chosen later.
    kByOwnSize,
  };
  static constexpr double kMostSummand = 0x1p40;

  // Says what is added up. Statistics that give the same key and scaling share one quantity.
  std::string key;
  Kind kind = Kind::kSum;
  Scaling scaling = Scaling::kByRows;

  // For kSum and kHistogram: a place in Query::columns(), and a function of each value alone, which
  // may be NaN or infinite. It gives a finite summand, or a bucket: a whole number below 2^53 in
  // size, or NaN for none.
  size_t input = 0;
  std::function<void(absl::Span<const double> values, absl::Span<double> results)> of_values = {};

  std::optional<double> limit = {};  // For kByOwnSize, in the L1 norm.
  // For a sum by its own size with no limit. If set, people are kept as person_profile.h says, and
  // this is the quantity that counts their rows with a value.
  std::optional<size_t> profile_rows = {};
  double most_summand = kMostSummand;  // In size. Stored totals are checked against it.
};

inline Quantity PeopleByOwnSize() {
  return {"people", Quantity::Kind::kPeople, Quantity::Scaling::kByOwnSize};
}
inline Quantity RowsByOwnSize() {
  return {"rows", Quantity::Kind::kRows, Quantity::Scaling::kByOwnSize};
}

}  // namespace optnoise::internal
