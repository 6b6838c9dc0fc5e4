#include "optnoise/mechanisms/accumulation/internal/table_totals.h"

#include <absl/container/flat_hash_map.h>

#include "optnoise/lib/support/status.h"
#include "optnoise/lib/tables/internal/reading_notices.h"

namespace optnoise::internal {

absl::int128 TableTotals::rows() const {
  absl::int128 sum = 0;
  tallies[kRowsQuantity].ForEach([&sum](const TallyEntry& entry) { sum += entry.amount; });
  return sum;
}

absl::Status TableTotals::Merge(const TableTotals& other) {
  for (const absl::uint128 source : other.sources) {
    if (sources.contains(source)) {
      return Invalid("this partial result is already merged in, and its people would count twice");
    }
  }
  if (rows() + other.rows() > kMostRows) {
    return Invalid("a table may have at most ", kMostRows, " rows");
  }
  sources.insert(other.sources.begin(), other.sources.end());
  report = AddReports(report, other.report);

  // The other's names are the keys, so that merging a small part into a large one is cheap.
  constexpr uint32_t kNew = UINT32_MAX;
  std::vector<uint32_t> cells(other.names.size(), kNew);
  absl::flat_hash_map<absl::Span<const std::string>, size_t> others;
  others.reserve(other.names.size());
  for (size_t cell = 0; cell < other.names.size(); ++cell) others.emplace(other.names[cell], cell);
  for (uint32_t cell = 0; cell < names.size(); ++cell) {
    if (const auto same = others.find(names[cell]); same != others.end())
      cells[same->second] = cell;
  }
  for (size_t cell = 0; cell < cells.size(); ++cell) {
    if (cells[cell] != kNew) continue;
    cells[cell] = static_cast<uint32_t>(names.size());
    names.push_back(other.names[cell]);
  }
  for (size_t i = 0; i < tallies.size(); ++i) tallies[i].Merge(other.tallies[i], cells);
  return absl::OkStatus();
}

}  // namespace optnoise::internal
