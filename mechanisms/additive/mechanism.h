// Adds differentially private noise to values.
//
//   absl::StatusOr<Mechanism<double>> mechanism =
//       MakeStaircase({.epsilon = 4, .sensitivity = Sensitivity::OneValue(200'000)});
//   absl::StatusOr<double> noisy = mechanism->AddNoise(payroll);
//
// Guaranteed: each output is the ideal real-valued mechanism's, rounded to a public grid, so the
// request's epsilon and delta hold as stated for `releases` releases.
// Not guaranteed: a mechanism does not count its calls (use a Ledger), and cannot know whether the
// values really have the declared sensitivity.
//
// A mechanism is an immutable value, cheap to copy and safe to share between threads.
#pragma once

#include <absl/status/statusor.h>
#include <absl/types/span.h>

#include <cstdint>
#include <memory>
#include <string_view>
#include <type_traits>

#include "optnoise/lib/numbers/exact_value.h"
#include "optnoise/lib/random/bit_source.h"
#include "optnoise/optimizer/plan.h"

namespace optnoise {

template <class T>
concept Releasable = std::is_same_v<T, double> || std::is_same_v<T, int64_t>;

template <Releasable T>
class Mechanism;
template <Releasable T>
class ReleaseInParts;

// `family` is one of FamilyNames().
template <Releasable T = double>
absl::StatusOr<Mechanism<T>> MakeMechanism(std::string_view family, const Request& request);

template <Releasable T>
class Mechanism {
 public:
  absl::StatusOr<T> AddNoise(T value) const;
  // In place. On an error the values are untouched.
  absl::Status AddNoise(absl::Span<T> values) const;
  // For values that T does not hold. An integer mechanism refuses fractions.
  absl::StatusOr<T> AddNoise(const ExactValue& value) const;
  absl::Status AddNoise(absl::Span<const ExactValue> values, absl::Span<T> noisy) const;
  // A conversion that could change the value does not compile: pass an ExactValue.
  template <class Other>
  requires(std::is_arithmetic_v<Other> &&
           !std::is_same_v<Other, T>) absl::StatusOr<T> AddNoise(Other value)
  const {
    if constexpr (std::numeric_limits<Other>::digits <= std::numeric_limits<T>::digits &&
                  (std::is_integral_v<Other> || std::is_floating_point_v<T>)) {
      return AddNoise(static_cast<T>(value));
    } else {
      static_assert(std::is_integral_v<Other>, "this conversion could round the private value");
      return AddNoise(ExactValue(Rational(value)));
    }
  }

  // Consecutive rows of `dimension` values. Each row is a release of its own.
  absl::Status AddNoiseToRows(absl::Span<T> rows) const;
  // AddNoiseToRows on the caller's bits, for simulation and tests. Not private.
  absl::Status InsecureAddNoise(absl::Span<T> rows, BitSource& bits) const;

  const NoisePlan& plan() const;
  const Guarantee& guarantee() const { return plan().guarantee; }  // Of one release.
  ErrorDistribution error(size_t index = 0) const { return plan().error(index); }

 private:
  struct State;
  explicit Mechanism(std::shared_ptr<const State> state) : state_(std::move(state)) {}
  friend absl::StatusOr<Mechanism> MakeMechanism<T>(std::string_view, const Request&);
  friend class ReleaseInParts<T>;

  std::shared_ptr<const State> state_;
};

// One release that is too large to hold at once. It refuses values past the dimension, and a part
// that fails still counts.
template <Releasable T>
class ReleaseInParts {
 public:
  explicit ReleaseInParts(Mechanism<T> mechanism) : mechanism_(std::move(mechanism)) {}

  // Joint noise, and values with their own scales, must come as one part. Neither has more than
  // kMostJointValues values.
  static constexpr int64_t kMostJointValues = 65536;
  absl::Status AddNoise(absl::Span<T> part);
  absl::Status AddNoise(absl::Span<const ExactValue> part, absl::Span<T> noisy);

 private:
  absl::Status Take(size_t size);

  Mechanism<T> mechanism_;
  size_t released_ = 0;
};

template <Releasable T = double>
absl::StatusOr<Mechanism<T>> MakeLaplace(const Request& request) {
  return MakeMechanism<T>(Family::kLaplace, request);
}
template <Releasable T = double>
absl::StatusOr<Mechanism<T>> MakeGaussian(const Request& request) {
  return MakeMechanism<T>(Family::kGaussian, request);
}
template <Releasable T = double>
absl::StatusOr<Mechanism<T>> MakeStaircase(const Request& request) {
  return MakeMechanism<T>(Family::kStaircase, request);
}
template <Releasable T = double>
absl::StatusOr<Mechanism<T>> MakeTruncatedLaplace(const Request& request) {
  return MakeMechanism<T>(Family::kTruncatedLaplace, request);
}
// The noise with the least expected loss.
template <Releasable T = double>
absl::StatusOr<Mechanism<T>> MakeBest(const Request& request) {
  return MakeMechanism<T>(Family::kBest, request);
}

}  // namespace optnoise
