#include "optnoise/mechanisms/statistics/internal/ranks/value_grid.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include "optnoise/lib/support/internal/large_pages.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/scaling/internal/parallel.h"

namespace optnoise::internal {

namespace {

// These tune speed only.
constexpr size_t kShortRun = 12;
constexpr size_t kBinsPerItem = 2;
constexpr size_t kMostBins = 1 << 13;
constexpr size_t kLeastToShare = 1 << 17;

int64_t BucketIn(int64_t row) { return row; }
int64_t BucketIn(const BucketWeight& entry) { return entry.bucket; }

template <class Item>
void SortByInsertion(absl::Span<Item> items) {
  for (size_t i = 1; i < items.size(); ++i) {
    const Item item = items[i];
    size_t place = i;
    for (; place > 0 && BucketIn(items[place - 1]) > BucketIn(item); --place) {
      items[place] = items[place - 1];
    }
    items[place] = item;
  }
}

// Moves the items into bins of rising buckets, and gives where each ends. Gives no bins if the
// buckets are all the same.
template <class Item>
std::vector<size_t> SortIntoBins(absl::Span<Item> items, Item* spare) {
  int64_t least = INT64_MAX;
  int64_t most = INT64_MIN;
  for (const Item& item : items) {
    least = std::min(least, BucketIn(item));
    most = std::max(most, BucketIn(item));
  }
  if (least >= most) return {};
  const auto span = static_cast<uint64_t>(most - least);
  const int shift =
      static_cast<int>(std::bit_width(span / std::min(kBinsPerItem * items.size(), kMostBins)));
  std::vector<size_t> ends((span >> shift) + 1);
  for (const Item& item : items) ++ends[(BucketIn(item) - least) >> shift];
  size_t start = 0;
  for (size_t& end : ends) {
    const size_t size = std::exchange(end, start);
    start += size;
  }
  for (const Item& item : items) spare[ends[(BucketIn(item) - least) >> shift]++] = item;
  std::copy_n(spare, items.size(), items.begin());
  return ends;
}

// A radix sort that stops at runs of a few items, which insertion then puts in order. This is
// most of a median's time, and Boost's spreadsort takes over twice as long.
template <class Item>
void SortRoughly(absl::Span<Item> items, Item* spare) {
  size_t start = 0;
  for (const size_t end : SortIntoBins(items, spare)) {
    if (end - start > kShortRun) SortRoughly(items.subspan(start, end - start), spare);
    start = end;
  }
}

template <class Item>
void SortByBucket(std::vector<Item>& items) {
  if (std::ranges::is_sorted(items, {}, [](const Item& item) { return BucketIn(item); })) return;
  LargeVector<Item> spare(items.size());
  const auto sort_part = [&](size_t start, size_t end) {
    const absl::Span<Item> part(items.data() + start, end - start);
    if (part.size() > kShortRun) SortRoughly(part, spare.data() + start);
    SortByInsertion(part);
  };
  if (items.size() < kLeastToShare) {
    sort_part(0, items.size());
    return;
  }
  const std::vector<size_t> ends = SortIntoBins(absl::MakeSpan(items), spare.data());
  RunInParallel(ends.size(), items.size(),
                [&](size_t bin) { sort_part(bin == 0 ? 0 : ends[bin - 1], ends[bin]); });
}

// Both are sorted, and so is the result.
Histogram Interleaved(const Histogram& entries, const std::vector<int64_t>& rows) {
  Histogram all(entries.size() + rows.size());
  auto next = all.begin();
  auto entry = entries.begin();
  for (const int64_t bucket : rows) {
    while (entry != entries.end() && entry->bucket < bucket) *next++ = *entry++;
    *next++ = {bucket, 1};
  }
  std::copy(entry, entries.end(), next);
  return all;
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

Histogram Merged(Histogram entries, std::vector<int64_t> rows) {
  SortByBucket(entries);
  if (!rows.empty()) {
    SortByBucket(rows);
    entries = Interleaved(entries, rows);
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
