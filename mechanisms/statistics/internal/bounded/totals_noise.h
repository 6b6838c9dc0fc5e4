// The noise on a layout's measurements. One call noises one group, or a whole public list at once.
#pragma once

#include <absl/numeric/int128.h>
#include <absl/status/statusor.h>
#include <absl/types/span.h>

#include <memory>
#include <optional>
#include <string>

#include "optnoise/lib/privacy/guarantee.h"
#include "optnoise/lib/random/bit_source.h"
#include "optnoise/mechanisms/statistics/internal/bounded/layout.h"
#include "optnoise/optimizer/request.h"

namespace optnoise::internal {

class TotalsNoise {
 public:
  using Made = absl::StatusOr<std::shared_ptr<const TotalsNoise>>;

  // MakeBest's noise. The request has a dimension.
  static Made Best(const Request& request, ValueType type);
  // For TotalsLayout::Pairs, where one person has at most `rows` rows in each of `groups` groups.
  static Made Hourglass(const TotalsLayout& pairs, double epsilon, int64_t groups, int64_t rows);

  virtual ~TotalsNoise() = default;

  // Both spans have dimension() values.
  virtual absl::Status Add(absl::Span<const absl::int128> exact,
                           absl::Span<double> noisy) const = 0;
  // Fills whole calls' worth of zeros with noise alone, from the caller's bits.
  virtual absl::Status Simulate(absl::Span<double> zeros, BitSource& bits) const = 0;

  virtual double Variance(const LinearForm& form) const = 0;
  // Of one measurement, if it is known without simulation.
  virtual std::optional<double> ErrorBar(size_t index, double confidence) const = 0;
  virtual bool counts_are_whole() const = 0;
  virtual std::string name() const = 0;
  // What the noise was calibrated to. For the hourglass, `releases` counts one-row moves.
  virtual const Request& request() const = 0;
  virtual bool uses_delta() const = 0;
  virtual Guarantee guarantee() const = 0;  // Of all the calls that one person can reach.

  size_t dimension() const { return request().dimension.value_or(0); }
};

}  // namespace optnoise::internal
