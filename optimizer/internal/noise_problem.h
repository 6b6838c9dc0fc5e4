// A request that has been checked and put in its simplest form.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "optnoise/lib/noise/internal/noise.h"
#include "optnoise/lib/privacy/guarantee.h"
#include "optnoise/optimizer/request.h"

namespace optnoise::internal {

// The share of the values that have this scale.
struct ScaleShare {
  double scale;
  double share;
};

struct NoiseProblem {
  static absl::StatusOr<NoiseProblem> From(const Request& request, ValueType type);

  // How many values one person changes, if the sensitivity says so. Otherwise an error that
  // explains why `family`, which spends its epsilon on every value that moves, cannot serve.
  absl::StatusOr<int64_t> ValuesChanged(std::string_view family) const;
  // The sensitivity in each norm, rounded up. L1 of a real L2 sensitivity needs the dimension.
  absl::StatusOr<double> L1Bound() const;
  double L2Bound() const;
  // How many of the values one person raises. An error unless shared noise can use that.
  absl::StatusOr<int64_t> ValuesRaised(int64_t most_dimension) const;

  // The mean loss over the values, with any rounding. A search may settle for fewer scales.
  double ExpectedLoss(const Noise& noise) const;
  double SearchLoss(const Noise& noise) const;

  // What each of `uses` uses in every release may spend, rounded down.
  struct Share {
    double epsilon;
    double delta_used;  // By all releases together.
  };
  double EvenShare(double total, int64_t uses) const;
  // An even share, or more where a delta lets the accountant compose several releases.
  absl::StatusOr<Share> ShareEpsilon(int64_t uses,
                                     const std::function<Guarantee(double)>& one_use) const;
  absl::StatusOr<double> MuOfOneRelease() const;  // For Gaussian noise.

  double epsilon;
  double delta;
  // With a dimension of 1 it is OneValue. For whole numbers, its bound is whole unless in L2.
  Sensitivity sensitivity;
  Loss loss;
  std::optional<int64_t> dimension;
  int64_t releases;
  std::optional<double> gamma;  // In (0, 1].
  bool only_adds;
  double mu;     // If above 0, epsilon is the greatest for which pure noise is mu-GDP.
  bool rounded;  // The outputs are whole numbers.
  bool whole;    // And they have no scales, so the sensitivity bounds whole numbers too.
  // If rounded: the scales, rising. Very many are stood for by some of evenly spaced ranks.
  std::vector<ScaleShare> scales;
  std::vector<ScaleShare> searched_scales;
};

}  // namespace optnoise::internal
