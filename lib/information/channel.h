// A randomized map between finite sets, and what its output tells about its input, in bits.
//
//   absl::StatusOr<Channel> flip = Channel::Make({{0.75, 0.25}, {0.25, 0.75}});
//   absl::StatusOr<Leakage> leakage = MeasureLeakage(*Distribution::Uniform(2), *flip);
#pragma once

#include <absl/status/statusor.h>

#include <cstddef>
#include <utility>
#include <vector>

#include "optnoise/lib/information/distribution.h"
#include "optnoise/lib/information/leakage.h"

namespace optnoise {

class Channel {
 public:
  // The most entries of a channel that Compose or SideBySide builds.
  static constexpr size_t kMostEntries = size_t{1} << 26;

  // One row for each input: the probability of each output.
  static absl::StatusOr<Channel> Make(std::vector<std::vector<double>> rows);

  size_t inputs() const { return rows_.size(); }
  size_t outputs() const { return rows_.front().size(); }
  const Distribution& operator[](size_t input) const { return rows_[input]; }

 private:
  explicit Channel(std::vector<Distribution> rows) : rows_(std::move(rows)) {}

  std::vector<Distribution> rows_;
};

// `second` applied to the output of `first`.
absl::StatusOr<Channel> Compose(const Channel& first, const Channel& second);
// Both applied to one input, independently. Outputs (a, b) become a * second.outputs() + b.
absl::StatusOr<Channel> SideBySide(const Channel& first, const Channel& second);

absl::StatusOr<Leakage> MeasureLeakage(const Distribution& prior, const Channel& channel);
absl::StatusOr<double> MutualInformation(const Distribution& prior, const Channel& channel);
// Of the input, given the output.
absl::StatusOr<double> ConditionalEntropy(const Distribution& prior, const Channel& channel);

// The least epsilon of local differential privacy, in natural logarithms and to rounding error.
// Infinite if some output rules an input out.
double ChannelEpsilon(const Channel& channel);

struct Capacity {
  double bits = 0;      // No prior leaks more.
  double attained = 0;  // `prior` leaks this much: within 1e-10 of `bits`, unless effort ran out.
  std::vector<double> prior;
};
Capacity ChannelCapacity(const Channel& channel);

}  // namespace optnoise
