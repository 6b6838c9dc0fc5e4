#include "optnoise/tools/python/bindings/objects.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "optnoise/tools/python/bindings/cells.h"
#include "optnoise/tools/python/bindings/numbers.h"

namespace optnoise::python {
namespace {

constexpr double kNoValue = std::numeric_limits<double>::quiet_NaN();
constexpr int kMostDecimalExponent = 1000;

struct ObjectKey {
  std::string text;
  KeyType type = KeyType::kText;
};
using Spelling = absl::StatusOr<ObjectKey>;

// By name, so that neither pandas nor any other module has to be imported.
bool IsA(nb::handle cell, std::string_view wanted) {
  for (const PyTypeObject* type = Py_TYPE(cell.ptr()); type != nullptr; type = type->tp_base) {
    if (type->tp_name == wanted) return true;
  }
  return false;
}

// A view that lasts as long as the object.
std::optional<std::string_view> ViewText(nb::handle cell) {
  if (!PyUnicode_Check(cell.ptr())) return std::nullopt;
  Py_ssize_t size = 0;
  const char* bytes = PyUnicode_AsUTF8AndSize(cell.ptr(), &size);
  if (bytes != nullptr) return std::string_view(bytes, size);
  PyErr_Clear();  // It holds the cell.
  return std::nullopt;
}

Spelling SpellText(nb::handle text) {
  if (const std::optional<std::string_view> view = ViewText(text)) {
    return ObjectKey{std::string(*view)};
  }
  if (!PyUnicode_Check(text.ptr())) {
    const nb::bytes bytes(text);
    return ObjectKey{{bytes.c_str(), bytes.size()}};
  }
  const nb::object raw =
      nb::steal(PyUnicode_AsEncodedString(text.ptr(), "utf-8", "surrogateescape"));
  if (raw.is_valid()) return SpellText(raw);
  PyErr_Clear();
  return Invalid("the text is not UTF-8");
}

Spelling SpellReal(double real, int precision) {
  OPTNOISE_ASSIGN_OR_RETURN(std::string text, RealKey(real, precision));
  return ObjectKey{std::move(text), KeyType::kReal};
}

Spelling SpellDecimal(nb::handle cell) {
  if (nb::cast<bool>(cell.attr("is_nan")())) return ObjectKey();
  if (PyObject_IsTrue(cell.ptr()) == 0) return ObjectKey{"0", KeyType::kReal};
  if (std::abs(nb::cast<int64_t>(cell.attr("adjusted")())) > kMostDecimalExponent) {
    return Invalid("a decimal key has an exponent beyond ", kMostDecimalExponent);
  }
  auto text = nb::cast<std::string>(cell.attr("__format__")("f"));
  if (text.find('.') != std::string::npos) text.resize(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return ObjectKey{std::move(text), KeyType::kReal};
}

Spelling Spell(nb::handle cell);

// pandas turns whole ends into floats when another interval is missing.
Spelling SpellInterval(nb::handle cell) {
  std::vector<std::string> ends;
  for (const nb::object& end : {nb::object(cell.attr("left")), nb::object(cell.attr("right"))}) {
    if (PyFloat_Check(end.ptr()) && std::isinf(ReadFloat(end))) {
      ends.push_back(Concat(ReadFloat(end)));
      continue;
    }
    OPTNOISE_ASSIGN_OR_RETURN(ObjectKey key, Spell(end));
    ends.push_back(std::move(key.text));
  }
  return ObjectKey{Concat(nb::cast<bool>(cell.attr("closed_left")) ? '[' : '(', ends[0], ", ",
                          ends[1], nb::cast<bool>(cell.attr("closed_right")) ? ']' : ')')};
}

Spelling SpellDate(nb::handle cell) {
  if (nb::hasattr(cell, "to_pydatetime")) {
    const auto year = nb::cast<int64_t>(cell.attr("year"));
    if (year < 1 || year > 9999) return Invalid(kYearRangeCause);
    return SpellDate(cell.attr("to_pydatetime")("warn"_a = false));
  }
  auto text = nb::cast<std::string>(nb::str(cell));
  constexpr std::string_view kMidnight = " 00:00:00";
  if (text.ends_with(kMidnight)) text.resize(text.size() - kMidnight.size());
  const bool zoned = text.find_first_of("+-", std::size("2024-01-31")) != std::string::npos;
  return ObjectKey{std::move(text), zoned ? KeyType::kZonedTime : KeyType::kTime};
}

// As a typed column of one cell.
Spelling SpellNumpyTime(nb::handle cell) {
  const nb::object column =
      nb::module_::import_("optnoise._columns").attr("to_column")(cell.attr("reshape")(1));
  const std::unique_ptr<ColumnReader> reader = OpenColumn(column, ColumnUse::kKey, false);
  OPTNOISE_RETURN_IF_ERROR(reader->Ready().status());
  std::vector<CellFault> faults;
  const BatchColumn keys = reader->Read(1, faults);
  if (!faults.empty()) return Invalid(faults[0].cause);
  return ObjectKey{KeyText(keys, 0), reader->key_type()};
}

Spelling SpellDuration(nb::handle cell) {
  if (nb::hasattr(cell, "to_timedelta64")) return SpellNumpyTime(cell.attr("to_timedelta64")());
  if (std::abs(nb::cast<int64_t>(cell.attr("days"))) > kMostDurationDays) {
    return Invalid(kDurationRangeCause);
  }
  return SpellText(nb::str(cell));
}

Spelling Spell(nb::handle cell) {
  PyObject* object = cell.ptr();
  if (PyUnicode_Check(object) || PyBytes_Check(object) || PyByteArray_Check(object)) {
    return SpellText(cell);
  }
  if (PyFloat_Check(object)) return SpellReal(PyFloat_AS_DOUBLE(object), 53);
  if (PyBool_Check(object) || IsNumpyBool(cell)) {
    return ObjectKey{PyObject_IsTrue(object) != 0 ? "True" : "False", KeyType::kBoolean};
  }
  if (const auto whole = AsInt64(cell)) return ObjectKey{Concat(*whole), KeyType::kInteger};
  if (IsMissingMark(cell)) return ObjectKey();
  const std::string_view type = TypeName(cell);
  if (type == "numpy.float32") return SpellReal(ReadFloat(cell), 24);
  if (type == "numpy.float16") return SpellReal(ReadFloat(cell), 11);
  if (type == "numpy.datetime64" || type == "numpy.timedelta64") return SpellNumpyTime(cell);
  if (IsA(cell, "datetime.date")) return SpellDate(cell);
  if (IsA(cell, "datetime.timedelta")) return SpellDuration(cell);
  if (IsA(cell, "decimal.Decimal")) return SpellDecimal(cell);
  if (type == "pandas._libs.interval.Interval") return SpellInterval(cell);
  if (IsA(cell, "int") || IsA(cell, "numpy.integer")) {
    return ObjectKey{nb::cast<std::string>(nb::str(cell)), KeyType::kInteger};
  }
  for (const std::string_view spelled_by_str : {"datetime.time", "UUID", "Period", "Enum"}) {
    if (IsA(cell, spelled_by_str)) return SpellText(nb::str(cell));
  }
  return Invalid("a key must be one text, number, date, time or UUID, not of type ", type);
}

// The nearest double. Rounding cannot break a guarantee, since the value is bounded afterwards.
absl::StatusOr<double> Quantity(nb::handle cell) {
  if (PyFloat_Check(cell.ptr())) return PyFloat_AS_DOUBLE(cell.ptr());
  if (const std::optional<int64_t> whole = AsInt64(cell)) return static_cast<double>(*whole);
  if (IsMissingMark(cell)) return kNoValue;
  if (IsNumpyBool(cell)) return ReadFloat(cell);
  if (const std::string_view type = TypeName(cell);
      type.ends_with("datetime64") || type.ends_with("timedelta64")) {
    if (!cell.equal(cell)) return kNoValue;
    return Invalid(kNotANumberCause);
  }
  if (PyIndex_Check(cell.ptr()) == 0 && !nb::hasattr(cell, "as_integer_ratio")) {
    return Invalid(kNotANumberCause);
  }
  if (nb::hasattr(cell, "__len__")) return Invalid(kNotANumberCause);
  const double real = PyFloat_AsDouble(cell.ptr());
  if (PyErr_Occurred() == nullptr) return real;
  if (PyErr_ExceptionMatches(PyExc_OverflowError) == 0) throw nb::python_error();
  PyErr_Clear();
  return cell > nb::int_(0) ? HUGE_VAL : -HUGE_VAL;
}

// An object's own methods may raise anything, and quote it.
template <class Read>
auto Guarded(nb::handle cell, const Read& read) -> decltype(read(cell)) {
  try {
    return CallingPython([&] { return read(cell); });
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_Exception) || error.matches(PyExc_MemoryError)) throw;
  } catch (const nb::cast_error&) {  // NOLINT(bugprone-empty-catch): the same answer serves.
  }
  return Invalid("a value of type ", TypeName(cell), " cannot be read");
}

class ObjectReader final : public ColumnReader {
 public:
  ObjectReader(nb::handle cells, ColumnUse use, bool of_one_type)
      : cells_(nb::borrow(cells)), use_(use), of_one_type_(of_one_type) {}

