#include "optnoise/mechanisms/statistics/internal/ranks/value_grid.h"

#include <algorithm>
#include <array>
#include <boost/sort/spreadsort/integer_sort.hpp>
#include <charconv>
#include <cmath>

#include "optnoise/lib/support/status.h"

namespace optnoise::internal {

double ShortValue(int64_t bucket) {
  const double point = GridPoint(bucket);
  std::array<char, 32> text{};
  const char* end =
      std::to_chars(text.begin(), text.end(), point, std::chars_format::general, 12).ptr;
  double rounded = point;
  std::from_chars(text.data(), end, rounded);
  return BucketOf(rounded) == bucket ? rounded : point;
}

Quantity HistogramOf(const AskedFigure& figure) {
  const double low = figure.of.has_bounds() ? figure.of.low : -HUGE_VAL;
  const double high = figure.of.has_bounds() ? figure.of.high : HUGE_VAL;
  const auto of_values = [low, high](absl::Span<const double> values, absl::Span<double> buckets) {
    for (size_t i = 0; i < values.size(); ++i) {
      buckets[i] = std::isnan(values[i])
                       ? values[i]
                       : static_cast<double>(BucketOf(std::clamp(values[i], low, high)));
    }
  };
  return {.key = Concat("histogram of ", figure.input, " in ", low, ':', high),
          .kind = Quantity::Kind::kHistogram,
          .input = figure.input,
          .of_values = of_values};
}

std::vector<std::vector<AskedFigure>> ByColumnAndBounds(const std::vector<AskedFigure>& figures) {
  std::vector<std::vector<AskedFigure>> sets;
  for (const AskedFigure& figure : figures) {
    const auto found =
        std::ranges::find_if(sets, [&](const auto& set) { return set[0].of == figure.of; });
    (found == sets.end() ? sets.emplace_back() : *found).push_back(figure);
  }
  return sets;
}

Histogram Merged(Histogram entries) {
  if (!std::ranges::is_sorted(entries, {}, &BucketWeight::bucket)) {
    boost::sort::spreadsort::integer_sort(
        entries.begin(), entries.end(),
        [](const BucketWeight& entry, unsigned shift) { return entry.bucket >> shift; },
        [](const BucketWeight& a, const BucketWeight& b) { return a.bucket < b.bucket; });
  }
  size_t kept = 0;
  for (const BucketWeight& entry : entries) {
    if (kept > 0 && entries[kept - 1].bucket == entry.bucket) {
      entries[kept - 1].weight += entry.weight;
    } else {
      entries[kept++] = entry;
    }
  }
  entries.resize(kept);
  return entries;
}

}  // namespace optnoise::internal
