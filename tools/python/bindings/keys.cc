#include "optnoise/tools/python/bindings/keys.h"

#include <algorithm>
#include <cmath>

#include "optnoise/tools/python/bindings/cells.h"
#include "optnoise/tools/python/bindings/numbers.h"

namespace optnoise::python {
namespace {

using Spelling = absl::StatusOr<std::string>;

constexpr std::string_view kReadAsText = "read the column as text, in pandas with dtype=str";
constexpr int kMostDecimalExponent = 1000;

// By name, so that neither pandas nor any other module has to be imported.
bool IsA(nb::handle cell, std::string_view wanted) {
  for (const PyTypeObject* type = Py_TYPE(cell.ptr()); type != nullptr; type = type->tp_base) {
    if (type->tp_name == wanted) return true;
  }
  return false;
}

bool IsText(nb::handle cell) {
  return PyUnicode_Check(cell.ptr()) || PyBytes_Check(cell.ptr()) || PyByteArray_Check(cell.ptr());
}

Spelling SpellText(nb::handle text) {
  if (!PyUnicode_Check(text.ptr())) {
    const nb::bytes bytes(text);
    return std::string(bytes.c_str(), bytes.size());
  }
  Py_ssize_t size = 0;
  if (const char* bytes = PyUnicode_AsUTF8AndSize(text.ptr(), &size)) {
    return std::string(bytes, static_cast<size_t>(size));
  }
  PyErr_Clear();
  const nb::object raw =
      nb::steal(PyUnicode_AsEncodedString(text.ptr(), "utf-8", "surrogateescape"));
  if (raw.is_valid()) return SpellText(raw);
  PyErr_Clear();  // It holds the cell.
  return Invalid("a cell is not valid Unicode");
}

// `bits` is the precision of the type that held the number.
Spelling SpellReal(double real, int bits) {
  if (std::isnan(real)) return "";
  if (std::abs(real) >= static_cast<double>(int64_t{1} << bits)) {
    return Invalid("a float key of 2^", bits, " or more may have lost digits: ", kReadAsText);
  }
  return real == std::trunc(real) ? Concat(static_cast<int64_t>(real)) : Concat(real);
}

// Without trailing zeros, since Arrow pads every decimal to the longest in its column.
Spelling SpellDecimal(nb::handle cell) {
  if (nb::cast<bool>(cell.attr("is_nan")())) return "";
  if (PyObject_IsTrue(cell.ptr()) == 0) return "0";
  if (std::abs(nb::cast<int64_t>(cell.attr("adjusted")())) > kMostDecimalExponent) {
    return Invalid("a decimal key has an exponent beyond ", kMostDecimalExponent);
  }
  auto text = nb::cast<std::string>(cell.attr("__format__")("f"));
  if (text.find('.') != std::string::npos) text.resize(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

Spelling Spell(nb::handle cell);

// pandas turns whole ends into floats when another interval is missing.
Spelling SpellInterval(nb::handle cell) {
  OPTNOISE_ASSIGN_OR_RETURN(const std::string left, Spell(cell.attr("left")));
  OPTNOISE_ASSIGN_OR_RETURN(const std::string right, Spell(cell.attr("right")));
  return Concat(nb::cast<bool>(cell.attr("closed_left")) ? '[' : '(', left, ", ", right,
                nb::cast<bool>(cell.attr("closed_right")) ? ']' : ')');
}

Spelling SpellDate(nb::handle cell) {
  if (nb::hasattr(cell, "to_pydatetime")) {
    const auto year = nb::cast<int64_t>(cell.attr("year"));  // pandas' error would quote it.
    if (year < 1 || year > 9999) return Invalid("a key's year must be from 1 to 9999");
    return SpellDate(cell.attr("to_pydatetime")("warn"_a = false));
  }
  auto text = nb::cast<std::string>(nb::str(cell));
  constexpr std::string_view kMidnight = " 00:00:00";  // pandas keeps dates as timestamps.
  if (text.ends_with(kMidnight)) text.resize(text.size() - kMidnight.size());
  return text;
}

Spelling Spell(nb::handle cell) {
  if (IsText(cell)) return SpellText(cell);
  if (PyFloat_Check(cell.ptr())) return SpellReal(PyFloat_AS_DOUBLE(cell.ptr()), 53);
  if (PyBool_Check(cell.ptr())) return cell.is(Py_True) ? "True" : "False";
  if (const std::optional<int64_t> whole = AsInt64(cell)) return Concat(*whole);
  if (IsMissingMark(cell)) return "";
  const std::string_view type = TypeName(cell);
  if (type == "numpy.float32") return SpellReal(ReadFloat(cell), 24);
  if (type == "numpy.float16") return SpellReal(ReadFloat(cell), 11);
  // Times become the standard library's, to the microsecond. NumPy's NaT becomes None.
  if (type == "numpy.datetime64") return Spell(cell.attr("astype")("M8[us]").attr("item")());
  if (type == "numpy.timedelta64") return Spell(cell.attr("astype")("m8[us]").attr("item")());
  if (IsA(cell, "datetime.date")) return SpellDate(cell);
  if (IsA(cell, "datetime.timedelta") && nb::hasattr(cell, "to_timedelta64")) {
    return Spell(cell.attr("to_timedelta64")());
  }
  if (IsA(cell, "decimal.Decimal")) return SpellDecimal(cell);
  if (type == "pandas._libs.interval.Interval") return SpellInterval(cell);
  constexpr std::string_view kSpelledByStr[] = {
      "int", "numpy.integer", "datetime.time", "datetime.timedelta", "UUID", "Period", "Enum"};
  if (IsNumpyBool(cell) || std::any_of(std::begin(kSpelledByStr), std::end(kSpelledByStr),
                                       [&](std::string_view name) { return IsA(cell, name); })) {
    return SpellText(nb::str(cell));
  }
  return Invalid("a key must be one text, number, date, time or UUID, not of type ", type);
}

// Calls `use` with each cell's spelling, and whether the cell is text.
template <class Use>
void SpellEach(nb::handle column, const Use& use) {
  if (nb::isinstance<nb::list>(column)) {
    for (const nb::handle cell : column) use(Spell(cell), IsText(cell));
    return;
  }
  const auto array = nb::cast<Array<nb::ro>>(column);
  if (const auto wholes = Items<const int64_t>(array)) {
    for (const int64_t whole : *wholes) use(Concat(whole), false);
  } else if (const auto narrow = Items<const float>(array)) {
    for (const float real : *narrow) use(SpellReal(real, 24), false);
  } else {
    const absl::Span<const double> reals = Items<const double>(array).value();
    for (const double real : reals) use(SpellReal(real, 53), false);
  }
}

}  // namespace

std::string CellText(nb::handle cell) { return Take(Spell(cell)); }

std::vector<std::string> ReadTexts(nb::handle column) {
  std::vector<std::string> texts;
  texts.reserve(nb::len(column));
  SpellEach(column, [&](Spelling&& text, bool) { texts.push_back(Take(std::move(text))); });
  return texts;
}

std::vector<std::string> KeyColumn::Read(nb::handle batch) {
  const ColumnPlace place = {name_, rows_};
  std::vector<std::string> texts;
  texts.reserve(nb::len(batch));
  SpellEach(batch, [&](Spelling&& text, bool is_text) {
    if (!text.ok()) place.Refuse(texts.size(), Concat(text.status().message()));
    if (!text->empty()) {
      if (holds_text_.value_or(is_text) != is_text) {
        place.Refuse(texts.size(),
                     Concat("the keys change between text and numbers or dates: ", kReadAsText));
      }
      holds_text_ = is_text;
    }
    texts.push_back(*std::move(text));
  });
  rows_ += texts.size();
  return texts;
}

}  // namespace optnoise::python
