#include "optnoise/mechanisms/statistics/internal/centred/centred_estimates.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace optnoise::internal {
namespace {

constexpr size_t kMostGroupsFitted = 4096;
// Giants count for less than they hold, and what was removed need not be spread evenly.
constexpr double kDoubtOfRemoved = 1.5;

}  // namespace

CentredEstimates::CentredEstimates(std::vector<double> kept, absl::Span<const double> removed,
                                   const IndependentNoise& noise, const PersonLimit& limit)
    : kept_(std::move(kept)),
      bar_(noise.BarInDeviations()),
      removed_deviation_(limit.giant_size / limit.limit) {
  const double deviation = noise.StandardDeviation();
  for (double& total : kept_) total /= deviation;
  double distances = 0;
  for (size_t group = 0; group < groups(); ++group) {
    distances += kept_[2 * group];
    rows_ += kept_[2 * group + 1];
  }
  rows_ = std::max(rows_, 1.0);
  mean_ = distances * rows_ / (rows_ * rows_ + static_cast<double>(groups()));
  spread_ = LikeliestSpread();
  const auto weighed = [&](double total) {
    const double z = std::max(0.0, total / deviation);
    return Removed{removed_deviation_ * z, removed_deviation_ * z * z * z / (z * z + 3)};
  };
  above_ = weighed(removed[0]);
  below_ = weighed(removed[1]);
  removed_rows_ = weighed(removed[2]);
}

double CentredEstimates::RowsOf(size_t group) const { return std::max(0.0, kept_[2 * group + 1]); }

// Empirical Bayes. Groups' means are normal around the table's, and now and then far wider, so that
// one unusual group is left alone. A group that the noise could hide gets the table's mean.
CentredEstimates::Departure CentredEstimates::DepartureOf(size_t group, double spread) const {
  const double rows = RowsOf(group);
  const double seen = kept_[2 * group] - mean_ * kept_[2 * group + 1];
  double likelihood = 0;
  double pull = 0;
  for (const auto& [width, chance] : {std::pair{spread, 0.95}, {std::max(2.0, spread), 0.05}}) {
    // The rows are noisy too, which adds to the variance and not to what is explained.
    const double variance =
        1 + mean_ * mean_ + width * width * rows * rows + std::min(1.0, width * width);
    const double density = chance * std::exp(-seen * seen / variance / 2) / std::sqrt(variance) +
                           (width < 2 ? 0 : 1e-200);
    likelihood += density;
    pull += density * width * width * rows / variance;
  }
  return {likelihood, seen * pull / likelihood};
}

// Before the groups are seen, its logarithm is standard normal.
double CentredEstimates::LikeliestSpread() const {
  const size_t stride = groups() / kMostGroupsFitted + 1;
  std::pair<double, double> best = {-HUGE_VAL, 1};
  for (int step = -10; step <= 4; ++step) {
    const double spread = std::exp2(step / 2.0);
    double log_chance = -std::pow(std::log(spread), 2) / 2;
    for (size_t group = 0; group < groups(); group += stride) {
      log_chance += std::log(DepartureOf(group, spread).likelihood);
    }
    best = std::max(best, {log_chance, spread});
  }
  return best.second;
}

// Laplace noise passes this in some group about once in 300 times.
bool CentredEstimates::ShowsDistances() const {
  const double clear = 4 + std::log(static_cast<double>(groups())) / std::numbers::sqrt2;
  for (size_t group = 0; group < groups(); ++group) {
    if (std::abs(kept_[2 * group]) > clear) return true;
  }
  return std::max(above_.seen, below_.seen) > clear * removed_deviation_;
}

Figure CentredEstimates::Of(size_t group) const {
  const double kept_mean = mean_ + DepartureOf(group, spread_).expected;
  const double shift = (above_.likely - below_.likely - mean_ * removed_rows_.likely) /
                       (rows_ + removed_rows_.likely);
  const double value = kept_mean + shift;
  const double rows = RowsOf(group);
  if (rows <= bar_) return {value, -HUGE_VAL, HUGE_VAL};

  // Fieller's interval: at the true mean m, distances - m rows is noise alone.
  const double distances = kept_[2 * group];
  const double a = rows * rows - bar_ * bar_;
  const double middle = distances * rows / a;
  const double radius = bar_ * std::sqrt(distances * distances + a) / a;
  // A small group can hold far more than its part of what was removed.
  const double part =
      std::max(1.0, std::sqrt(rows_ / static_cast<double>(groups()) / rows)) / rows_;
  const auto reach = [&](Removed removed, Removed opposite, double direction) {
    // Far more removed on one side is the sign of a long tail, most of which giants would hide.
    const double tail = std::max(0.0, removed.seen - opposite.seen);
    const double moved =
        removed.seen + tail + std::max(0.0, -direction * kept_mean) * removed_rows_.likely;
    return std::max(0.0, direction * shift) +
           std::hypot(radius, kDoubtOfRemoved * part * std::hypot(moved, removed_deviation_));
  };
  return {value, std::min(value, middle - reach(below_, above_, -1)),
          std::max(value, middle + reach(above_, below_, 1))};
}

}  // namespace optnoise::internal
