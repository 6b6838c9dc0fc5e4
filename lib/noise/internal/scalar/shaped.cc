#include "optnoise/lib/noise/internal/scalar/shaped.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "optnoise/lib/sampling/internal/simd/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "optnoise/lib/noise/internal/scalar/shaped.cc"
#include <hwy/foreach_target.h>

#include "optnoise/lib/sampling/internal/simd/formula-inl.h"

HWY_BEFORE_NAMESPACE();
namespace optnoise::internal::HWY_NAMESPACE {
namespace {

// On each piece, the size with the tail U is origin - scale log(U - floor). Every piece is visited.
enum : size_t { kTailAtStart, kFloor, kOrigin, kScale, kOfAPiece };

template <class Draw>
void Shaped(Draw& draw) {
  const auto tail = draw.Uniform(0);
  typename Draw::Number floor = draw.Constant(kFloor);
  typename Draw::Number origin = draw.Constant(kOrigin);
  typename Draw::Number scale = draw.Constant(kScale);
  for (size_t piece = kOfAPiece; piece < draw.constants(); piece += kOfAPiece) {
    const auto& start = draw.Constant(piece + kTailAtStart);
    floor = IfBelow(tail, start, draw.Constant(piece + kFloor), floor);
    origin = IfBelow(tail, start, draw.Constant(piece + kOrigin), origin);
    scale = IfBelow(tail, start, draw.Constant(piece + kScale), scale);
  }
  draw.SetOutput(0, draw.Signed(0, origin - Log(tail - floor) * scale));
}
OPTNOISE_FILTER(Shaped)

}  // namespace
}  // namespace optnoise::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace optnoise::internal {

OPTNOISE_EXPORT_FORMULA(Shaped);

ShapedNoise::ShapedNoise(double sensitivity, float width, std::vector<double> slopes)
    : sensitivity_(sensitivity), width_(width), slopes_(std::move(slopes)) {
  const double length = sensitivity_ * width_;
  double density = 1;
  for (const double slope : slopes_) {
    const auto index = static_cast<double>(pieces_.size());
    pieces_.push_back({index * length, (index + 1) * length, slope / sensitivity_, density, 0});
    density *= std::exp(-slope * width_);
  }
  pieces_.back().end = kInfinity;
  double total = 0;
  for (auto piece = pieces_.rbegin(); piece != pieces_.rend(); ++piece) {
    piece->beyond = total;
    total = piece->Tail(piece->start);
  }
  for (Piece& piece : pieces_) {
    piece.density /= total;
    piece.beyond /= total;
  }
}

double ShapedNoise::Piece::Tail(double size) const {
  return beyond -
         density / rate * std::exp(-rate * (size - start)) * std::expm1(-rate * (end - size));
}

const ShapedNoise::Piece& ShapedNoise::PieceAt(double size) const {
  return *std::partition_point(pieces_.begin(), pieces_.end() - 1,
                               [size](const Piece& piece) { return piece.end <= size; });
}

double ShapedNoise::Density(double size) const {
  const Piece& piece = PieceAt(size);
  return piece.density * std::exp(-piece.rate * (size - piece.start)) / 2;
}

double ShapedNoise::Tail(double size) const {
  return std::isinf(size) ? 0 : std::min(PieceAt(size).Tail(size), 1.0);
}

double ShapedNoise::SizeWithTail(double tail) const {
  if (tail >= 1) return 0;
  const Piece& piece = *std::partition_point(
      pieces_.begin(), pieces_.end() - 1, [tail](const Piece& one) { return one.beyond > tail; });
  const double fall = (tail - piece.beyond) * piece.rate / piece.density +
                      std::exp(-piece.rate * (piece.end - piece.start));
  return std::max(piece.start - std::log(fall) / piece.rate, 0.0);
}

// The density has a kink between pieces, which quadrature must not cross.
double ShapedNoise::Mean(const Cost& cost, double from, double to) const {
  double sum = 0;
  for (const Piece& piece : pieces_) {
    const double low = std::max(from, piece.start);
    const double high = std::min(to, piece.end);
    if (low < high) sum += Noise::Mean(cost, low, high);
  }
  return sum;
}

// A piece's exponential, continued for ever, has the mass `whole`. The true tail differs from its
// tail by a constant, the floor, which is 0 on the last piece.
Transform ShapedNoise::InCells(Grid grid) const {
  const auto constants = [noise = *this, grid](Interval::Precision precision) {
    const size_t count = noise.slopes_.size();
    const Interval width(noise.width_, precision);
    std::vector<Interval> heights = {Interval(1.0, precision)};
    for (const double slope : noise.slopes_)
      heights.push_back(heights.back() * Exp(-width * slope));
    std::vector<Interval> floors(count, Interval(0.0, precision));
    for (size_t i = count - 1; i-- > 0;) {
      floors[i] =
          floors[i + 1] + heights[i + 1] / noise.slopes_[i + 1] - heights[i + 1] / noise.slopes_[i];
    }
    const Interval total = floors[0] + heights[0] / noise.slopes_[0];
    const Interval unit = Ldexp(Interval(noise.sensitivity_, precision), -grid.exponent);
    std::vector<Interval> table;
    for (size_t i = 0; i < count; ++i) {
      const Interval whole = heights[i] / noise.slopes_[i] / total;
      const Interval floor = floors[i] / total;
      const Interval scale = unit / noise.slopes_[i];
      table.insert(table.end(),
                   {floor + whole, floor,
                    unit * width * static_cast<double>(i) + Log(whole) * scale, scale});
    }
    return table;
  };
  return {.formula = kShaped, .constants = constants};
}

}  // namespace optnoise::internal
#endif
