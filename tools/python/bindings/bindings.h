// What the parts of the extension module share: errors and arrays.
//
// The module is private to the Python package, which gives it signatures and unpacks containers.
// Every decision that privacy rests on, such as how a number rounds, is made on this side.
#pragma once

#include <absl/status/statusor.h>
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <memory>
#include <optional>
#include <stdexcept>
#include <utility>
#include <vector>

#include "optnoise/lib/support/status.h"
#include "optnoise/tools/python/bindings/long_call.h"

namespace optnoise::python {

namespace nb = nanobind;
using nb::literals::operator""_a;

void BindNoise(nb::module_& module);
void BindAccounting(nb::module_& module);
void BindChoice(nb::module_& module);
void BindAudit(nb::module_& module);
void BindSurveys(nb::module_& module);
void BindLeakage(nb::module_& module);
void BindLedger(nb::module_& module);
void BindQueries(nb::module_& module);
void BindPublication(nb::module_& module);

struct BudgetExceeded : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Raises BudgetExceededError, ValueError or, for Cancelled, what a signal handler raised. It does
// not need the GIL.
[[noreturn]] void Raise(const absl::Status& status);

inline void Check(const absl::Status& status) {
  if (!status.ok()) Raise(status);
}

template <class T>
T Take(absl::StatusOr<T> result) {
  if (!result.ok()) Raise(result.status());
  return *std::move(result);
}

template <class T>
using Array = nb::ndarray<T, nb::c_contig, nb::device::cpu>;
using WritableArray = nb::ndarray<nb::c_contig, nb::device::cpu>;
using NumpyArray = nb::ndarray<nb::numpy>;

// The items of a contiguous array of exactly this type, in any shape. Nothing for other types.
template <class T>
std::optional<absl::Span<T>> Items(const Array<nb::ro>& array) {
  if (array.dtype() != nb::dtype<std::remove_const_t<T>>()) return std::nullopt;
  return absl::Span<T>(static_cast<T*>(array.data()), array.size());
}

template <class T>
nb::object ToNumpy(std::vector<T> items) {
  auto held = std::make_unique<std::vector<T>>(std::move(items));
  held->reserve(1);  // An empty array needs an address too.
  const nb::capsule owner(held.get(),
                          [](void* gone) noexcept { delete static_cast<std::vector<T>*>(gone); });
  std::vector<T>& kept = *held.release();
  return NumpyArray(kept.data(), {kept.size()}, owner, {}, nb::dtype<T>()).cast();
}

}  // namespace optnoise::python
