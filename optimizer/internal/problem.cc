#include "optnoise/optimizer/internal/problem.h"

#include <algorithm>
#include <cmath>

#include "optnoise/lib/noise/internal/joint/joint_staircase.h"
#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/privacy/budget.h"
#include "optnoise/lib/privacy/calibrate.h"
#include "optnoise/lib/privacy/parameters.h"
#include "optnoise/lib/support/status.h"

namespace optnoise::internal {
namespace {

using Shape = Sensitivity::Shape;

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

absl::StatusOr<Sensitivity> Simplest(Sensitivity given, std::optional<int64_t> dimension,
                                     bool whole) {
  if (whole && given.bound() < 1) {
    return Invalid("sensitivity must be at least 1 for integers, not ", given.bound());
  }
  // Whole numbers differ by whole numbers.
  const double bound = whole ? std::floor(given.bound()) : given.bound();
  if (dimension == 1) return Sensitivity::OneValue(bound);
  if (given.shape() == Shape::kL2) return given;
  if (given.shape() == Shape::kL1) return Sensitivity::L1(bound);
  return Sensitivity::Values(std::min(given.count(), dimension.value_or(INT64_MAX)), bound);
}

}  // namespace

absl::StatusOr<Problem> Problem::From(const Request& request, ValueType type) {
  OPTNOISE_ASSIGN_OR_RETURN(const double epsilon, CheckedEpsilon(request));
  OPTNOISE_RETURN_IF_ERROR(CheckDelta(request.delta));
  OPTNOISE_RETURN_IF_ERROR(request.sensitivity.Check());
  OPTNOISE_RETURN_IF_ERROR(request.loss.Check());
  OPTNOISE_ASSIGN_OR_RETURN(const std::optional<int64_t> dimension, CheckedDimension(request));
  const bool whole = type == ValueType::kInteger && request.scales.empty();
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
  return Problem{epsilon,          request.delta, sensitivity, request.loss, dimension,
                 request.releases, gamma,         whole,       request.mu};
}

absl::StatusOr<int64_t> Problem::ValuesChanged(std::string_view family) const {
  if (sensitivity.shape() == Shape::kValues) return sensitivity.count();
  return Invalid("independent ", family, " noise is not private for an ",
                 sensitivity.shape() == Shape::kL1 ? "L1" : "L2",
                 " sensitivity, because every value that moves at all can cost the whole budget: "
                 "give the values per person, or the dimension");
}

absl::StatusOr<double> Problem::L1Bound() const {
  const double bound = sensitivity.bound();
  if (sensitivity.shape() == Shape::kL1) return bound;
  if (sensitivity.shape() == Shape::kValues) {
    return MultiplyUp(bound, static_cast<double>(sensitivity.count()));
  }
  if (!dimension) return Invalid("Laplace noise for an L2 sensitivity needs the dimension");
  return MultiplyUp(bound, SqrtUp(static_cast<double>(*dimension)));
}

double Problem::L2Bound() const {
  if (sensitivity.shape() != Shape::kValues) return sensitivity.bound();
  return MultiplyUp(sensitivity.bound(), SqrtUp(static_cast<double>(sensitivity.count())));
}

double Problem::EvenShare(double total, int64_t uses) const {
  return DivideDown(total, static_cast<double>(uses * releases));
}

absl::StatusOr<Problem::Share> Problem::ShareEpsilon(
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
