#include "optnoise/lib/information/distribution.h"

#include <algorithm>
#include <boost/math/tools/roots.hpp>
#include <cmath>
#include <numeric>

#include "optnoise/lib/information/internal/uncertainty.h"
#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/support/status.h"

namespace optnoise {
namespace {

using internal::EntropyTerm;
using internal::kInfinity;
using internal::Uncertainty;

absl::StatusOr<double> TotalOf(const std::vector<double>& masses, std::string_view name) {
  if (masses.empty()) return Invalid("a distribution needs at least one value");
  long double total = 0;
  for (const double mass : masses) {
    if (!std::isfinite(mass)) return Invalid(name, " must be finite numbers");
    if (mass < 0) return Invalid(name, " must not be negative");
    total += mass;
  }
  return static_cast<double>(total);
}

}  // namespace

absl::StatusOr<Distribution> Distribution::Make(std::vector<double> probabilities) {
  OPTNOISE_ASSIGN_OR_RETURN(const double total, TotalOf(probabilities, "probabilities"));
  if (std::abs(total - 1) > kSumTolerance) {
    return Invalid("probabilities must sum to 1, but these sum to ", total);
  }
  return FromWeights(std::move(probabilities));
}

absl::StatusOr<Distribution> Distribution::FromWeights(std::vector<double> weights) {
  OPTNOISE_ASSIGN_OR_RETURN(const double total, TotalOf(weights, "weights"));
  if (total == 0 || std::isinf(total)) return Invalid("weights must have a finite sum above 0");
  for (double& weight : weights) weight /= total;
  return Distribution(std::move(weights));
}

absl::StatusOr<Distribution> Distribution::Uniform(size_t size) {
  constexpr size_t kMostValues = size_t{1} << 26;
  if (size > kMostValues) return Invalid("a uniform prior has at most ", kMostValues, " values");
  return FromWeights(std::vector<double>(size, 1));
}

double Entropy(const Distribution& distribution) {
  return Uncertainty::Of(distribution.probabilities()).entropy;
}

absl::StatusOr<double> KlDivergence(const Distribution& p, const Distribution& q) {
  if (p.size() != q.size()) {
    return Invalid("the distributions have different sizes: ", p.size(), " and ", q.size());
  }
  double bits = 0;
  for (size_t value = 0; value < p.size(); ++value) {
    if (p[value] == 0) continue;
    if (q[value] == 0) return kInfinity;
    bits += p[value] * (std::log2(p[value]) - std::log2(q[value]));
  }
  return std::max(bits, 0.0);
}

double FanoError(double remaining_entropy, size_t values) {
  if (values < 2 || !(remaining_entropy > 0)) return 0;
  const auto others = static_cast<double>(values - 1);
  const auto excess = [&](double error) {
    return EntropyTerm(error, 1) + EntropyTerm(1 - error, 1) + error * std::log2(others) -
           remaining_entropy;
  };
  const double blind_error = others / (others + 1);
  if (excess(blind_error) <= 0) return blind_error;
  // The root is bracketed, so this cannot throw.
  const auto close = [](double low, double high) { return high - low <= 0x1p-53 * high; };
  return boost::math::tools::bisect(excess, 0.0, blind_error, close).first;
}

double SimpleFanoError(double remaining_entropy, size_t values) {
  if (values < 2 || !(remaining_entropy > 1)) return 0;
  return (remaining_entropy - 1) / std::log2(static_cast<double>(values));
}

}  // namespace optnoise
