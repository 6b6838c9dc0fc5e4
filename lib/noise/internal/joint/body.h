// The unit ball of a norm: convex and symmetric about 0, with coordinates from -1 to 1 that are
// all alike. Joint noise is a random radius times a uniform point of one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "optnoise/lib/noise/internal/noise.h"
#include "optnoise/lib/sampling/internal/transform.h"

namespace optnoise::internal {

// The radius is `unit` (K + gamma), where K has weight exp(-epsilon k) (k + gamma)^dimension.
// Without a gamma, it is `unit` times a gamma variable of shape dimension + 1 and rate epsilon.
struct RadiusLaw {
  // The constants of a formula that draws it. The tails of J follow, and then the formula's own.
  enum : size_t { kUnit, kPerEpsilon, kGamma, kIsStepped, kFirstUniform, kFirstOwn, kFirstTail };
  using OwnConstants = std::function<std::vector<Interval>(Interval::Precision)>;

  // The formula's own uniforms come first. The radius adds one for J and dimension + 1 more.
  Transform With(Formula formula, size_t dimension, size_t own_uniforms, Grid grid,
                 OwnConstants own = nullptr) const;

  double unit;
  double epsilon;
  std::optional<double> gamma = {};  // In (0, 1].
};

class Body {
 public:
  explicit Body(int64_t dimension) : dimension_(dimension) {}
  virtual ~Body() = default;

  // Of the size of one coordinate of a uniform point, for a size below 1.
  virtual double Density(double size) const = 0;
  virtual double Tail(double size) const = 0;
  virtual double Moment(double power) const = 0;
  // The integral of the cost over from < size < to <= radius, for the body of that radius.
  virtual double Mean(const Cost& cost, double from, double to, double radius) const;
  virtual double Correlation() const { return 0; }

  virtual Transform InCells(const RadiusLaw& radius, Grid grid) const = 0;
  // How much coarser the grid should be to make up for the cost of the fallback.
  virtual double GridWidening() const;

  int64_t dimension() const { return dimension_; }

 private:
  int64_t dimension_;
};

// One value in doubt sends its whole vector to the fallback, so long ones get up to 64 times the
// cell.
double GridWideningFor(int64_t dimension);

std::shared_ptr<const Body> MakeCube(int64_t dimension);
std::shared_ptr<const Body> MakeL1Ball(int64_t dimension);
std::shared_ptr<const Body> MakeL2Ball(int64_t dimension);
// The hull of [0, 1]^d and [-1, 0]^d: the greatest of 0 and the coordinates, less the least, is 1.
std::shared_ptr<const Body> MakeOneSidedCube(int64_t dimension);
// The cube's points whose L1 norm is at most `most`, for dimension / 12 <= most < dimension.
inline constexpr int64_t kMostCutCubeDimension = 512;  // Its table has dimension * most entries.
std::shared_ptr<const Body> MakeCutCube(int64_t dimension, int64_t most);

}  // namespace optnoise::internal
