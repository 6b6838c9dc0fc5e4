#include "optnoise/mechanisms/queries/internal/estimator.h"

#include <algorithm>
#include <boost/random/mersenne_twister.hpp>
#include <cmath>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/random/insecure_bits.h"
#include "optnoise/lib/support/status.h"

namespace optnoise {
namespace {

using internal::kInfinity;

constexpr double kFigureConfidence = 0.95;

class BarFinder {
 public:
  explicit BarFinder(const Design& design)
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

absl::StatusOr<Estimator> Estimator::For(std::shared_ptr<const QueryShape> shape,
                                         const Design& design) {
  Estimator estimator;
  estimator.shape_ = std::move(shape);
  estimator.layout_ = design.layout;
  if (!design.noise) return estimator;
  const QueryShape& asked = *estimator.shape_;
  const std::vector<Layout::Column>& columns = design.layout.columns;
  BarFinder finder(design);
  if (asked.spec.count) {
    OPTNOISE_ASSIGN_OR_RETURN(const double bar, finder.Bar(design.layout.count));
    estimator.count_bar_ = std::floor(bar + 0.5 + 1e-9);  // Counts are rounded.
  }
  estimator.sum_bars_.resize(columns.size());
  for (const size_t place : asked.sum_columns) {
    OPTNOISE_ASSIGN_OR_RETURN(estimator.sum_bars_[place], finder.Bar(columns[place].units));
  }
  for (int step = 0; step <= kMeanSteps && !asked.mean_columns.empty(); ++step) {
    const LinearForm error = columns[asked.mean_columns[0]].MeanError(step * (1.0 / kMeanSteps));
    OPTNOISE_ASSIGN_OR_RETURN(estimator.mean_bars_[step], finder.Bar(error));
  }
  return estimator;
}

std::vector<Figure> Estimator::Figures(const double* noisy) const {
  std::vector<Figure> figures;
  figures.reserve(1 + shape_->sum_columns.size() + shape_->mean_columns.size());
  if (shape_->spec.count) figures.push_back(Count(noisy));
  for (const size_t place : shape_->sum_columns) figures.push_back(Sum(place, noisy));
  for (const size_t place : shape_->mean_columns) figures.push_back(Mean(place, noisy));
  return figures;
}

// Rounding symmetric noise around a whole number adds no bias. Adding 0 turns -0 into 0.
Figure Estimator::Count(const double* noisy) const {
  const double count = std::nearbyint(layout_.count.Of(noisy)) + 0.0;
  const auto shown = [this](double x) { return shape_->spec.clip_counts ? std::max(0.0, x) : x; };
  return {shown(count), shown(count - count_bar_), shown(count + count_bar_)};
}

Figure Estimator::Sum(size_t place, const double* noisy) const {
  const LinearForm& form = layout_.columns[place].units;
  const double unit = 1 / shape_->columns[place].units_per_one;
  const double sum = form.Of(noisy) * unit;
  const double bar = (sum_bars_[place] + form.RoundingError(noisy)) * unit;
  return {sum, sum - bar, sum + bar};
}

// Fieller's interval. For the true mean u, shares - u * present is noise alone, whatever the number
// of rows, so the interval holds each u for which that is within its bar. The bar depends on u:
// each round takes the widest one in the interval so far.
Figure Estimator::Mean(size_t place, const double* noisy) const {
  const Layout::Column& forms = layout_.columns[place];
  const double present = forms.present.Of(noisy);
  Figure share = {0.5, 0, 1};
  if (present >= 0.5) {
    share.value = std::clamp(forms.shares.Of(noisy) / present, 0.0, 1.0);
    const double rounding = forms.shares.RoundingError(noisy) + forms.present.RoundingError(noisy);
    for (int round = 0; round < 2; ++round) {
      const double* first = &mean_bars_[static_cast<size_t>(std::floor(share.low * kMeanSteps))];
      const double* last = &mean_bars_[static_cast<size_t>(std::ceil(share.high * kMeanSteps))];
      const double reach = (*std::max_element(first, last + 1) + rounding) / present;
      share.low = std::max(0.0, share.value - reach);
      share.high = std::min(1.0, share.value + reach);
    }
  }
  const SummedColumn& column = shape_->columns[place];
  const auto at = [&column](double u) { return std::lerp(column.low, column.high, u); };
  return {at(share.value), std::max(column.low, std::nextafter(at(share.low), -kInfinity)),
          std::min(column.high, std::nextafter(at(share.high), kInfinity))};
}

}  // namespace optnoise
