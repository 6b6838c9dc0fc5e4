#include "optnoise/mechanisms/statistics/internal/moments/control_estimates.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace optnoise::internal {
namespace {

// Laplace noise passes this many deviations upward once in 160,000 times.
constexpr double kClearDeviations = 8;
// Each control point further out doubles what a false alarm adds to a figure, and one more
// deviation makes that four times rarer. So a total among empty ones must be that much clearer to
// count.
constexpr double kClearerPerPoint = 1;
// Going outward, a piece is empty with some chance, and else has about some share of the last one.
// A large table has shown where its bulk ends. A small one has not, and likely hides a tail in the
// noise. Sizes are rows over the noise's deviation, and priors are interpolated by their log.
struct TailPrior {
  double size;
  double chance_of_empty;
  double decay;
};
constexpr TailPrior kSmallTable = {80, 0.05, 0.42};
constexpr TailPrior kLargeTable = {700, 0.65, 0.2};
// A control point with a smaller estimate is taken to be empty.
constexpr double kPossibleDeviations = 0.1;
// With fewer rows than this many deviations, much of the table could hide in the noise.
constexpr double kRowsToSeeTails = 50;
// Groups' shares of a control point differ from the table's by about this part of it.
constexpr double kSpreadOfGroups = 0.7;

// The mean of a total given `seen`, the total plus standard normal noise, if it is 0 with that
// chance and otherwise exponential with the mean `expected`.
double PosteriorTotal(double seen, double expected, double chance_of_empty) {
  const double z = seen - 1 / expected;
  // The normal distribution function over the density at z. Both underflow far below zero.
  const double mills = z < -30 ? -1 / z * (1 - 1 / (z * z))
                               : std::erfc(-z / std::numbers::sqrt2) * std::exp(z * z / 2) *
                                     std::sqrt(std::numbers::pi / 2);
  const double odds = (1 - chance_of_empty) / chance_of_empty * mills / expected;
  return std::max(0.0, z + 1 / mills) * odds / (1 + odds);
}

}  // namespace

ControlEstimates::ControlEstimates(absl::Span<const double> measured, size_t controls, int degree,
                                   double deviation)
    : measured_(measured),
      deviation_(deviation),
      table_totals_(controls),
      table_rows_(controls),
      table_{controls, 0},
      possible_{controls, 0} {
  const size_t groups = measured.size() / controls;
  clear_ =
      deviation * (kClearDeviations + std::log(static_cast<double>(groups)) / std::numbers::sqrt2);
  for (size_t i = 0; i < measured.size(); ++i) table_totals_[i % controls] += measured[i];
  const double noise = deviation * std::sqrt(static_cast<double>(groups));
  const size_t heaviest =
      std::max_element(table_totals_.begin() + 1, table_totals_.end() - 1) - table_totals_.begin();
  if (table_totals_[heaviest] < kClearDeviations / 2 * noise) return;

  table_rows_[heaviest] = table_totals_[heaviest];
  const double size = std::accumulate(table_totals_.begin(), table_totals_.end(), 0.0) / noise;
  const double large =
      std::log(std::clamp(size, kSmallTable.size, kLargeTable.size) / kSmallTable.size) /
      std::log(kLargeTable.size / kSmallTable.size);
  const double chance_of_empty =
      std::lerp(kSmallTable.chance_of_empty, kLargeTable.chance_of_empty, large);
  const double decay =
      std::pow(std::lerp(kSmallTable.decay, kLargeTable.decay, large), 1 / (0.5 + 0.5 * degree));
  double empty_before = 0;
  const auto estimate = [&](size_t j, size_t inner) {
    empty_before = table_rows_[inner] > noise ? 0 : empty_before + 1;
    const double seen = table_totals_[j] / noise;
    const double expected = decay * table_rows_[inner] / noise;
    if (seen > kClearDeviations + kClearerPerPoint * empty_before) {
      table_rows_[j] = table_totals_[j];
    } else if (expected > 0.05) {
      table_rows_[j] = noise * PosteriorTotal(seen, expected, chance_of_empty);
    }
  };
  for (size_t j = heaviest + 1; j + 1 < controls; ++j) estimate(j, j - 1);
  for (size_t j = heaviest - 1; j > 0; --j) estimate(j, j + 1);
  for (size_t j = 0; j < controls; ++j) {
    if (table_rows_[j] > noise) table_ = {std::min(table_.first, j), j};
    if (table_rows_[j] > kPossibleDeviations * noise) possible_ = {std::min(possible_.first, j), j};
  }
  if (RowsOf(table_totals_) < kRowsToSeeTails * noise) table_ = {controls, 0};
}

double ControlEstimates::RowsOf(absl::Span<const double> totals) const {
  return std::max(deviation_, std::accumulate(totals.begin() + table_.first,
                                              totals.begin() + table_.last + 1, 0.0));
}

// A group is expected to have its share of the table's rows at each point. Its departure from that
// is kept in the ratio of the likely departure's variance to that plus the noise's.
ControlEstimates::Group ControlEstimates::ForGroup(size_t group) const {
  const size_t controls = table_rows_.size();
  const absl::Span<const double> totals = measured_.subspan(group * controls, controls);
  const double share = std::min(1.0, RowsOf(totals) / RowsOf(table_totals_));
  Group result{std::vector<double>(controls), possible_};
  for (size_t j = 1; j + 1 < controls; ++j) {
    const double expected = share * table_rows_[j];
    const double departure = totals[j] - share * table_totals_[j];
    const double likely = expected + std::pow(kSpreadOfGroups * expected, 2);
    result.rows[j] =
        std::max(0.0, expected + departure * likely / (likely + deviation_ * deviation_));
    if (totals[j] > clear_) {
      const size_t outside =
          std::max(j, table_.last) - table_.last + table_.first - std::min(j, table_.first);
      if (totals[j] > clear_ + kClearerPerPoint * static_cast<double>(outside) * deviation_) {
        result.rows[j] = totals[j];
      }
      result.stretch = {std::min(result.stretch.first, j), std::max(result.stretch.last, j)};
    }
  }
  if (totals.front() > clear_) result.beyond_below = totals.front();
  if (totals.back() > clear_) result.beyond_above = totals.back();
  result.rows[result.stretch.first] += result.beyond_below;
  result.rows[result.stretch.last] += result.beyond_above;
  return result;
}

}  // namespace optnoise::internal
