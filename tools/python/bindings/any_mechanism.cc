#include "optnoise/tools/python/bindings/any_mechanism.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "optnoise/tools/python/bindings/numbers.h"

namespace optnoise::python {
namespace {

// Each of these writes the value if the target's type is sure to hold it.
template <class T>
bool Hold(T value, T& target) {
  target = value;
  return true;
}
bool Hold(int64_t value, double& target) {
  target = static_cast<double>(value);
  return FitsDouble(value);
}
bool Hold(double value, int64_t& target) {
  if (!(std::abs(value) < 0x1p63) || value != std::trunc(value)) return false;
  return Hold(static_cast<int64_t>(value), target);
}
template <class T>
bool Hold(uint64_t value, T& target) {
  return value <= std::numeric_limits<int64_t>::max() && Hold(static_cast<int64_t>(value), target);
}
template <class T>
bool Hold(nb::handle value, T& target) {
  if (PyFloat_Check(value.ptr())) return Hold(PyFloat_AS_DOUBLE(value.ptr()), target);
  const std::optional<int64_t> whole = AsInt64(value);
  return whole && Hold(*whole, target);
}

ExactValue Exactly(nb::handle value) { return ReadExactValue(value); }
ExactValue Exactly(int64_t value) { return Take(ExactValue::FromDecimal(Concat(value))); }
ExactValue Exactly(uint64_t value) { return Take(ExactValue::FromDecimal(Concat(value))); }
ExactValue Exactly(double value) {
  if (!std::isfinite(value)) Raise(Invalid("a value is NaN or infinite"));
  return ToRational(value);
}

// One release, which Ctrl-C can stop between blocks. `exact` is empty if `noisy` holds the values.
template <class T>
absl::Status AddInBlocks(const Mechanism<T>& mechanism, absl::Span<const ExactValue> exact,
                         absl::Span<T> noisy) {
  constexpr size_t kBlock = ReleaseInParts<T>::kMostJointValues;
  const auto size = static_cast<int64_t>(noisy.size());
  if (noisy.size() <= kBlock || mechanism.plan().request.dimension.value_or(size) != size) {
    return exact.empty() ? mechanism.AddNoise(noisy) : mechanism.AddNoise(exact, noisy);
  }
  ReleaseInParts<T> parts(mechanism);
  for (size_t at = 0; at < noisy.size(); at += kBlock) {
    OPTNOISE_RETURN_IF_ERROR(CheckInterruption());
    const absl::Span<T> block = noisy.subspan(at, kBlock);
    OPTNOISE_RETURN_IF_ERROR(exact.empty() ? parts.AddNoise(block)
                                           : parts.AddNoise(exact.subspan(at, kBlock), block));
  }
  return absl::OkStatus();
}

template <class T, class Value>
void AddToItems(const Mechanism<T>& mechanism, absl::Span<const Value> values,
                absl::Span<T> noisy) {
  if (values.size() != noisy.size()) Raise(Invalid("the output's length differs from the input's"));
  bool held = true;
  if constexpr (std::is_same_v<T, Value>) {
    std::copy(values.begin(), values.end(), noisy.begin());
  } else {
    for (size_t i = 0; held && i < values.size(); ++i) held = Hold(values[i], noisy[i]);
  }
  std::vector<ExactValue> exact;
  if (!held) {
    exact.reserve(values.size());
    for (const Value& value : values) {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      exact.push_back(Exactly(value));
    }
  }
  Check(WithoutGilIfLong(values.size(), [&] { return AddInBlocks(mechanism, exact, noisy); }));
}

template <class T>
void AddToAny(const Mechanism<T>& mechanism, nb::handle values, const WritableArray& output) {
  if (output.dtype() != nb::dtype<T>()) Raise(Invalid("the output has the wrong type"));
  const absl::Span<T> noisy(static_cast<T*>(output.data()), output.size());
  if (nb::isinstance<nb::list>(values)) {
    const nb::tuple frozen(values);
    const std::vector<nb::handle> items(frozen.begin(), frozen.end());
    return AddToItems(mechanism, absl::MakeConstSpan(items), noisy);
  }
  const auto array = nb::cast<Array<nb::ro>>(values, /*convert=*/false);
  if (const auto reals = Items<const double>(array)) return AddToItems(mechanism, *reals, noisy);
  if (const auto wholes = Items<const int64_t>(array)) return AddToItems(mechanism, *wholes, noisy);
  AddToItems(mechanism, Items<const uint64_t>(array).value(), noisy);
}

template <class T>
nb::object AddToOne(const Mechanism<T>& mechanism, nb::handle value) {
  T held = 0;
  return nb::cast(
      Take(Hold(value, held) ? mechanism.AddNoise(held) : mechanism.AddNoise(Exactly(value))));
}

// The buffer protocol, which costs far less than an nb::ndarray. No format if there is no buffer.
class ArrayBuffer {
 public:
  ArrayBuffer(nb::handle array, int flags) {
    if (PyObject_GetBuffer(array.ptr(), &view_, flags) != 0) PyErr_Clear();
  }
  ArrayBuffer(const ArrayBuffer&) = delete;
  ArrayBuffer& operator=(const ArrayBuffer&) = delete;
  ~ArrayBuffer() { PyBuffer_Release(&view_); }