  absl::StatusOr<size_t> Ready() override { return std::numeric_limits<size_t>::max(); }
  KeyType key_type() const override { return type_.value_or(KeyType::kText); }

  BatchColumn Read(size_t rows, std::vector<CellFault>& faults) override {
    const WithGil held;
    // A copy that no other thread can change, and that keeps the texts alive.
    batch_ = CallingPython([&] {
      const nb::object slice = cells_[nb::slice(read_, read_ + rows)];
      return nb::list(nb::hasattr(slice, "tolist") ? slice.attr("tolist")() : slice);
    });
    read_ += rows;
    if (nb::len(batch_) != rows) Raise(Invalid("a column changed its length while it was read"));
    if (use_ == ColumnUse::kNumber) return ReadQuantities(faults);
    if (!ReadIntegers()) return ReadKeys(faults);
    return IntegerKeys{integers_, {}};
  }

 private:
  BatchColumn ReadQuantities(std::vector<CellFault>& faults) {
    numbers_.clear();
    for (const nb::handle cell : batch_) {
      const absl::StatusOr<double> number = Guarded(cell, Quantity);
      if (!number.ok()) faults.push_back({numbers_.size(), Concat(number.status().message())});
      numbers_.push_back(number.value_or(kNoValue));
    }
    return Numbers{numbers_};
  }

