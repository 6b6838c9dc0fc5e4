// A distribution over finitely many values, and measures of its uncertainty, in bits.
//
//   absl::StatusOr<Distribution> prior = Distribution::Make({0.9, 0.1});
//   const double bits = Entropy(*prior);
#pragma once

#include <absl/status/statusor.h>

#include <cstddef>
#include <utility>
#include <vector>

namespace optnoise {

class Distribution {
 public:
  // How far from 1 the probabilities may sum. They are then scaled to sum to 1.
  static constexpr double kSumTolerance = 1e-9;

  static absl::StatusOr<Distribution> Make(std::vector<double> probabilities);
  // In proportion to weights, such as counts.
  static absl::StatusOr<Distribution> FromWeights(std::vector<double> weights);
  static absl::StatusOr<Distribution> Uniform(size_t size);

  size_t size() const { return probabilities_.size(); }
  double operator[](size_t value) const { return probabilities_[value]; }
  const std::vector<double>& probabilities() const { return probabilities_; }

 private:
  explicit Distribution(std::vector<double> probabilities)
      : probabilities_(std::move(probabilities)) {}

  std::vector<double> probabilities_;
};

double Entropy(const Distribution& distribution);

// Infinite if `p` allows a value that `q` does not.
absl::StatusOr<double> KlDivergence(const Distribution& p, const Distribution& q);

// Fano's inequality: no guess at a secret with this many values, and this much entropy left, errs
// less often. The least e with h(e) + e log2(values - 1) >= remaining_entropy.
double FanoError(double remaining_entropy, size_t values);
// Its weaker closed form, (remaining_entropy - 1) / log2(values), and at least 0.
double SimpleFanoError(double remaining_entropy, size_t values);

}  // namespace optnoise
