#include "optnoise/tools/python/bindings/cells.h"

#include <limits>

#include "optnoise/tools/python/bindings/numbers.h"

namespace optnoise::python {
namespace {

constexpr double kNoValue = std::numeric_limits<double>::quiet_NaN();

absl::StatusOr<double> CellNumber(nb::handle cell, bool exact_integers) {
  if (PyFloat_Check(cell.ptr())) return PyFloat_AS_DOUBLE(cell.ptr());
  if (const std::optional<int64_t> whole = AsInt64(cell); whole && FitsDouble(*whole)) {
    return static_cast<double>(*whole);
  }
  if (IsMissingMark(cell)) return kNoValue;
  if (IsNumpyBool(cell)) return ReadFloat(cell);
  if (nb::hasattr(cell, "__len__")) return Invalid("it is text or a collection, not a number");
  if (PyIndex_Check(cell.ptr()) != 0) {
    const ExactValue whole = ReadExactValue(cell);
    if (exact_integers && whole.low() != 0) return Invalid("no double holds this integer");
    return whole.high();
  }
  if (!nb::hasattr(cell, "as_integer_ratio")) return Invalid("it is not a real number");
  const double real = PyFloat_AsDouble(cell.ptr());
  if (PyErr_Occurred() == nullptr) return real;
  PyErr_Clear();
  return ReadExactValue(cell).high();
}

}  // namespace

std::vector<double> ReadNumbers(nb::handle column, const ColumnPlace& place, bool exact_integers) {
  std::vector<double> numbers;
  numbers.reserve(nb::len(column));
  const auto add = [&](nb::handle cell) {
    const absl::StatusOr<double> number = CellNumber(cell, exact_integers);
    if (!number.ok()) place.Refuse(numbers.size(), Concat(number.status().message()));
    numbers.push_back(*number);
  };
  if (nb::isinstance<nb::list>(column)) {
    for (const nb::handle cell : column) add(cell);
    return numbers;
  }
  const auto array = nb::cast<Array<nb::ro>>(column);
  if (const auto reals = Items<const double>(array)) return {reals->begin(), reals->end()};
  if (const auto reals = Items<const float>(array)) return {reals->begin(), reals->end()};
  const absl::Span<const int64_t> wholes = Items<const int64_t>(array).value();
  for (const int64_t whole : wholes) {
    if (FitsDouble(whole)) {
      numbers.push_back(static_cast<double>(whole));
    } else {
      add(nb::int_(whole));
    }
  }
  return numbers;
}

nb::str ToPythonText(std::string_view text) {
  PyObject* decoded = PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "surrogateescape");
  if (decoded == nullptr) throw nb::python_error();
  return nb::steal<nb::str>(decoded);
}

}  // namespace optnoise::python
