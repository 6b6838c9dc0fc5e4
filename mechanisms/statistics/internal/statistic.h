// How a statistic joins a query: one file with a Plan function, and its line in all_statistics.h.
//
//   absl::Status PlanMedians(StatisticPlanner& planner) {
//     for (const AskedFigure& figure : planner.Claim(IsMedian)) {
//       const size_t quantity = planner.Add(Quantity{...});
//       planner.Add(std::make_unique<Median>(figure.place, quantity));
//     }
//   }
#pragma once

#include <absl/functional/function_ref.h>
#include <absl/numeric/int128.h>
#include <absl/status/statusor.h>

#include <cmath>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "optnoise/lib/privacy/guarantee.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/queries/forecast.h"
#include "optnoise/mechanisms/queries/query_spec.h"
#include "optnoise/mechanisms/queries/released_table.h"
#include "optnoise/mechanisms/statistics/internal/allowance.h"
#include "optnoise/mechanisms/statistics/internal/quantity.h"

namespace optnoise::internal {

struct TallyEntry;

enum class FigureKind { kPeople, kCount, kSum, kMean, kQuantile, kVariance, kStddev };

struct AskedFigure {
  size_t place = 0;  // In a row's figures.
  FigureKind kind = FigureKind::kCount;
  std::string name;
  BoundedColumn of = {};
  size_t input = 0;  // The column's place in Query::columns().
  double rank = 0;   // Of a quantile.
};

// How far one person's weighted rows reach over the groups, counted in rows.
struct RowReach {
  double l1 = 1;
  double l2 = 1;
  // Set if nobody is scaled: a person has at most so many whole rows in at most so many groups.
  std::optional<int64_t> groups = {};
  std::optional<int64_t> rows_per_group = {};
};

// Where tests find a sum's or a mean's exact totals: sum = present * origin + units * unit.
struct ColumnQuantities {
  size_t present = 0;
  size_t units = 0;
  double unit = 1;
  double origin = 0;
};

struct BucketWeight {
  int64_t bucket;
  int64_t weight;
};

// The private totals of quantities that are scaled by rows, in the groups that are shown. Each is
// the exact sum, over rows, of the row's summand times its person's whole-number weight.
class GroupTotals {
 public:
  virtual ~GroupTotals() = default;
  virtual std::vector<absl::int128> Sums(size_t quantity) const = 0;
  // For each group, its buckets that have weight, rising.
  virtual std::vector<std::vector<BucketWeight>> Histograms(size_t quantity) const = 0;
  // The entries of any quantity as they are, not weighed, each with its group as its cell.
  virtual void ForEachEntry(size_t quantity,
                            absl::FunctionRef<void(const TallyEntry&)> visit) const = 0;

  size_t groups = 0;
  // The weight of a row that is not scaled, a power of two. A person's rows weigh at most
  // reach.l1 * row_weight in all, and their weights in the groups have a norm of reach.l2 times it.
  int64_t row_weight = 1;
  RowReach reach;
  // Public: an upper estimate of the share of rows that a chosen limit scaled away, for intervals
  // to allow for. It is 0 under limits that were given, and 1 if too few people can tell.
  double scaled_away = 0;
};

// A statistic of rows, which all share one limit on a person's rows.
class Statistic {
 public:
  virtual ~Statistic() = default;

  // Its claim on the budget, against 1 for a lone count.
  virtual double weight() const { return 1; }
  // False if it reads none of the totals that are scaled by rows. It then has no part in choosing
  // that limit, which costs some people more than others: see scaling/internal/limit_choice.h.
  virtual bool weighs_rows() const { return true; }
  // If nobody is scaled, called before any row is read with each allowance that Release may get, so
  // that costly planning is done once.
  virtual absl::Status Prepare(const RowReach& /*reach*/, Allowance /*allowance*/) {
    return absl::OkStatus();
  }
  virtual std::string mechanism(bool gaussian) const = 0;
  // If it weighs pure and Gaussian noise itself and is a query's only statistic, it gets the delta
  // too. It then says whether it uses that, and what its noise guarantees.
  virtual bool weighs_delta() const { return false; }
  virtual bool uses_delta() const { return false; }
  virtual std::optional<Guarantee> guarantee() const { return std::nullopt; }
  // For each of its figures. While the limit is still to be chosen, the reach is 1 and unset.
  virtual absl::StatusOr<std::vector<FigureForecast>> Forecast(const RowReach& reach,
                                                               Allowance allowance) const = 0;
  // Writes table[group].figures[place], and may add bounds and notes. Whatever it writes is private
  // within the allowance, and whether it fails does not depend on the totals.
  virtual absl::Status Release(const GroupTotals& totals, Allowance allowance,
                               ReleasedTable& table) const = 0;
};

class StatisticPlanner {
 public:
  virtual ~StatisticPlanner() = default;

  // Its limit on groups is set wherever one follows from the rest, as in a table of one group.
  virtual const QuerySpec& spec() const = 0;
  virtual std::optional<int64_t> public_groups() const = 0;  // How many, unless they are selected.
  // Whether each person has whole rows within known numbers of groups and rows. Only then can a
  // statistic of rows also give a count or a sum, since nothing is scaled away.
  virtual bool has_whole_rows() const = 0;

  // Takes the figures that nobody has taken yet and that `wanted` accepts.
  virtual std::vector<AskedFigure> Claim(absl::FunctionRef<bool(const AskedFigure&)> wanted) = 0;
  virtual size_t Add(Quantity quantity) = 0;
  virtual void Add(std::unique_ptr<Statistic> statistic) = 0;
  // For a total that is scaled by its own size, to a limit that is chosen privately.
  virtual void AddScaled(const AskedFigure& figure, size_t quantity) = 0;
  virtual void Expose(const AskedFigure& figure, ColumnQuantities quantities) = 0;
};

// Every query has these two, unscaled, under these numbers.
inline constexpr size_t kPeopleQuantity = 0;
inline constexpr size_t kRowsQuantity = 1;

// The sum of `summand` of the figure's values, over the rows that have one. `what` names it.
template <class Summand>
Quantity SumOf(const AskedFigure& figure, std::string_view what, Summand summand) {
  return {.key = Concat(what, ' ', figure.input, ' ', figure.of.low, ' ', figure.of.high),
          .input = figure.input,
          .of_values = [summand](absl::Span<const double> values, absl::Span<double> results) {
            for (size_t i = 0; i < values.size(); ++i) {
              results[i] = std::isnan(values[i]) ? 0 : summand(values[i]);
            }
          }};
}

inline Quantity RowsWithValue(const AskedFigure& figure) {
  Quantity present = SumOf(figure, "", [](double /*value*/) { return 1.0; });
  present.key = Concat("present ", figure.input);
  present.most_summand = 1;
  return present;
}

inline std::optional<double> TotalLimitOf(const QuerySpec& spec, std::string_view column) {
  for (const TotalLimit& total : spec.totals_per_person) {
    if (total.column == column) return total.limit;
  }
  return std::nullopt;
}

}  // namespace optnoise::internal
