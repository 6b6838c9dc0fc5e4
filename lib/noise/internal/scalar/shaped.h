// Log-concave noise whose log density is piecewise linear: any shape from Laplace to Gaussian.
//
// In units of the sensitivity, the log density falls at the rate slopes[i] from i * width to
// (i + 1) * width, and at the last rate from there on. Guarantee::Shaped takes the same numbers.
#pragma once

#include <vector>

#include "optnoise/lib/noise/internal/noise.h"

namespace optnoise::internal {

class ShapedNoise final : public Noise {
 public:
  // The filter's relative radius for each entry of its table: two last places of a double.
  static constexpr double kTableError = 0x1p-51;
  static constexpr size_t kMostPieces = 16;

  // There are at most that many slopes. They are positive and never fall.
  ShapedNoise(double sensitivity, float width, std::vector<double> slopes);

  double Density(double size) const override;
  double Tail(double size) const override;
  double SizeWithTail(double tail) const override;
  double Mean(const Cost& cost, double from, double to) const override;
  double TypicalSize() const override { return SizeWithTail(0.4); }
  Transform InCells(Grid grid) const override;

 private:
  struct Piece {
    double start;
    double end;
    double rate;     // The slope, for each unit of size.
    double density;  // Of |noise|, at the start.
    double beyond;   // The tail at the end.
    double Tail(double size) const;
  };
  const Piece& PieceAt(double size) const;

  double sensitivity_;
  float width_;
  std::vector<double> slopes_;
  std::vector<Piece> pieces_;
};

}  // namespace optnoise::internal
