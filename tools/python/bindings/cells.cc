#include "optnoise/tools/python/bindings/cells.h"

#include <cmath>
#include <limits>

#include "optnoise/tools/python/bindings/numbers.h"

namespace optnoise::python {
namespace {

constexpr double kNoValue = std::numeric_limits<double>::quiet_NaN();

std::string RealText(double real) {
  if (std::isnan(real)) return "";
  const bool whole = std::abs(real) < 0x1p63 && real == std::trunc(real);
  return whole ? Concat(static_cast<int64_t>(real)) : Concat(real);
}

std::string Utf8(nb::handle text) {
  Py_ssize_t size = 0;
  if (const char* bytes = PyUnicode_AsUTF8AndSize(text.ptr(), &size)) {
    return {bytes, static_cast<size_t>(size)};
  }
  PyErr_Clear();
  const nb::object raw =
      nb::steal(PyUnicode_AsEncodedString(text.ptr(), "utf-8", "surrogateescape"));
  if (raw.is_valid()) return CellText(raw);
  PyErr_Clear();  // It holds the cell.
  Raise(Invalid("a cell is not valid Unicode"));
}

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

std::string CellText(nb::handle cell) {
  if (PyUnicode_Check(cell.ptr())) return Utf8(cell);
  if (PyFloat_Check(cell.ptr())) return RealText(PyFloat_AS_DOUBLE(cell.ptr()));
  if (PyBool_Check(cell.ptr())) return cell.is(Py_True) ? "True" : "False";
  if (const std::optional<int64_t> whole = AsInt64(cell)) return Concat(*whole);
  if (PyBytes_Check(cell.ptr())) {
    const auto bytes = nb::borrow<nb::bytes>(cell);
    return {bytes.c_str(), bytes.size()};
  }
  if (IsMissingMark(cell)) return "";
  std::string text = Utf8(nb::str(cell));
  constexpr std::string_view kMidnight = " 00:00:00";  // pandas keeps dates as timestamps.
  if (text.ends_with(kMidnight)) text.resize(text.size() - kMidnight.size());
  return text;
}

std::vector<std::string> ReadTexts(nb::handle column) {
  std::vector<std::string> texts;
  texts.reserve(nb::len(column));
  if (nb::isinstance<nb::list>(column)) {
    for (const nb::handle cell : column) texts.push_back(CellText(cell));
    return texts;
  }
  const auto array = nb::cast<Array<nb::ro>>(column);
  if (const auto wholes = Items<const int64_t>(array)) {
    for (const int64_t whole : *wholes) texts.push_back(Concat(whole));
  } else {
    const absl::Span<const double> reals = Items<const double>(array).value();
    for (const double real : reals) texts.push_back(RealText(real));
  }
  return texts;
}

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
