#include "optnoise/lib/noise/internal/scalar/shaped.h"

#include <algorithm>
#include <array>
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

// On piece i, the size with the tail U is i + (offset - log(U - floor)) scale widths. That lies
// between i and i + 1 exactly if U belongs to the piece, so the filter guesses the piece from
// middles alone and then proves the guess. No address depends on the piece.
enum : size_t { kPieces, kWidth, kSlack, kFirstColumn };
enum class Column : size_t { kTailAtStart, kFloor, kOffset, kScale };
constexpr size_t kRows = ShapedNoise::kMostPieces;  // Those past the last piece are 0.

constexpr size_t Entry(Column column, size_t piece) {
  return kFirstColumn + static_cast<size_t>(column) * kRows + piece;
}

template <class Number>
struct Piece {
  Number index;
  Number floor;
  Number offset;
  Number scale;
};

inline Piece<Interval> FindPiece(ExactDraw& draw, const Interval& tail) {
  const auto piece = [&draw](size_t index) {
    return Piece<Interval>{static_cast<double>(index), draw.Constant(Entry(Column::kFloor, index)),
                           draw.Constant(Entry(Column::kOffset, index)),
                           draw.Constant(Entry(Column::kScale, index))};
  };
  for (size_t next = 1; next < draw.Count(kPieces); ++next) {
    const Interval& start = draw.Constant(Entry(Column::kTailAtStart, next));
    if (start.CertainlyBelow(tail)) return piece(next - 1);
    if (!tail.CertainlyBelow(start)) return {Interval::Unknown(), 0, 0, 0};
  }
  return piece(draw.Count(kPieces) - 1);
}

HWY_INLINE Ball Widen(const BallDraw& draw, Vector middle) {
  return {middle, hn::MulAdd(hn::Abs(middle), Splat(ShapedNoise::kTableError),
                             draw.Constant(kSlack).middle)};
}

#if HWY_TARGET <= HWY_AVX3
// A column fits in two registers, so this is a binary search by shuffles.
HWY_INLINE Piece<Ball> FindPiece(const BallDraw& draw, Ball tail) {
  static_assert(kRows == 2 * kLanes);
  const hn::RebindToSigned<Doubles> integers;
  const auto look_up = [&](Column column, hn::Vec<decltype(integers)> row) HWY_ATTR {
    const auto lane = hn::IndicesFromVec(Doubles(), hn::And(row, hn::Set(integers, kLanes - 1)));
    return hn::IfThenElse(hn::RebindMask(Doubles(), hn::TestBit(row, hn::Set(integers, kLanes))),
                          hn::TableLookupLanes(draw.Middles(Entry(column, kLanes)), lane),
                          hn::TableLookupLanes(draw.Middles(Entry(column, 0)), lane));
  };
  const auto reached = [&](Vector start) HWY_ATTR {
    return hn::RebindMask(integers, hn::Lt(tail.middle, start));
  };
  auto row = hn::IfThenElseZero(reached(draw.Constant(Entry(Column::kTailAtStart, kLanes)).middle),
                                hn::Set(integers, kLanes));
  HWY_UNROLL(3)
  for (int64_t stride = kLanes / 2; stride > 0; stride /= 2) {
    const auto further = hn::Add(row, hn::Set(integers, stride));
    row = hn::IfThenElse(reached(look_up(Column::kTailAtStart, further)), further, row);
  }
  return {{hn::ConvertTo(Doubles(), row), Splat(-0.0)},
          Widen(draw, look_up(Column::kFloor, row)),
          Widen(draw, look_up(Column::kOffset, row)),
          Widen(draw, look_up(Column::kScale, row))};
}
#else
// A tournament of the `kCount` rows from kFirst: `far[i]` says which half each round keeps.
template <size_t kFirst, size_t kCount, size_t kRounds>
HWY_INLINE Vector Choose(const BallDraw& draw, size_t entry, const hn::Mask<Doubles>* far) {
  if constexpr (kRounds == 0) {
    return draw.Constant(entry + kFirst).middle;
  } else {
    return hn::IfThenElse(
        *far, Choose<kFirst + kCount / 2, kCount / 2, kRounds - 1>(draw, entry, far + 1),
        Choose<kFirst, kCount / 2, kRounds - 1>(draw, entry, far + 1));
  }
}