  bool ReadIntegers() {
    integers_.clear();
    for (const nb::handle cell : batch_) {
      const auto whole = PyLong_CheckExact(cell.ptr()) ? AsInt64(cell) : std::nullopt;
      if (!whole) return false;
      integers_.push_back(*whole);
    }
    return Fits(KeyType::kInteger);
  }

  BatchColumn ReadKeys(std::vector<CellFault>& faults) {
    texts_.clear();
    spellings_.clear();
    // Columns of dates and the like often hold a few objects many times over.
    absl::flat_hash_map<PyObject*, const Spelling*> known;
    for (const nb::handle cell : batch_) {
      std::optional<std::string_view> text = ViewText(cell);
      KeyType type = KeyType::kText;
      if (!text) {
        const Spelling*& found = known[cell.ptr()];
        if (found == nullptr) found = &spellings_.emplace_back(Guarded(cell, Spell));
        const Spelling& key = *found;
        if (!key.ok()) faults.push_back({texts_.size(), Concat(key.status().message())});
        text = key.ok() ? std::string_view(key->text) : "";
        type = key.ok() ? key->type : type;
      }
      if (!text->empty() && !Fits(type)) {
        faults.push_back({texts_.size(), std::string(kMixedKeysCause)});
      }
      texts_.push_back(*text);
    }
    return TextKeys{texts_};
  }

  bool Fits(KeyType type) {
    if (!of_one_type_) return true;
    if (!type_) type_ = type;
    return (type == KeyType::kText) == (type_ == KeyType::kText);
  }

  nb::object cells_;
  ColumnUse use_;
  bool of_one_type_;
  size_t read_ = 0;
  std::optional<KeyType> type_;
  nb::list batch_;
  std::vector<double> numbers_;
  std::vector<int64_t> integers_;
  std::deque<Spelling> spellings_;
  std::vector<std::string_view> texts_;
};

}  // namespace

std::unique_ptr<ColumnReader> ReadObjects(nb::handle cells, ColumnUse use, bool of_one_type) {
  return std::make_unique<ObjectReader>(cells, use, of_one_type);
}

}  // namespace optnoise::python
