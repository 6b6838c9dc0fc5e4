#include "optnoise/lib/noise/internal/scalar/truncated.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "optnoise/lib/sampling/internal/transform.h"

namespace optnoise::internal {
namespace {

// A cut further out than this is beyond the reach of doubles, and is reported as no cut.
constexpr double kLeastDropped = 1e-300;

}  // namespace

TruncatedNoise::TruncatedNoise(std::shared_ptr<const Noise> whole, double epsilon, double delta)
    : whole_(std::move(whole)),
      epsilon_(epsilon),
      delta_(delta),
      dropped_(2 * delta / (std::expm1(epsilon) + 2 * delta)),
      kept_(std::expm1(epsilon) / (std::expm1(epsilon) + 2 * delta)),
      cut_(whole_->SizeWithTail(dropped_ < kLeastDropped ? 0 : dropped_)) {}

double TruncatedNoise::Tail(double size) const {
  return size >= cut_ ? 0 : std::clamp((whole_->Tail(size) - dropped_) / kept_, 0.0, 1.0);
}

double TruncatedNoise::SizeWithTail(double tail) const {
  return tail >= 1 ? 0 : std::min(cut_, whole_->SizeWithTail(dropped_ + tail * kept_));
}

// A slightly smaller tail covers the rounding of tau, however steep the quantile is there.
double TruncatedNoise::HardBound() const {
  return std::isinf(cut_) ? cut_ : whole_->SizeWithTail(dropped_ * (1 - 0x1p-40)) * (1 + 0x1p-40);
}

// Where little is kept, the filter's error follows the whole noise, so the grid is a bit coarser.
double TruncatedNoise::TypicalSize() const { return std::min(whole_->TypicalSize(), 16 * cut_); }

Transform TruncatedNoise::InCells(Grid grid) const {
  Transform transform = whole_->InCells(grid);
  transform.constants = [whole = transform.constants, epsilon = epsilon_,
                         delta = delta_](Interval::Precision precision) {
    std::vector<Interval> constants = whole(precision);
    const Interval growth = Expm1(Interval(epsilon, precision));
    const Interval total = growth + 2 * delta;
    constants.push_back(2 * delta / total);
    constants.push_back(growth / total);
    return constants;
  };
  return transform;
}

}  // namespace optnoise::internal
