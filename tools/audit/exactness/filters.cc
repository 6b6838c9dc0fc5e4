#include <absl/strings/str_format.h>

#include <iostream>
#include <map>

#include "optnoise/lib/noise/internal/joint/hourglass.h"
#include "optnoise/lib/noise/internal/noise.h"
#include "optnoise/lib/noise/internal/scalar/selection_threshold.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/response/internal/dice.h"
#include "optnoise/tools/audit/exactness/checks.h"
#include "optnoise/tools/audit/exactness/filter_check.h"
#include "optnoise/tools/audit/noise_cases.h"

namespace optnoise {
namespace {

using internal::FairDie;
using internal::ForEachSimdTarget;
using internal::Grid;
using internal::HourglassNoise;
using internal::kGroup;
using internal::kUniformMask;
using internal::LoadedDie;
using internal::SelectionThreshold;
using internal::Transform;

struct FilterCase {
  Transform transform;
  Grid grid;
  bool integers;
};
using FilterFamilies = std::map<std::string, std::vector<FilterCase>>;

std::string FamilyOf(const NoisePlan& plan) {
  if (plan.mechanism.starts_with("truncated")) return "truncated";
  if (plan.mechanism != "joint-staircase") return plan.mechanism;
  const Sensitivity::Kind kind = plan.request.sensitivity.kind();
  if (kind == Sensitivity::Kind::kValues) return "joint-cube";
  return kind == Sensitivity::Kind::kL1 ? "joint-l1" : "joint-l2";
}

absl::StatusOr<FilterFamilies> AllFilterFamilies() {
  FilterFamilies families;
  for (const NoiseCase& test : NoiseCases()) {
    OPTNOISE_ASSIGN_OR_RETURN(const NoisePlan plan, PlanNoise(test.form, test.request, test.type));
    const Grid grid = plan.noise->GridFor(plan.type == ValueType::kInteger);
    families[FamilyOf(plan)].push_back(
        {plan.noise->InCells(grid), grid, test.type == ValueType::kInteger});
  }
  for (const double epsilon : {0.1, 4.0}) {
    const HourglassNoise hourglass(epsilon, 0.3);
    const Grid grid = Grid::ForReals(hourglass.OfSum().TypicalSize());
    families["hourglass"].push_back({hourglass.InCells(grid), grid, false});
    families["coins"].push_back(
        {LoadedDie(epsilon < 1 ? 1 : 99, epsilon, 1, 1).transform(), {}, true});
    OPTNOISE_ASSIGN_OR_RETURN(const auto threshold, SelectionThreshold::Create(epsilon, 1e-6));
    families["selection"].push_back({threshold.AsNoise(), {}, true});
  }
  families["coins"].push_back({FairDie(1000).transform(), {}, true});
  return families;
}

// Of every 16 batches, one has uniforms close to 0 and 1, where the transforms are steepest, and
// two have inputs aimed at the edges of cells.
FilterFindings RunFilterCase(const FilterCase& test, int64_t results, std::mt19937_64& engine) {
  constexpr size_t kBatchGroups = 37;  // No multiple of four, so both of the filter's loops run.
  FilterCheck check(test.transform, test.grid, test.integers);
  std::vector<uint64_t> words(kBatchGroups * kGroup * test.transform.uniforms);
  for (int batch = 0; check.findings().decided < results; batch = (batch + 1) % 16) {
    for (uint64_t& word : words) {
      word = engine();
      if (batch != 1 || engine() % test.transform.uniforms > 0) continue;
      const uint64_t small = (word & kUniformMask) >> (engine() % 64);
      word = (word & ~kUniformMask) | (engine() % 2 == 0 ? small : kUniformMask - small);
    }
    check.Run(words, batch % 8 == 2);
  }
  return check.findings();
}

}  // namespace

absl::Status CheckFilters(int64_t results, std::string_view only_family, uint64_t seed) {
  OPTNOISE_ASSIGN_OR_RETURN(const FilterFamilies families, AllFilterFamilies());
  if (!only_family.empty() && !families.contains(std::string(only_family))) {
    return Invalid("no family is named ", only_family);
  }
  int64_t targets = 0;
  std::cout << "targets:";
  ForEachSimdTarget([&](const char* name) {
    ++targets;
    std::cout << ' ' << name;
  });
  std::cout << "\nfamily      distinct_values  filter_results  left_to_fallback  mismatches  "
               "error/bound\n";
  std::mt19937_64 engine(seed);
  bool exact = true;
  for (const auto& [name, cases] : families) {
    if (!only_family.empty() && name != only_family) continue;
    FilterFindings all;
    for (const FilterCase& test : cases) {
      const FilterFindings one = RunFilterCase(test, (results - 1) / std::ssize(cases) + 1, engine);
      all.decided += one.decided;
      all.undecided += one.undecided;
      all.mismatches += one.mismatches;
      all.worst_error_share = std::max(all.worst_error_share, one.worst_error_share);
    }
    std::cout << absl::StrFormat("%-12s %14d %15d %17d %11d %12.4f", name,
                                 (all.decided + all.undecided) / targets, all.decided,
                                 all.undecided, all.mismatches, all.worst_error_share)
              << std::endl;
    exact = exact && all.mismatches == 0 && all.worst_error_share <= 1;
  }
  return exact ? absl::OkStatus() : absl::InternalError("the filter and the fallback disagree");
}

}  // namespace optnoise
