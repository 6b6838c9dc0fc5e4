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

TruncatedNoise::TruncatedNoise(std::shared_ptr<const CuttableNoise> whole, double epsilon,
                               double delta)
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

// Where little is kept, the filter's error still follows the whole noise, so the grid is coarser.
double TruncatedNoise::TypicalSize() const {
  const double whole = whole_->TypicalSize();
  return std::clamp(16 * cut_, 0x1p-14 * whole, whole);
}

Transform TruncatedNoise::InCells(Grid grid) const {
  return whole_->InCellsWithin(grid, {epsilon_, delta_});
}

}  // namespace optnoise::internal
