#include "optnoise/mechanisms/statistics/internal/bounded/estimator.h"

#include <algorithm>
#include <boost/random/mersenne_twister.hpp>
#include <cmath>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/random/insecure_bits.h"
#include "optnoise/lib/support/status.h"

namespace optnoise::internal {
namespace {

constexpr double kFigureConfidence = 0.95;

class BarFinder {
 public:
  explicit BarFinder(const TotalsDesign& design)
      : noise_(*design.noise), stride_(design.layout.measurements.size()) {}

  absl::StatusOr<double> Bar(const LinearForm& form) {
    if (form.terms().size() == 1) {
      const LinearForm::Term& only = form.terms().front();
      if (const auto exact = noise_.ErrorBar(only.index, kFigureConfidence)) {
        return std::abs(only.weight) * *exact;
      }
    }
    if (samples_.empty()) OPTNOISE_RETURN_IF_ERROR(Simulate());
    std::vector<double> sizes(samples_.size() / stride_);
    for (size_t i = 0; i < sizes.size(); ++i) sizes[i] = std::abs(form.Of(&samples_[i * stride_]));
    const auto bar = sizes.begin() + std::lround(kShare * static_cast<double>(sizes.size()));
    std::nth_element(sizes.begin(), bar, sizes.end());
    return *bar;
  }

 private:
  // The share of the noise below a sample's quantile has a standard deviation of 0.0008 here, so
  // the margin is six of those.
  static constexpr size_t kSamples = 1 << 16;
  static constexpr double kShare = kFigureConfidence + 0.005;
  // The groups of one call share a radius, whose spread falls with the root of the dimension. With
  // this many values drawn in all, it adds no more than 0.0005.
  static constexpr size_t kJointValues = 1 << 22;

  absl::Status Simulate() {
    InsecureBits bits{boost::random::mt19937_64()};
    const size_t dimension = noise_.dimension();
    if (dimension == stride_) {
      samples_.resize(kSamples * stride_);
      return noise_.Simulate(absl::MakeSpan(samples_), bits);
    }
    const size_t groups = dimension / stride_;
    const size_t calls =
        std::max(std::min(kSamples, kJointValues / dimension), kSamples / groups + 1);
    const size_t taken = std::min(groups, (kSamples + calls - 1) / calls) * stride_;
    std::vector<double> drawn(calls * dimension);
    OPTNOISE_RETURN_IF_ERROR(noise_.Simulate(absl::MakeSpan(drawn), bits));
    for (size_t call = 0; call < calls; ++call) {
      samples_.insert(samples_.end(), &drawn[call * dimension], &drawn[call * dimension] + taken);
    }
    return absl::OkStatus();
  }

  const TotalsNoise& noise_;
  size_t stride_;
  std::vector<double> samples_;  // One group's measurements after another's.
};

}  // namespace

absl::StatusOr<TotalsEstimator> TotalsEstimator::For(const BoundedFigures& asked,
                                                     const TotalsDesign& design) {
  TotalsEstimator estimator;
  estimator.asked_ = asked;
  estimator.layout_ = design.layout;
  const TotalsNoise& noise = *design.noise;
  const std::vector<TotalsLayout::Column>& columns = design.layout.columns;
  BarFinder finder(design);
  if (asked.count) {
    OPTNOISE_ASSIGN_OR_RETURN(const double bar, finder.Bar(design.layout.count));
    estimator.count_error_ = {"", noise.name(), std::sqrt(noise.Variance(design.layout.count)),
                              std::floor(bar + 0.5 + 1e-9)};  // Counts are rounded.
  }
  estimator.sum_errors_.resize(columns.size());
  for (const size_t place : asked.sum_columns) {
    const double unit = 1 / asked.columns[place].units_per_one;
    OPTNOISE_ASSIGN_OR_RETURN(const double bar, finder.Bar(columns[place].units));
    estimator.sum_errors_[place] = {
        "", noise.name(), std::sqrt(noise.Variance(columns[place].units)) * unit, bar * unit};
  }
  if (asked.mean_columns.empty()) return estimator;
  const TotalsLayout::Column& mean = columns[asked.mean_columns[0]];
  OPTNOISE_ASSIGN_OR_RETURN(estimator.present_bar_, finder.Bar(mean.present));
  for (int step = 0; step <= kMeanSteps; ++step) {
    const LinearForm error = mean.MeanError(step * (1.0 / kMeanSteps));
    OPTNOISE_ASSIGN_OR_RETURN(estimator.mean_bars_[step], finder.Bar(error));
    estimator.mean_deviation_ =
        std::max(estimator.mean_deviation_, std::sqrt(noise.Variance(error)));
  }
  return estimator;
}

FigureForecast TotalsEstimator::MeanError(size_t place) const {
  const double width = asked_.columns[place].high - asked_.columns[place].low;
  return {"", "", mean_deviation_ * width,
          *std::max_element(mean_bars_.begin(), mean_bars_.end()) * width,
          "divided by the group's rows"};
}

// Rounding symmetric noise around a whole number adds no bias. Adding 0 turns -0 into 0.
Figure TotalsEstimator::Count(const double* noisy) const {
  const double count = std::nearbyint(layout_.count.Of(noisy)) + 0.0;
  return {count, count - count_error_.error_bar, count + count_error_.error_bar,
          std::pow(count_error_.standard_deviation, 2)};
}

Figure TotalsEstimator::Sum(size_t place, const double* noisy) const {
  const LinearForm& form = layout_.columns[place].units;
  const double unit = 1 / asked_.columns[place].units_per_one;
  const double sum = form.Of(noisy) * unit;
  const double bar = sum_errors_[place].error_bar + form.RoundingError(noisy) * unit;
  return {sum, sum - bar, sum + bar, std::pow(sum_errors_[place].standard_deviation, 2)};
}

// Fieller's interval. For the true mean u, shares - u * present is noise alone, whatever the number
// of rows, so the interval holds each u for which that is within its bar. The bar depends on u:
// each round takes the widest one in the interval so far.
Figure TotalsEstimator::Mean(size_t place, const double* noisy) const {
  const TotalsLayout::Column& forms = layout_.columns[place];
  const double present = forms.present.Of(noisy);
  const SummedColumn& column = asked_.columns[place];
  // A number of values that noise alone could give supports no mean.
  if (present < 0.5 || present <= present_bar_) return {std::nan(""), column.low, column.high};
  Figure share = {0.5, 0, 1};
  share.value = std::clamp(forms.shares.Of(noisy) / present, 0.0, 1.0);
  const double rounding = forms.shares.RoundingError(noisy) + forms.present.RoundingError(noisy);
  for (int round = 0; round < 2; ++round) {
    const double* first = &mean_bars_[static_cast<size_t>(std::floor(share.low * kMeanSteps))];
    const double* last = &mean_bars_[static_cast<size_t>(std::ceil(share.high * kMeanSteps))];
    const double reach = (*std::max_element(first, last + 1) + rounding) / present;
    share.low = std::max(0.0, share.value - reach);
    share.high = std::min(1.0, share.value + reach);
  }
  const auto at = [&column](double u) { return std::lerp(column.low, column.high, u); };
  return {at(share.value), std::max(column.low, std::nextafter(at(share.low), -kInfinity)),
          std::min(column.high, std::nextafter(at(share.high), kInfinity))};
}

}  // namespace optnoise::internal
