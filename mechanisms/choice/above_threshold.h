// Tells which values of a stream are above a threshold, and pays only for those that are.
//
//   absl::StatusOr<AboveThreshold> alarm =
//       MakeAboveThreshold({.epsilon = 1, .sensitivity = 1, .threshold = 100});
//   absl::StatusOr<bool> above = alarm->Test(cases_today);
//
// Guaranteed: all its answers together are epsilon-private, however many there are, and even if
// each query is picked after seeing the earlier answers. The noise is never rounded.
// Not guaranteed: the values themselves must stay private, and the threshold must be public.
//
// It holds secret noise, so it cannot be copied. Use it from one thread at a time.
#pragma once

#include <absl/status/statusor.h>

#include <concepts>
#include <cstdint>
#include <memory>

#include "optnoise/lib/numbers/exact_value.h"
#include "optnoise/lib/privacy/guarantee.h"
#include "optnoise/lib/random/bit_source.h"

namespace optnoise {

struct AboveThresholdRequest {
  double epsilon = 0;      // For the whole stream.
  double sensitivity = 0;  // The most that one person changes any one value.
  double threshold = 0;
  int64_t k = 1;  // It answers until it has said "above" this often.
  // One person never raises one value of the stream and lowers another.
  bool monotone = false;
};

class AboveThreshold {
 public:
  AboveThreshold(AboveThreshold&&) noexcept;
  AboveThreshold& operator=(AboveThreshold&&) noexcept;
  ~AboveThreshold();

  // An error once no answer "above" is left.
  absl::StatusOr<bool> Test(double value);
  absl::StatusOr<bool> Test(const ExactValue& value);
  template <std::integral Integer>
  absl::StatusOr<bool> Test(Integer value) {
    return Test(ExactValue(Rational(value)));
  }
  // Test on the caller's bits, for simulation and tests. Not private.
  absl::StatusOr<bool> InsecureTest(const ExactValue& value, BitSource& bits);

  int64_t left() const;  // How many more times it may say "above".
  const Guarantee& guarantee() const;

 private:
  struct State;
  explicit AboveThreshold(std::unique_ptr<State> state);
  friend absl::StatusOr<AboveThreshold> MakeAboveThreshold(const AboveThresholdRequest& request);

  std::unique_ptr<State> state_;
};

absl::StatusOr<AboveThreshold> MakeAboveThreshold(const AboveThresholdRequest& request);

}  // namespace optnoise
