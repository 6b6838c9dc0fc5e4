// What noisy releases say about a secret bit. Only an output's likelihood ratio matters, so outputs
// with nearly equal ratios are pooled, and any number of repeats fits in a few thousand outcomes.
// Each pooling loses a few millionths of the information.
#pragma once

#include <cstdint>
#include <vector>

#include "optnoise/lib/information/distribution.h"
#include "optnoise/lib/information/internal/uncertainty.h"
#include "optnoise/lib/noise/error_distribution.h"

namespace optnoise::internal {

class Evidence {
 public:
  // In bits, over all the poolings of a billion repeats. Measured, not proved.
  static constexpr double kPoolingError = 1e-4;

  static Evidence Of(const ErrorDistribution& error);  // Of the bit plus this error.

  Evidence Sampled(double rate) const;  // A 1 is added only with this chance.
  Evidence Repeated(int64_t count) const;
  Uncertainty LeftOver(const Distribution& prior) const;

 private:
  struct Outcome {
    double if_zero = 0;
    double if_one = 0;
    double log_ratio = 0;
  };

  // Drops impossible outcomes, scales both distributions to sum to 1, and sets the ratios.
  explicit Evidence(std::vector<Outcome> outcomes);
  double MeanSquareLogRatio() const;
  Evidence With(const Evidence& other) const;

  std::vector<Outcome> outcomes_;
};

}  // namespace optnoise::internal
