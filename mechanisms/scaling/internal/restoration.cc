#include "optnoise/mechanisms/scaling/internal/restoration.h"

#include <absl/strings/str_format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/statistics/internal/group_threshold.h"

namespace optnoise::internal {
namespace {

constexpr double kNoValue = std::numeric_limits<double>::quiet_NaN();

// In standard deviations of the noise, here and in the class below.
struct CellEstimate {
  double value;
  double variance;
};

// Empirical Bayes. A cell's kept total is the slack times a slope, plus a departure of its own,
// plus noise. Departures are normal, wider in larger cells, and now and then far wider, so that one
// unusual cell is left alone. Their common scale is averaged over its likelihood.
class ShapeModel {
 public:
  ShapeModel(std::vector<double> kept, std::vector<double> slack)
      : kept_(std::move(kept)), slack_(std::move(slack)) {
    if (kept_.size() < kLeastCells) return;
    const double squares = std::inner_product(slack_.begin(), slack_.end(), slack_.begin(), 0.0);
    const double cross = std::inner_product(slack_.begin(), slack_.end(), kept_.begin(), 0.0);
    slope_ = cross > 0 ? cross / squares : 0;
    for (size_t i = 0; i < kept_.size(); ++i) mean_size_ += SizeOf(i);
    mean_size_ /= static_cast<double>(kept_.size());
    if (mean_size_ > 0) WeighScales();
  }

  CellEstimate Estimate(size_t cell) const {
    if (scales_.empty()) return {kept_[cell], 1};
    const double departure = kept_[cell] - slope_ * slack_[cell];
    double pull = 0;
    double pull_squared = 0;
    for (const auto& [scale, weight] : scales_) {
      const Fit fit = FitOf(cell, scale);
      pull += weight * fit.pull;
      pull_squared += weight * fit.pull_squared;
    }
    return {kept_[cell] - pull * departure,
            1 - pull + departure * departure * std::max(0.0, pull_squared - pull * pull)};
  }

 private:
  static constexpr size_t kLeastCells = 4;  // Fewer cannot show that the shapes agree.
  static constexpr size_t kMostCellsFitted = 4096;

  struct Fit {
    double likelihood = 0;
    double pull = 0;  // The share of the departure that is expected to be noise.
    double pull_squared = 0;
  };

  double SizeOf(size_t cell) const {
    return std::abs(kept_[cell]) + std::abs(slope_ * slack_[cell]);
  }

  Fit FitOf(size_t cell, double scale) const {
    constexpr std::array<std::pair<double, double>, 3> kWidths = {
        {{1, 0.85}, {10, 0.13}, {300, 0.02}}};
    const double departure = kept_[cell] - slope_ * slack_[cell];
    const double size = SizeOf(cell) / mean_size_ + 0.02;
    Fit fit;
    for (const auto& [width, chance] : kWidths) {
      const double pull = 1 / (scale * width * size * std::sqrt(size) + slope_ * slope_ + 1);
      const double likelihood =
          chance * std::sqrt(pull) * std::exp(-departure * departure * pull / 2);
      fit.likelihood += likelihood;
      fit.pull += likelihood * pull;
      fit.pull_squared += likelihood * pull * pull;
    }
    if (fit.likelihood < 1e-250) return {1e-250, 0, 0};
    return {fit.likelihood, fit.pull / fit.likelihood, fit.pull_squared / fit.likelihood};
  }

  void WeighScales() {
    const size_t stride = kept_.size() / kMostCellsFitted + 1;
    double best = -kInfinity;
    for (int power = -7; power <= 16; ++power) {
      auto& [scale, log_likelihood] = scales_.emplace_back(std::ldexp(1.0, power), 0);
      for (size_t cell = 0; cell < kept_.size(); cell += stride) {
        log_likelihood += std::log(FitOf(cell, scale).likelihood);
      }
      best = std::max(best, log_likelihood);
    }
    for (auto& [scale, weight] : scales_) weight = std::exp(weight - best);
    std::erase_if(scales_, [](const auto& scale) { return scale.second < 0.01; });
    double sum = 0;
    for (const auto& [scale, weight] : scales_) sum += weight;
    for (auto& [scale, weight] : scales_) weight /= sum;
  }

  std::vector<double> kept_;
  std::vector<double> slack_;
  double slope_ = 0;
  double mean_size_ = 0;
  std::vector<std::pair<double, double>> scales_;  // Each with its weight.
};

std::vector<double> Divided(std::vector<double> values, double divisor) {
  for (double& value : values) value /= divisor;
  return values;
}

// A cell's share of what was removed follows its size, times how near its people are to the limit.
std::vector<double> SharesOfRemoved(const std::vector<CellEstimate>& cells,
                                    const NoisyScaledTotal& total) {
  std::vector<double> shares(cells.size());
  for (size_t i = 0; i < cells.size(); ++i) {
    const double kept = std::abs(cells[i].value) + 1e-9;
    const double slack = std::hypot(total.slack[i] / total.deviation, 2.0);
    shares[i] = kept * kept / (total.limit.gaussian ? std::hypot(kept, slack) : kept + slack);
  }
  const double sum = std::accumulate(shares.begin(), shares.end(), 0.0);
  return Divided(std::move(shares), sum);
}

// What was removed, less what is likely to be noise.
struct RemovedEstimate {
  explicit RemovedEstimate(const NoisyScaledTotal& total) : deviation(total.removed_deviation) {
    const double above = std::max(0.0, total.removed_above_zero / deviation);
    // A limit for Gaussian noise is set lower, so something is more surely removed.
    trust = above * above / (above * above + (total.limit.gaussian ? 0.3 : 2.5));
    positive = trust * above * deviation;
    unsure = (1 - trust) * above * deviation;
    // Most sums have no negative amounts, so these must stand out of the noise.
    negative = total.removed_below_zero > 3.5 * deviation ? total.removed_below_zero : 0;
  }

