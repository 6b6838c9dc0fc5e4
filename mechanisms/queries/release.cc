#include "optnoise/mechanisms/queries/internal/release.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <tuple>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/support/status.h"

namespace optnoise {
namespace {

using internal::DefaultFloatingPoint;
using internal::kInfinity;

struct ShownGroup {
  std::string_view name;
  const GroupTotals* totals;
  double number = kInfinity;  // What the name says, if it is a number.
};

double NumberInName(std::string_view name) {
  double number = 0;
  const auto read = std::from_chars(name.data(), name.data() + name.size(), number);
  const bool whole = read.ec == std::errc() && read.ptr == name.data() + name.size();
  if (whole && std::isfinite(number)) return number;
  return kInfinity;
}

// The order is a function of the selected names alone.
absl::StatusOr<std::vector<ShownGroup>> SelectGroups(const GroupSelector& selector,
                                                     const TableTotals& totals) {
  std::vector<int64_t> people;
  people.reserve(totals.groups.size());
  for (const auto& [name, group] : totals.groups) people.push_back(group.people);
  OPTNOISE_ASSIGN_OR_RETURN(const std::vector<bool> selected, selector.Select(people));
  std::vector<ShownGroup> shown;
  size_t index = 0;
  for (const auto& [name, group] : totals.groups) {
    if (selected[index++]) shown.push_back({name, &group, NumberInName(name)});
  }
  std::sort(shown.begin(), shown.end(), [](const ShownGroup& a, const ShownGroup& b) {
    return std::tie(a.number, a.name) < std::tie(b.number, b.name);
  });
  return shown;
}

std::vector<ShownGroup> ListedGroups(const TableTotals& totals, const GroupTotals& nobody) {
  const std::optional<std::vector<std::string>>& list = totals.shape->spec.public_groups;
  std::vector<ShownGroup> shown;
  const auto show = [&](std::string_view name) {
    const auto group = totals.groups.find(absl::string_view(name.data(), name.size()));
    shown.push_back({name, group == totals.groups.end() ? &nobody : &group->second});
  };
  if (list) {
    for (const std::string& name : *list) show(name);
  } else {
    show("");
  }
  return shown;
}

}  // namespace

absl::StatusOr<ReleasedTable> ReleaseTotals(const Design& design, const Estimator& estimator,
                                            const TableTotals& totals) {
  const DefaultFloatingPoint environment;
  const GroupTotals nobody(totals.shape->columns.size());
  OPTNOISE_ASSIGN_OR_RETURN(
      const std::vector<ShownGroup> shown,
      design.selector ? SelectGroups(*design.selector, totals) : ListedGroups(totals, nobody));
  ReleasedTable table;
  table.reserve(shown.size());
  for (const ShownGroup& group : shown) table.push_back({std::string(group.name), {}});
  if (!design.noise) return table;

  const std::vector<Measurement>& measurements = design.layout.measurements;
  const size_t stride = measurements.size();
  std::vector<absl::int128> exact(design.noise->dimension());
  std::vector<double> noisy(exact.size());
  const size_t at_once = exact.size() / stride;  // One group, or all that are listed.
  for (size_t first = 0; first < shown.size(); first += at_once) {
    for (size_t i = 0; i < exact.size(); ++i) {
      exact[i] = measurements[i % stride].Of(*shown[first + i / stride].totals);
    }
    OPTNOISE_RETURN_IF_ERROR(design.noise->Add(exact, absl::MakeSpan(noisy)));
    for (size_t i = 0; i < at_once; ++i) {
      table[first + i].figures = estimator.Figures(&noisy[i * stride]);
    }
  }
  return table;
}

}  // namespace optnoise
