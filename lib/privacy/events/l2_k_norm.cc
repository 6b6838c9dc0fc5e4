// Noise in d dimensions with density exp(-epsilon |x|), in units of an L2 sensitivity.
//
// It is a Gaussian whose variance is a gamma variable. So it is any shrunken copy of itself plus
// independent noise, and the full sensitivity is the worst shift.
//
// Let r and r' be the distances to the two centres, u = r + r' and v = r' - r. The loss is
// epsilon v, and the volume element is (u^2 - v^2) ((u^2 - 1) (1 - v^2))^((d - 3) / 2) du dv. With
// t = epsilon / 2 and v = sin a, integrating over u leaves a on (-pi/2, pi/2) with the density
//
//   e^(t sin a) cos^(d - 2) a (1 + cos^2 a / rho),   rho = (d - 1) K[d/2](t) / (t K[d/2 - 1](t)),
//
// up to a constant, where K is the modified Bessel function. A symmetric pair is fixed by the law
// of |loss|, and it only gets easier to tell apart if mass moves to a greater |loss|, or is spread
// with the mean of tanh(|loss| / 2) kept. Every approximation below is one of those two.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "optnoise/lib/privacy/events/internal/kinds.h"
#include "optnoise/lib/privacy/internal/numerics.h"
#include "optnoise/lib/support/status.h"

namespace optnoise::internal::accounting {
namespace {

// Covers all rounding. A log density has terms up to 1e6, each within 2^-49 of itself, and the sums
// and the recurrence have under 2^18 positive terms.
constexpr double kAngleMassMargin = 1 + 0x1p-24;

// These only tune speed: the atoms in the bulk and beyond it, and the slices that bound each one.
constexpr int kBulkAtoms = 192;
constexpr int kFarAtoms = 32;
constexpr int kSlices = 64;
constexpr double kBulkFall = 60;  // Of the log density from its peak.

// At most 1 / rho, which moves mass outward. The ratio r[n] = K[n + 1] / K[n] is 2n / t + 1 / r[n -
// 1]. It rises with n, r[-1/2] is 1 and r[1/2] is 1 + 1 / t, so r[0] lies between those two.
double LeastInverseRho(double t, int64_t dimension) {
  Bounds ratio = {dimension % 2 == 0 ? 1 : 1 + 1 / t, 1 + 1 / t};
  for (int64_t twice_n = 2 + dimension % 2; twice_n <= dimension - 2; twice_n += 2) {
    const double first = static_cast<double>(twice_n) / t;
    ratio = {first + 1 / ratio.upper, first + 1 / ratio.lower};
  }
  return t / (static_cast<double>(dimension - 1) * ratio.upper * kAngleMassMargin);
}

// The density of |a|, as the logarithms of a factor that rises and one that falls.
class AngleDensity {
 public:
  struct Point {
    double angle;
    double loss;
    double rising;
    double falling;
  };

  AngleDensity(double epsilon, int64_t dimension)
      : epsilon_(epsilon),
        power_(static_cast<double>(dimension - 2)),
        inverse_rho_(LeastInverseRho(epsilon / 2, dimension)) {}

  Point At(double angle) const {
    const double loss = epsilon_ * std::sin(angle);
    const double cosine = std::cos(angle);
    return {angle, loss, loss / 2 + std::log1p(std::exp(-loss)),
            power_ * std::log(cosine) + std::log1p(cosine * cosine * inverse_rho_)};
  }

  // Rising angles from 0 to pi / 2, most of them where the mass is.
  std::vector<double> AtomAngles() const {
    constexpr double kEnd = std::numbers::pi / 2;
    double peak = -kInfinity;
    double bulk = kEnd;
    for (int i = 0; i < 512; ++i) {
      const Point point = At(kEnd * i / 512);
      peak = std::max(peak, point.rising + point.falling);
      if (point.rising + point.falling > peak - kBulkFall) bulk = kEnd * (i + 1) / 512;
    }
    std::vector<double> angles;
    angles.reserve(kBulkAtoms + kFarAtoms + 1);
    for (int i = 0; i < kBulkAtoms; ++i) angles.push_back(bulk * i / kBulkAtoms);
    for (int i = 0; bulk < kEnd && i < kFarAtoms; ++i) {
      angles.push_back(bulk + (kEnd - bulk) * i / kFarAtoms);
    }
    angles.push_back(kEnd);
    return angles;
  }