  double deviation;
  double trust;
  double positive;
  double unsure;  // Measured, but not put back.
  double negative;
};

}  // namespace

RestoredTotal Restore(const NoisyScaledTotal& total, const std::string& figure) {
  const PersonLimit& limit = total.limit;
  const ShapeModel model(Divided(total.kept, total.deviation),
                         Divided(total.slack, total.deviation));
  std::vector<CellEstimate> cells(total.kept.size());
  for (size_t i = 0; i < cells.size(); ++i) cells[i] = model.Estimate(i);
  const std::vector<double> shares = SharesOfRemoved(cells, total);
  const RemovedEstimate removed(total);
  const bool open = limit.too_few_people || limit.giants_remain;

  // The removed total is more surely spread like the cells if they are all alike, if its people are
  // in many of them, as they are where Gaussian noise won, and if there are many people.
  const auto count = static_cast<double>(cells.size());
  const double unevenness =
      count * std::inner_product(shares.begin(), shares.end(), shares.begin(), 0.0) - 1;
  const double doubt =
      std::min(1.3, (limit.gaussian ? 0.25 : 0.6) + 2 * std::sqrt(std::max(0.0, unevenness)) +
                        150 / std::max(limit.people, 1.0));

  RestoredTotal restored;
  restored.figures.reserve(cells.size());
  double kept_size = 0;
  for (size_t i = 0; i < cells.size(); ++i) {
    const double kept = cells[i].value * total.deviation;
    kept_size += std::abs(kept);
    const double noise = std::sqrt(cells[i].variance) * total.deviation;
    const double value = kept + (removed.positive - removed.negative) * shares[i];
    // A small cell can hold far more than its share.
    const double share = (shares[i] + std::sqrt(shares[i] / count)) / 2;
    const double bar = 1.07 * total.bar_in_deviations * noise;  // The model is itself estimated.
    const double of_total = removed.deviation * share;
    const double misplaced = doubt * (removed.positive + removed.negative) * share;
    double below = std::hypot(bar, misplaced, 1.7 * removed.trust * of_total);
    const double above = std::hypot(
        bar, 1.3 * misplaced, (1.7 - 0.2 * removed.trust) * of_total + removed.unsure * share);
    if (!total.margins.empty()) {
      below += total.deviation * SelectionBias(total.margins[i], limit.gaussian);
    }
    Figure estimate = {value, value - below, value + above,
                       noise * noise + std::pow(std::hypot(misplaced, of_total) / 2, 2)};
    if (open) estimate.high = kInfinity;
    if (total.whole) {
      for (double* end : {&estimate.value, &estimate.low, &estimate.high}) {
        *end = std::max(*end, 0.0);
      }
    } else if (open) {
      // Not even the size or the sign of such a sum is known.
      estimate.low = -kInfinity;
      estimate.value = kNoValue;
    }
    restored.figures.push_back(estimate);
  }
  const double away = removed.positive + removed.negative;
  restored.limit = {figure, limit.gaussian ? 2 : 1, limit.limit,
                    open ? kNoValue : away / std::max(away + kept_size, total.deviation)};
  restored.notes = NotesOn(restored.limit, limit);
  return restored;
}

std::vector<std::string> NotesOn(const ChosenLimit& chosen, const PersonLimit& limit) {
  const std::string figure =
      chosen.figure == "rows" ? "the rows of means and quantiles" : chosen.figure;
  if (limit.too_few_people) {
    return {
        Concat("Too few people to choose a limit for ", figure,
               " at this budget: what scaling took away is unknown, so intervals are open and a "
               "figure is blank or may be far too low. State the limit if you know it.")};
  }
  const std::string size = chosen.limit >= 1e4 && chosen.limit < 1e15
                               ? absl::StrFormat("%.0f", chosen.limit)
                               : absl::StrFormat("%.4g", chosen.limit);
  const std::string note =
      Concat("Limit chosen for ", figure, ": ", size, " a person",
             chosen.norm == 2 ? " (root of the squares over the groups), with Gaussian noise"
                              : " in all, with Laplace noise");
  if (limit.giants_remain) {
    return {
        Concat(note, ". Some people are far above it, so intervals are open and a sum is blank.")};
  }
  if (std::isnan(chosen.scaled_away)) return {Concat(note, '.')};
  if (chosen.scaled_away < 0.001)
    return {Concat(note, ". It scaled away under 0.1% of the total.")};
  return {Concat(note, ". It scaled away about ",
                 absl::StrFormat("%.1f%%", 100 * chosen.scaled_away), " of the total.")};
}

}  // namespace optnoise::internal
