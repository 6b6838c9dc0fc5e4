// Exact numbers, and their conversion from text and to doubles in a chosen direction.
#pragma once

#include <absl/status/statusor.h>

#include <boost/multiprecision/cpp_int.hpp>
#include <string_view>

namespace optnoise {

using BigInt = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>,
                                             boost::multiprecision::et_off>;
using Rational = boost::multiprecision::number<boost::multiprecision::cpp_rational_backend,
                                               boost::multiprecision::et_off>;

enum class Rounding { kDown, kNearest, kUp };

// The exact value of a finite double, whatever the host's flush-to-zero setting.
Rational ToRational(double value);

// Past the largest double this gives infinity, unless it rounds toward zero.
double ToDouble(const Rational& value, Rounding rounding);

// Reads a decimal ("-1.25", "1e+05") or a fraction of two ("1/3"). Errors never quote the text.
absl::StatusOr<Rational> ParseRational(std::string_view text);

// ParseRational, then ToDouble. The result is finite.
absl::StatusOr<double> ParseDouble(std::string_view text, Rounding rounding);

}  // namespace optnoise