 private:
  double epsilon_;
  double power_;
  double inverse_rho_;
};

// The share of a mass at `loss` that goes to `high` when it is spread between `low` and `high`.
double ShareSpreadUp(double low, double loss, double high) {
  if (!(low < loss && loss < high)) return loss >= high ? 1 : 0;
  return std::expm1(low - loss) / std::expm1(low - high) * (1 + std::exp(-high)) /
         (1 + std::exp(-loss));
}

LossDistribution L2KNormPair(double epsilon, int64_t dimension) {
  const AngleDensity density(epsilon, dimension);
  const std::vector<double> angles = density.AtomAngles();
  std::vector<AngleDensity::Point> points = {density.At(0)};
  for (size_t i = 1; i < angles.size(); ++i) {
    for (int left = kSlices - 1; left >= 0; --left) {
      points.push_back(density.At(angles[i] - (angles[i] - angles[i - 1]) * left / kSlices));
    }
  }
  double peak = -kInfinity;
  for (const auto& point : points) peak = std::max(peak, point.rising + point.falling);

  // Each slice gets the most mass that it can have, at its greatest loss.
  std::vector<double> masses(angles.size());
  double least_total = 0;
  for (size_t i = 1; i < points.size(); ++i) {
    const auto& from = points[i - 1];
    const auto& to = points[i];
    const double width = to.angle - from.angle;
    least_total += width * std::exp(from.rising + to.falling - peak);
    const double most = width * std::exp(to.rising + from.falling - peak) + 1e-300;
    const size_t atom = (i - 1) / kSlices;
    const double up =
        std::min(1.0, kAngleMassMargin * ShareSpreadUp(points[atom * kSlices].loss, to.loss,
                                                       points[(atom + 1) * kSlices].loss));
    masses[atom] += most * (1 - up);
    masses[atom + 1] += most * up;
  }

  // The masses add up to more than 1, and the least losses give way.
  LossDistribution pair;
  pair.top = epsilon;
  double left = 1;
  for (size_t atom = masses.size(); atom-- > 0 && left > 0;) {
    const double mass = std::min(left, masses[atom] * kAngleMassMargin / least_total);
    const double loss = points[atom * kSlices].loss;
    AddMirroredAtoms(pair, loss, std::log(mass) - std::log1p(std::exp(-loss)));
    left -= mass;
  }
  return pair;
}

class L2KNormEvent final : public Event {
 public:
  L2KNormEvent(double epsilon, int64_t dimension) : epsilon_(epsilon), dimension_(dimension) {}

  absl::Status Check() const override {
    OPTNOISE_RETURN_IF_ERROR(CheckStrength("epsilon", epsilon_));
    return CheckWhole("dimension", static_cast<double>(dimension_), 2, 65536);
  }
  EventText Text() const override {
    return {"l2-k-norm",
            {Field::Up("epsilon", epsilon_),
             Field::Nearest("dimension", static_cast<double>(dimension_))}};
  }
  LossDistribution Losses() const override {
    if (epsilon_ < LossDistribution::kLeastRamp) return WorstPair(epsilon_, 0);
    return L2KNormPair(epsilon_, dimension_);
  }

 private:
  double epsilon_;
  int64_t dimension_;
};

}  // namespace

std::optional<Guarantee> ReadL2KNorm(std::string_view name, FieldReader& fields) {
  if (name != "l2-k-norm") return std::nullopt;
  const double epsilon = fields.Up("epsilon");
  return Guarantee::L2KNorm(epsilon, fields.Whole("dimension"));
}

}  // namespace optnoise::internal::accounting

namespace optnoise {

Guarantee Guarantee::L2KNorm(double epsilon, int64_t dimension) {
  return internal::accounting::GuaranteeOf<internal::accounting::L2KNormEvent>(epsilon, dimension);
}

}  // namespace optnoise
