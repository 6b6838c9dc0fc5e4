#include "optnoise/optimizer/internal/noise_problem.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "optnoise/lib/noise/internal/joint/joint_staircase.h"
#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/privacy/budget.h"
#include "optnoise/lib/privacy/calibrate.h"
#include "optnoise/lib/privacy/gaussian.h"
#include "optnoise/lib/privacy/parameters.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/optimizer/internal/expected_loss.h"

namespace optnoise::internal {
namespace {

using Kind = Sensitivity::Kind;

constexpr size_t kMostScales = 256;
constexpr size_t kMostSearchedScales = 16;
constexpr int64_t kMostCount = int64_t{1} << 53;  // Doubles hold every count up to here.

absl::StatusOr<double> CheckedEpsilon(const Request& request) {
  if (request.mu == 0) {
    OPTNOISE_RETURN_IF_ERROR(CheckEpsilon(request.epsilon));
    return request.epsilon;
  }
  if (!(request.mu >= kLeastEpsilon && request.mu <= Guarantee::kMostStrength)) {
    return Invalid("mu must be from ", kLeastEpsilon, " to ", Guarantee::kMostStrength, ", not ",
                   request.mu);
  }
  if (!std::isnan(request.epsilon) || request.delta != 0) {
    return Invalid("mu takes the place of epsilon and delta: leave them unset");
  }
  const Rational mu = ToRational(request.mu);
  return std::min(Budget{.mu_squared = mu * mu}.PureEpsilonDown(), kMostEpsilon);
}

absl::StatusOr<std::optional<int64_t>> CheckedDimension(const Request& request) {
  if (request.dimension && (*request.dimension < 1 || *request.dimension > kMostCount)) {
    return Invalid("dimension must be from 1 to 2^53, not ", *request.dimension);
  }
  if (request.scales.empty()) return request.dimension;
  const int64_t count = std::ssize(request.scales);
  if (count > JointStaircaseNoise::kMostDimension) {
    return Invalid("at most ", JointStaircaseNoise::kMostDimension, " values may have scales");
  }
  if (request.dimension.value_or(count) != count) {
    return Invalid("there are ", count, " scales for a dimension of ", *request.dimension);
  }
  for (const double scale : request.scales) {
    if (!Sensitivity::OneValue(scale * request.sensitivity.bound()).Check().ok()) {
      return Invalid("each of the scales, times the sensitivity, must be from ",
                     Sensitivity::kLeastBound, " to ", Sensitivity::kMostBound);
    }
  }
  return std::optional(count);
}

std::vector<ScaleShare> ScaleShares(std::vector<double> scales, size_t most) {
  if (scales.empty()) return {{1, 1}};
  std::sort(scales.begin(), scales.end());
  const size_t distinct = std::set(scales.begin(), scales.end()).size();
  const size_t count = distinct <= most ? scales.size() : most;
  std::vector<ScaleShare> shares;
  for (size_t i = 0; i < count; ++i) {
    const double scale = scales[(2 * i + 1) * scales.size() / (2 * count)];
    if (shares.empty() || shares.back().scale != scale) shares.push_back({scale, 0});
    shares.back().share += 1 / static_cast<double>(count);
  }
  return shares;
}

double MeanRoundedLoss(const Noise& noise, const Loss& loss,
                       const std::vector<ScaleShare>& scales) {
  double mean = 0;
  for (const ScaleShare& each : scales) mean += each.share * RoundedLoss(noise, loss, each.scale);
  return mean;
}

// The greatest sum of squares of whole numbers within an L2 bound. It is generous by a thousandth,
// since whoever writes 1.732, or the double nearest to the root of 3, means that sum to be 3.
double WholeSquares(double bound) {
  const double square = MultiplyUp(bound, bound);
  return std::ceil(square) <= 1.001 * square ? std::ceil(square) : std::floor(square);
}

Sensitivity SimplestForWholeNumbers(Sensitivity given) {
  if (given.kind() == Kind::kL2) {
    const double squares = WholeSquares(given.bound());
    if (squares < 4) return Sensitivity::Values(static_cast<int64_t>(squares), 1);
    return Sensitivity::L2(std::min(given.bound(), SqrtUp(squares)));
  }
  const double bound = std::floor(given.bound());
  if (given.kind() == Kind::kValues) return Sensitivity::Values(given.count(), bound);
  return bound == 1 ? Sensitivity::OneValue(1) : Sensitivity::L1(bound);
}

absl::StatusOr<Sensitivity> Simplest(Sensitivity given, std::optional<int64_t> dimension,
                                     bool whole) {
  if (whole && given.bound() < 1) {
    return Invalid("sensitivity must be at least 1 for integers, not ", given.bound());
  }
  if (whole) given = SimplestForWholeNumbers(given);
  const double bound = given.bound();
  if (dimension == 1) {
    const bool root = whole && given.kind() == Kind::kL2;
    return Sensitivity::OneValue(root ? std::floor(bound) : bound);
  }
  if (given.kind() != Kind::kValues) return given;
  return Sensitivity::Values(std::min(given.count(), dimension.value_or(INT64_MAX)), bound);
}

}  // namespace

absl::StatusOr<NoiseProblem> NoiseProblem::From(const Request& request, ValueType type) {
  OPTNOISE_ASSIGN_OR_RETURN(const double epsilon, CheckedEpsilon(request));
  OPTNOISE_RETURN_IF_ERROR(CheckDelta(request.delta));
  OPTNOISE_RETURN_IF_ERROR(request.sensitivity.Check());
  OPTNOISE_RETURN_IF_ERROR(request.loss.Check());
  OPTNOISE_ASSIGN_OR_RETURN(const std::optional<int64_t> dimension, CheckedDimension(request));
  const bool rounded = type == ValueType::kInteger;
  const bool whole = rounded && std::all_of(request.scales.begin(), request.scales.end(),
                                            [](double scale) { return scale == 1; });
  OPTNOISE_ASSIGN_OR_RETURN(const Sensitivity sensitivity,
                            Simplest(request.sensitivity, dimension, whole));
  if (request.releases < 1) return Invalid("releases must be at least 1, not ", request.releases);
  if (request.releases > kMostCount / std::max<int64_t>(1, sensitivity.count())) {
    return Invalid("values per person times releases overflows: it must be at most 2^53");
  }
  if (request.gamma && !(*request.gamma >= 0 && *request.gamma <= 1)) {
    return Invalid("gamma must be from 0 to 1, not ", *request.gamma);
  }
  // A lowest band of no width is the same staircase as one of full width.
  const std::optional<double> gamma = request.gamma && *request.gamma < 1e-280 ? 1 : request.gamma;
  NoiseProblem problem = {epsilon,    request.delta,    sensitivity, request.loss,
                          dimension,  request.releases, gamma,       request.only_adds,
                          request.mu, rounded,          whole,       {},
                          {}};
  if (rounded) {
    problem.scales = ScaleShares(request.scales, kMostScales);
    problem.searched_scales = ScaleShares(request.scales, kMostSearchedScales);
  }
  return problem;
}

absl::StatusOr<int64_t> NoiseProblem::ValuesChanged(std::string_view family) const {
  if (sensitivity.kind() == Kind::kValues) return sensitivity.count();
  return Invalid("independent ", family, " noise is not private for an ",
                 sensitivity.kind() == Kind::kL1 ? "L1" : "L2",
                 " sensitivity, because every value that moves at all can cost the whole budget: "
                 "give the values per person, or the dimension");
}

absl::StatusOr<double> NoiseProblem::L1Bound() const {
  const double bound = sensitivity.bound();
  if (sensitivity.kind() == Kind::kL1) return bound;
  if (sensitivity.kind() == Kind::kValues) {
    return MultiplyUp(bound, static_cast<double>(sensitivity.count()));
  }
  if (whole) {
    // The size of a whole number is at most its square.
    const double squares = WholeSquares(bound);
    if (!dimension) return squares;
    return std::min(squares,
                    std::floor(SqrtUp(MultiplyUp(squares, static_cast<double>(*dimension)))));
  }
  if (!dimension) return Invalid("Laplace noise for an L2 sensitivity needs the dimension");
  return MultiplyUp(bound, SqrtUp(static_cast<double>(*dimension)));
}

double NoiseProblem::L2Bound() const {
  if (sensitivity.kind() != Kind::kValues) return sensitivity.bound();
  return MultiplyUp(sensitivity.bound(), SqrtUp(static_cast<double>(sensitivity.count())));
}

absl::StatusOr<int64_t> NoiseProblem::ValuesRaised(int64_t most_dimension) const {
  if (!only_adds) return Invalid("it needs to know that a person only adds to the values");
  if (sensitivity.kind() != Kind::kValues || sensitivity.count() < 2) {
    return Invalid("it needs the values per person, and at least 2 of them");
  }
  if (!dimension || *dimension > most_dimension) {
    return Invalid("it needs a dimension from 2 to ", most_dimension);
  }
  return sensitivity.count();
}

double NoiseProblem::ExpectedLoss(const Noise& noise) const {
  return rounded ? MeanRoundedLoss(noise, loss, scales) : RealLoss(noise, loss);
}

double NoiseProblem::SearchLoss(const Noise& noise) const {
  return rounded ? MeanRoundedLoss(noise, loss, searched_scales) : RealLoss(noise, loss);
}

// k releases are sqrt(k) times the mu of one.
absl::StatusOr<double> NoiseProblem::MuOfOneRelease() const {
  if (delta == 0 && mu == 0) return Invalid("Gaussian noise needs a delta above 0");
  OPTNOISE_ASSIGN_OR_RETURN(const double total, mu > 0 ? mu : GaussianMuFor(epsilon, delta));
  return DivideDown(total, SqrtUp(static_cast<double>(releases)));
}

double NoiseProblem::EvenShare(double total, int64_t uses) const {
  return DivideDown(total, static_cast<double>(uses * releases));
}

absl::StatusOr<NoiseProblem::Share> NoiseProblem::ShareEpsilon(
    int64_t uses, const std::function<Guarantee(double)>& one_use) const {
  const double even = EvenShare(epsilon, uses);
  if (delta == 0 || releases == 1) return Share{even, 0};
  const auto all_uses = [&](double each) {
    return one_use(std::min(each, kMostEpsilon)).Repeated(uses * releases);
  };
  // For more uses, the last fraction of a percent would take seconds to certify.
  const double tolerance = uses * releases <= 100'000 ? Accountant::kDefaultTolerance : 0.01;
  OPTNOISE_ASSIGN_OR_RETURN(
      const double composed,
      Calibrate(all_uses, PrivacyTarget::Dp(epsilon, delta), even, tolerance));
  return Share{std::min(composed, kMostEpsilon), composed > even ? delta : 0};
}

}  // namespace optnoise::internal
