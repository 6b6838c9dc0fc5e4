#include "optnoise/tools/python/bindings/numbers.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "optnoise/lib/numbers/short_decimal.h"
#include "optnoise/lib/privacy/budget.h"

namespace optnoise::python {
namespace {

constexpr size_t kMostIntegerBits = 1 << 15;  // Above the range of every NumPy float.

absl::StatusOr<BigInt> ReadBigInt(nb::handle whole) {
  if (const std::optional<int64_t> small = AsInt64(whole)) return BigInt(*small);
  const nb::object digits = nb::steal(PyNumber_ToBase(whole.ptr(), 16));
  if (!digits.is_valid()) throw nb::python_error();
  const auto text = nb::cast<std::string>(digits);
  if (text.size() * 4 > kMostIntegerBits) return Invalid("has over ", kMostIntegerBits, " bits");
  return text[0] == '-' ? -BigInt(text.substr(1)) : BigInt(text);
}

bool IsDecimal(nb::handle object) {
  return TypeName(object) == "decimal.Decimal" ||
         nb::isinstance(object, nb::module_::import_("decimal").attr("Decimal"));
}

absl::StatusOr<ExactValue> ReadByType(nb::handle value) {
  if (PyFloat_Check(value.ptr())) {
    const double real = PyFloat_AS_DOUBLE(value.ptr());
    if (!std::isfinite(real)) return Invalid("is NaN or infinite");
    return ExactValue(ToRational(real));
  }
  if (IsNumpyBool(value)) return ExactValue(Rational(PyObject_IsTrue(value.ptr())));
  if (IsMissingMark(value)) return Invalid("is missing");
  if (PyIndex_Check(value.ptr()) != 0 && !nb::hasattr(value, "__len__")) {
    OPTNOISE_ASSIGN_OR_RETURN(const BigInt whole, ReadBigInt(value));
    return ExactValue(Rational(whole));
  }
  if (IsDecimal(value)) {  // As text, since the ratio of 1e999999999 would take hours to write.
    const absl::StatusOr<ExactValue> exact = ExactValue::FromDecimal(nb::str(value).c_str());
    return exact.ok() ? exact : Invalid("is NaN, infinite or out of range");
  }
  if (!nb::hasattr(value, "as_integer_ratio")) {
    return Invalid("must be a real number, not of type ", TypeName(value));
  }
  const nb::object ratio = nb::steal(PyObject_CallMethod(value.ptr(), "as_integer_ratio", nullptr));
  if (!ratio.is_valid()) {
    PyErr_Clear();
    return Invalid("is NaN or infinite");
  }
  OPTNOISE_ASSIGN_OR_RETURN(const BigInt top, ReadBigInt(ratio[0]));
  OPTNOISE_ASSIGN_OR_RETURN(const BigInt bottom, ReadBigInt(ratio[1]));
  return ExactValue(Rational(top, bottom));
}

// A Fraction, for one, answers in Python code.
absl::StatusOr<ExactValue> ReadNumber(nb::handle value) {
  return CallingPython([&] { return ReadByType(value); });
}

bool IsNumpyFloat(nb::handle object) {
  return TypeName(object).starts_with("numpy.float") || TypeName(object) == "numpy.longdouble";
}

}  // namespace

std::optional<int64_t> AsInt64(nb::handle object) {
  if (!PyLong_Check(object.ptr())) return std::nullopt;
  int overflow = 0;
  const int64_t whole = PyLong_AsLongLongAndOverflow(object.ptr(), &overflow);
  return overflow == 0 ? std::optional(whole) : std::nullopt;
}

bool IsNumpyBool(nb::handle object) { return TypeName(object).starts_with("numpy.bool"); }

bool IsMissingMark(nb::handle object) {
  const std::string_view type = TypeName(object);
  return object.is_none() || type.ends_with("NAType") || type.ends_with("NaTType") ||
         type == "MaskedConstant";
}

ExactValue ReadExactValue(nb::handle value) {
  absl::StatusOr<ExactValue> exact = ReadNumber(value);
  if (!exact.ok()) Raise(Invalid("a value ", exact.status().message()));
  return *std::move(exact);
}

Rational ReadRational(nb::handle value, std::string_view name, Rounding safe_side) {
  if (PyBool_Check(value.ptr()) || IsNumpyBool(value)) {
    Raise(Invalid(name, " must be a number, not True or False"));
  }
  const bool is_float = PyFloat_Check(value.ptr()) && std::isfinite(ReadFloat(value));
  if (is_float && safe_side == Rounding::kDown) return AmountFromDouble(ReadFloat(value));
  if (is_float || nb::isinstance<nb::str>(value)) {
    const std::string text = is_float ? Concat(ReadFloat(value)) : nb::cast<std::string>(value);
    const absl::StatusOr<Rational> exact = ParseRational(text);
    if (!exact.ok()) Raise(Invalid(name, " '", text, "': ", exact.status().message()));
    return *exact;
  }
  const absl::StatusOr<ExactValue> exact = ReadNumber(value);
  if (!exact.ok()) Raise(Invalid(name, ' ', exact.status().message()));
  Rational held = exact->ToRational();
  if (safe_side == Rounding::kNearest || !IsNumpyFloat(value)) return held;
  const nb::object print = nb::module_::import_("numpy").attr("format_float_scientific");
  const Rational printed = ReadRational(print(value, "trim"_a = "-"), name, safe_side);
  return safe_side == Rounding::kDown ? std::min(held, printed) : std::max(held, printed);
}

double ReadDouble(nb::handle value, std::string_view name, Rounding rounding) {
  const std::optional<int64_t> whole = AsInt64(value);
  if (whole && FitsDouble(*whole) && !PyBool_Check(value.ptr())) return static_cast<double>(*whole);
  if (PyFloat_Check(value.ptr())) {
    if (const auto rounded = RoundShortDecimal(ReadFloat(value), rounding)) return *rounded;
  }
  return ToDouble(ReadRational(value, name, rounding), rounding);
}

int64_t ReadCount(nb::handle value, std::string_view name) {
  const std::optional<int64_t> count =
      PyLong_CheckExact(value.ptr())
          ? AsInt64(value)
          : ExactValue(ReadRational(value, name, Rounding::kNearest)).ToInteger();
  if (!count) Raise(Invalid(name, " must be a whole number that fits in 64 bits"));
  return *count;
}

bool ReadFlag(nb::handle value, std::string_view name) {
  if (!PyBool_Check(value.ptr()) && !IsNumpyBool(value)) {
    Raise(Invalid(name, " must be True or False"));
  }
  return PyObject_IsTrue(value.ptr()) == 1;
}

double ReadFloat(nb::handle value) {
  const double real = PyFloat_AsDouble(value.ptr());
  if (real == -1 && PyErr_Occurred() != nullptr) throw nb::python_error();
  return real;
}

nb::object ToFraction(const Rational& value) {
  return CallingPython(
      [&] { return nb::module_::import_("fractions").attr("Fraction")(value.str()); });
}

}  // namespace optnoise::python
