#include "optnoise/mechanisms/statistics/internal/ranks/value_grid.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include "optnoise/lib/support/status.h"

namespace optnoise::internal {

namespace {

// A radix sort that stops at runs of a few entries, which insertion then puts in order. This is
// most of a median's time, and Boost's spreadsort takes over twice as long.
void SortRoughly(absl::Span<BucketWeight> entries, BucketWeight* spare) {
  constexpr size_t kShortRun = 12;
  constexpr size_t kMostBins = 1 << 15;
  int64_t least = INT64_MAX;
  int64_t most = INT64_MIN;
  for (const BucketWeight& entry : entries) {
    least = std::min(least, entry.bucket);
    most = std::max(most, entry.bucket);
  }
  if (least == most) return;
  const auto span = static_cast<uint64_t>(most - least);
  const int shift =
      static_cast<int>(std::bit_width(span / std::min(4 * entries.size(), kMostBins)));
  std::vector<size_t> ends((span >> shift) + 1);
  for (const BucketWeight& entry : entries) ++ends[(entry.bucket - least) >> shift];
  size_t start = 0;
  for (size_t& end : ends) {
    const size_t size = std::exchange(end, start);
    start += size;
  }
  for (const BucketWeight& entry : entries) spare[ends[(entry.bucket - least) >> shift]++] = entry;
  std::copy_n(spare, entries.size(), entries.begin());
  start = 0;
  for (const size_t end : ends) {
    if (end - start > kShortRun) SortRoughly(entries.subspan(start, end - start), spare);
    start = end;
  }
}

}  // namespace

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
    Histogram spare(entries.size());
    SortRoughly(absl::MakeSpan(entries), spare.data());
    for (size_t i = 1; i < entries.size(); ++i) {
      const BucketWeight entry = entries[i];
      size_t place = i;
      for (; place > 0 && entries[place - 1].bucket > entry.bucket; --place) {
        entries[place] = entries[place - 1];
      }
      entries[place] = entry;
    }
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
