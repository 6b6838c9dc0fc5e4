// The joint distribution of a secret, what an attacker knows, and what they are shown, from rows.
//
//   JointTable table(/*known=*/1, /*observed=*/2);
//   absl::Status added = table.Add({secret, known, first_release, second_release}, weight);
//   absl::StatusOr<Leakage> leakage = table.Measure();
//
// Values are any integers; Labels makes them from text. Memory follows the combinations that occur.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/status/statusor.h>
#include <absl/types/span.h>

#include <cstdint>
#include <utility>
#include <vector>

#include "optnoise/lib/information/leakage.h"

namespace optnoise {

// For rows drawn independently from a population, whose mutual information is wanted.
struct LeakageEstimate {
  Leakage sample;  // Of the rows themselves.
  // By how much sample.mutual_information is expected to exceed the population's (the jackknife).
  // It is rough where combinations occur only a few times; the interval does not rely on it.
  double bias = 0;
  // An approximate 95% interval: the largest bias possible on each side, plus sampling error. It
  // allows for one value of the secret that is not in the rows.
  double low = 0;
  double high = 0;
};

class JointTable {
 public:
  // The most combinations, counted at every column: values of the first, pairs of the first two...
  static constexpr size_t kMostCombinations = 50'000'000;

  JointTable(size_t known, size_t observed) : known_(known), observed_(observed) {}

  // The row is the secret, the known values, then the observed values in the order of release.
  absl::Status Add(absl::Span<const int32_t> row, double weight = 1);

  // Takes the weights for the exact distribution.
  absl::StatusOr<Leakage> Measure() const;
  // Takes the rows for a sample. Weights must be whole numbers: how often each row was drawn.
  absl::StatusOr<LeakageEstimate> Estimate() const;

 private:
  // The combinations of the first few columns: each extends a shorter one by a value.
  struct Level {
    uint32_t Extend(uint32_t parent, int32_t value);

    // The first extensions of a shorter combination need no hashing while their values and their
    // numbers both count up by one. Often there is just one, or a column of unique values.
    struct First {
      uint32_t value = 0;
      uint32_t number = 0;
      uint32_t length = 0;
    };
    std::vector<First> firsts;
    absl::flat_hash_map<std::pair<uint32_t, int32_t>, uint32_t> numbers;  // Of the others.
    std::vector<uint32_t> parents;
  };
  struct Stage;
  Stage FullStage() const;
  // Takes the releases out of the stage one by one, and measures what each had told.
  Leakage ForgetReleases(Stage& stage, size_t values) const;
  size_t SecretValues() const;

  size_t known_;
  size_t observed_;
  std::vector<Level> levels_;     // Known columns, observed columns, and last the secret.
  std::vector<int32_t> secrets_;  // These two: one for each combination of the last level.
  std::vector<double> weights_;
  size_t combinations_ = 0;
  double total_ = 0;
  bool whole_weights_ = true;
};

}  // namespace optnoise
