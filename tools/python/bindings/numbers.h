// Reads Python's numbers without losing anything by accident.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "optnoise/lib/numbers/exact_value.h"
#include "optnoise/tools/python/bindings/bindings.h"

namespace optnoise::python {

// Whether a double holds this and every smaller whole number.
inline bool FitsDouble(int64_t whole) {
  constexpr int64_t kMost = int64_t{1} << 53;
  return whole >= -kMost && whole <= kMost;
}

inline std::string_view TypeName(nb::handle object) { return Py_TYPE(object.ptr())->tp_name; }

// Nothing unless it is an int or a bool, within int64_t.
std::optional<int64_t> AsInt64(nb::handle object);
bool IsNumpyBool(nb::handle object);
// None, or NumPy's or pandas' marks for no value. NaN is left to the caller.
bool IsMissingMark(nb::handle object);

// A private value: an int, float, Decimal, Fraction or NumPy scalar. Errors never quote it.
ExactValue ReadExactValue(nb::handle value);

// A public parameter, which may also be a text such as "1/3". A float means the decimal that it
// prints as, so that 0.1 and 0.9 add up to 1. The float is the nearest double to that decimal, so
// after directed rounding the result is on the safe side of both. NumPy's other floats lie far
// from their decimals, so they give whichever of the two readings is on the `safe_side`. An amount
// of privacy is read with kDown, and then the float 1 / 11 means that fraction (AmountFromDouble).
Rational ReadRational(nb::handle value, std::string_view name, Rounding safe_side);
double ReadDouble(nb::handle value, std::string_view name, Rounding rounding);
int64_t ReadCount(nb::handle value, std::string_view name);
// Only True and False, since the text "False" is true.
bool ReadFlag(nb::handle value, std::string_view name);

// What float() gives, for figures that no guarantee rests on.
double ReadFloat(nb::handle value);

nb::object ToFraction(const Rational& value);

}  // namespace optnoise::python