// A binary search by selections.
HWY_INLINE Piece<Ball> FindPiece(const BallDraw& draw, Ball tail) {
  static_assert(kRows == 16);
  hn::Mask<Doubles> far[4];  // As a template argument, the type would lose its attributes.
  far[0] = hn::Lt(tail.middle, Choose<0, kRows, 0>(draw, Entry(Column::kTailAtStart, 8), far));
  far[1] = hn::Lt(tail.middle, Choose<0, kRows, 1>(draw, Entry(Column::kTailAtStart, 4), far));
  far[2] = hn::Lt(tail.middle, Choose<0, kRows, 2>(draw, Entry(Column::kTailAtStart, 2), far));
  far[3] = hn::Lt(tail.middle, Choose<0, kRows, 3>(draw, Entry(Column::kTailAtStart, 1), far));
  const Vector row =
      hn::Add(hn::Add(hn::IfThenElseZero(far[0], Splat(8)), hn::IfThenElseZero(far[1], Splat(4))),
              hn::Add(hn::IfThenElseZero(far[2], Splat(2)), hn::IfThenElseZero(far[3], Splat(1))));
  return {{row, Splat(-0.0)},
          Widen(draw, Choose<0, kRows, 4>(draw, Entry(Column::kFloor, 0), far)),
          Widen(draw, Choose<0, kRows, 4>(draw, Entry(Column::kOffset, 0), far)),
          Widen(draw, Choose<0, kRows, 4>(draw, Entry(Column::kScale, 0), far))};
}
#endif

[[maybe_unused]] HWY_INLINE Piece<Balls> FindPiece(InterleavedDraw& draws, const Balls& tails) {
  const BallDraw& draw = draws.first();
  const Piece<Ball> a = FindPiece(draw, tails.a), b = FindPiece(draw, tails.b),
                    c = FindPiece(draw, tails.c), d = FindPiece(draw, tails.d);
  return {{a.index, b.index, c.index, d.index},
          {a.floor, b.floor, c.floor, d.floor},
          {a.offset, b.offset, c.offset, d.offset},
          {a.scale, b.scale, c.scale, d.scale}};
}

// `within`, if that is surely inside the piece. The last piece has no end.
inline Interval Proved(const Interval& within, const Interval&, const Interval&) { return within; }
HWY_INLINE Ball Proved(Ball within, Ball index, Ball pieces) {
  const Vector reach = hn::Mul(within.radius, Splat(kStretch));
  const auto before_end = hn::Or(hn::Lt(hn::Add(within.middle, reach), Splat(1)),
                                 hn::Eq(index.middle, hn::Sub(pieces.middle, Splat(1))));
  return {within.middle,
          RadiusIf(hn::And(hn::Gt(within.middle, reach), before_end), within.radius)};
}
[[maybe_unused]] HWY_INLINE Balls Proved(const Balls& x, const Balls& index, const Balls& pieces) {
  return {Proved(x.a, index.a, pieces.a), Proved(x.b, index.b, pieces.a),
          Proved(x.c, index.c, pieces.a), Proved(x.d, index.d, pieces.a)};
}

template <class Draw>
void Shaped(Draw& draw) {
  const auto tail = draw.Uniform(0);
  const auto piece = FindPiece(draw, tail);
  const auto within = Proved((piece.offset - Log(tail - piece.floor)) * piece.scale, piece.index,
                             draw.Constant(kPieces));
  draw.SetOutput(0, draw.Signed(0, (piece.index + within) * draw.Constant(kWidth)));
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
  const double fall = (tail - piece.beyond) * (piece.rate / piece.density) +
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
    precision += 64;  // Floors cancel.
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
    std::vector<Interval> table(4 * kMostPieces);
    for (size_t i = 0; i < count; ++i) {
      const Interval whole = heights[i] / noise.slopes_[i] / total;
      const Interval floor = floors[i] / total;
      const std::array row = {floor + whole, floor, Log(whole), 1 / (width * noise.slopes_[i])};
      for (size_t column = 0; column < row.size(); ++column)
        table[column * kMostPieces + i] = row[column];
    }
    // What kTableError leaves of any entry's radius, or of a tiny entry that the filter reads as 0.
    double slack = 0x1p-399;
    for (const Interval& entry : table) {
      const double radius = entry.Upper() - entry.Lower();
      if (radius > kTableError * std::abs(entry.Lower())) slack = std::max(slack, radius);
    }
    table.insert(table.begin(), {static_cast<double>(count), unit * width, slack});
    return table;
  };
  return {.formula = kShaped, .constants = constants};
}

}  // namespace optnoise::internal
#endif