  template <class T>
  bool Holds() const {
    const std::string_view format = std::is_same_v<T, double> ? "d" : "l";
    return view_.obj != nullptr && view_.format == format && view_.itemsize == sizeof(T);
  }
  template <class T>
  absl::Span<T> items() const {
    return {static_cast<T*>(view_.buf), static_cast<size_t>(view_.len) / sizeof(T)};
  }

 private:
  Py_buffer view_ = {};
};

// A plain NumPy array of the mechanism's own type needs no unpacking. Nothing for other types.
template <class T>
nb::object AddToCopy(const Mechanism<T>& mechanism, nb::handle array) {
  if (!ArrayBuffer(array, PyBUF_RECORDS_RO).Holds<T>()) return {};
  nb::object copy = CallingPython([&] { return array.attr("copy")(); });
  const ArrayBuffer buffer(copy, PyBUF_CONTIG | PyBUF_FORMAT);
  if (!buffer.Holds<T>()) return {};
  const absl::Span<T> noisy = buffer.items<T>();
  Check(WithoutGilIfLong(noisy.size(), [&] { return AddInBlocks(mechanism, {}, noisy); }));
  return copy;
}

}  // namespace

AnyMechanism::AnyMechanism(std::string_view family, const NoiseRequest& asked) {
  const Callback& callback = asked.loss_callback;
  if (asked.type == ValueType::kInteger) {
    integer_ = Take(callback.Run([&] { return MakeMechanism<int64_t>(family, asked.request); }));
  } else {
    real_ = Take(callback.Run([&] { return MakeMechanism<double>(family, asked.request); }));
  }
}

nb::object AnyMechanism::AddNoise(nb::handle value) const {
  if (PyFloat_Check(value.ptr()) || PyLong_Check(value.ptr())) {
    return real_ ? AddToOne(*real_, value) : AddToOne(*integer_, value);
  }
  if (TypeName(value) == "numpy.ndarray") {
    nb::object noisy = real_ ? AddToCopy(*real_, value) : AddToCopy(*integer_, value);
    if (noisy.is_valid()) return noisy;
  }
  const nb::object unpack = nb::find(*this).attr("_add_noise_to_container");
  return CallingPython([&] { return unpack(value); });
}

void AnyMechanism::AddNoiseInto(nb::handle values, const WritableArray& noisy) const {
  return real_ ? AddToAny(*real_, values, noisy) : AddToAny(*integer_, values, noisy);
}

}  // namespace optnoise::python
