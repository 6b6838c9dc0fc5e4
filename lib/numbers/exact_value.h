// A private value that no double need hold: a decimal from a table, or an exact sum.
//
//   absl::StatusOr<ExactValue> cell = ExactValue::FromDecimal("0.1");
//   absl::StatusOr<double> noisy = mechanism.AddNoise(*cell);
//
// Rounding such a value first could move two neighbours further apart than the sensitivity.
#pragma once

#include <absl/numeric/int128.h>
#include <absl/status/statusor.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "optnoise/lib/numbers/rational.h"

namespace optnoise {

namespace internal {
struct Fraction;
}

class ExactValue {
 public:
  ExactValue() = default;             // Zero.
  ExactValue(const Rational& value);  // NOLINT(google-explicit-constructor): loses nothing.

  // Reads "-1.25" or "1e+05" within the range of doubles, without allocating for up to 19 digits.
  // Errors never quote the text.
  static absl::StatusOr<ExactValue> FromDecimal(std::string_view text);

  // For an exact sum. It allocates only from 2^105 up.
  static ExactValue FromWhole(absl::int128 whole);

  Rational ToRational() const;
  // Empty for a fraction, and outside the range of int64_t.
  std::optional<int64_t> ToInteger() const;

  // value = high + low, within 2^-50 |low| + 2^-1020. Past the range of doubles, high is infinite.
  double high() const { return high_; }
  double low() const { return low_; }

 private:
  ExactValue(uint64_t digits, int decimals, bool negative);
  explicit ExactValue(std::shared_ptr<const internal::Fraction> value);

  double high_ = 0;
  double low_ = 0;
  // The size is digits_ / 10^decimals_ and the sign is high_'s, unless long_form_ is set, or
  // decimals_ is kTwoDoubles and the value is exactly high_ + low_.
  static constexpr int kTwoDoubles = -1;
  uint64_t digits_ = 0;
  int decimals_ = 0;
  std::shared_ptr<const internal::Fraction> long_form_;
};

}  // namespace optnoise
