// Noise shaped for composition. A search proposes the shape, and the accountant then finds the
// least noise of that shape, for the very numbers that the sampler will use.
#include "optnoise/lib/noise/internal/scalar/shaped.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "optnoise/lib/privacy/calibrate.h"
#include "optnoise/lib/privacy/gaussian.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/optimizer/internal/forms.h"
#include "optnoise/optimizer/internal/minimize.h"

namespace optnoise::internal {
namespace {

// Twice as many would lower the variance by about 0.2%, and slow the sampler.
constexpr int kShapedPieces = ShapedNoise::kMostPieces;
constexpr int64_t kMostShapedUses = 1'000'000'000;
// Past this many uses the best shape hardly changes, and composing them only takes longer.
constexpr int64_t kMostSearchedUses = 1024;
constexpr double kLeastSearchedTotal = 0.01;

// Over the pieces, for t from 0 to 1, the slope rises like tanh(bend t)^power: power 0 is Laplace
// noise, and power 1 without a bend is Gaussian. A strength is the sensitivity over a typical size.
class SlopeProfile {
 public:
  // The logarithm of the last slope times the length of all pieces, then the power and the bend.
  static constexpr std::array<SearchRange, 3> kRanges = {{{-2, 2, 3.5}, {0, 0.6, 2}, {0, 1.5, 6}}};

  explicit SlopeProfile(absl::Span<const double> point)
      : width_(std::exp(point[0]) / kShapedPieces) {
    const double bend = std::max(point[2], 1e-6);
    double slope = 0.005;  // A flatter piece would cost the sampler's filter its accuracy.
    for (int i = 0; i < kShapedPieces; ++i) {
      const double rise = std::tanh(bend * (i + 0.5) / kShapedPieces) / std::tanh(bend);
      slope = std::max(slope, std::pow(rise, point[1]));
      slopes_.push_back(slope);
    }
    size_ = ShapedNoise(1, static_cast<float>(width_), slopes_).TypicalSize();
  }

  Guarantee OneUse(double strength) const {
    return Guarantee::Shaped(Width(strength), Slopes(strength));
  }
  ShapedNoise NoiseAt(double strength, double sensitivity) const {
    return {sensitivity, Width(strength), Slopes(strength)};
  }

 private:
  float Width(double strength) const {
    return static_cast<float>(std::clamp(width_ / (strength * size_), 0x1p-10, 0x1p40));
  }
  std::vector<double> Slopes(double strength) const {
    std::vector<double> slopes = slopes_;
    for (double& slope : slopes) slope *= strength * size_;
    return slopes;
  }

  double width_;
  std::vector<double> slopes_;
  double size_;
};

absl::StatusOr<FittedNoise> FitShaped(const NoiseProblem& problem) {
  if (problem.delta == 0) return Invalid("shaped noise needs a delta above 0");
  if (problem.sensitivity.kind() != Sensitivity::Kind::kValues) {
    return Invalid("shaped noise is accounted value by value, so it needs the values per person");
  }
  const int64_t values = problem.sensitivity.count();
  const int64_t uses = values * problem.releases;
  if (uses < 2 || uses > kMostShapedUses) {
    return Invalid("shaped noise needs from 2 to 10^9 values per person, over all releases");
  }
  const auto calibrate = [&](const SlopeProfile& shape, int64_t count, double scale,
                             double tolerance, double guess) {
    return Calibrate([&](double strength) { return shape.OneUse(strength).Repeated(count); },
                     PrivacyTarget::Dp(scale * problem.epsilon, scale * problem.delta), 0,
                     tolerance, guess);
  };
  const double bound = problem.sensitivity.bound();

  const int64_t searched = std::min(uses, kMostSearchedUses);
  // For small totals the best shape depends only on their ratio, and larger ones are quicker to
  // certify, since round-off is a smaller part of them.
  const double scale =
      std::max(kLeastSearchedTotal / std::max(problem.epsilon, problem.delta), 1.0);
  const double thinning =
      std::sqrt(static_cast<double>(searched) / static_cast<double>(uses)) / scale;
  OPTNOISE_ASSIGN_OR_RETURN(const double mu,
                            GaussianMuFor(scale * problem.epsilon, scale * problem.delta));
  double guess = mu / std::sqrt(static_cast<double>(searched));
  const auto loss_of = [&](absl::Span<const double> point) {
    const SlopeProfile shape(point);
    const absl::StatusOr<double> strength = calibrate(shape, searched, scale, 0.05, guess);
    if (!strength.ok()) return kInfinity;
    guess = *strength;
    return problem.SearchLoss(shape.NoiseAt(*strength * thinning, bound));
  };
  const SlopeProfile shape(Minimize(loss_of, SlopeProfile::kRanges, 0.04, 60));

  // Round-off keeps the accountant's bounds apart for many uses or tiny totals, however long it
  // runs.
  const double tolerance = uses <= kMostSearchedUses && scale <= 100 ? 1e-4 : 0.01;
  OPTNOISE_ASSIGN_OR_RETURN(const double strength,
                            calibrate(shape, uses, 1, tolerance, guess * thinning));
  return FittedNoise{std::make_shared<ShapedNoise>(shape.NoiseAt(strength, bound)),
                     shape.OneUse(strength).Repeated(values),
                     problem.delta,
                     {}};
}

// Whether joint noise leads by more than shaping has been seen to gain.
bool ShapedIsFarBehind(const NoiseProblem&, const Leaders& leaders) {
  constexpr double kShare = 0.6;
  return leaders.independent != nullptr &&
         leaders.overall.expected_loss < kShare * leaders.independent->expected_loss &&
         leaders.overall.error().Variance() < kShare * leaders.independent->error().Variance();
}

}  // namespace

const NoiseForm kShapedForm = {"shaped", "shaped", FitShaped, ShapedIsFarBehind};

}  // namespace optnoise::internal
