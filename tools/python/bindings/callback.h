// Lends a Python callable to library code that runs without the GIL and passes on no exception.
//
//   const Callback callback(function);
//   auto plan = callback.Run([&] { return Plan(callback.Returning<double>(Read, kNan)); });
#pragma once

#include <exception>
#include <functional>
#include <memory>

#include "optnoise/tools/python/bindings/bindings.h"

namespace optnoise::python {

class Callback {
 public:
  explicit Callback(nb::handle function) : state_(std::make_shared<State>(State{function, {}})) {}
  Callback(const Callback&) = delete;
  Callback& operator=(const Callback&) = delete;
  // The library may keep its std::function, which from here on touches no Python object.
  ~Callback() { *state_ = {}; }

  // After the first exception, the callable is not called again and the answer is `failed`.
  template <class Result>
  std::function<Result(double)> Returning(Result (*read)(nb::handle), const Result& failed) const {
    return [state = state_, read, failed](double argument) {
      if (!state->function.is_valid()) return failed;
      const nb::gil_scoped_acquire acquired;
      if (state->raised) return failed;
      try {
        if (PyErr_CheckSignals() != 0) throw nb::python_error();
        return read(state->function(argument));
      } catch (...) {
        state->raised = std::current_exception();
        return failed;
      }
    };
  }

  // Runs the work without the GIL. If the callable raised, so does this, whatever the result.
  template <class Work>
  auto Run(const Work& work) const {
    auto result = WithoutGil(work);
    if (state_->raised) std::rethrow_exception(std::exchange(state_->raised, nullptr));
    return result;
  }

 private:
  struct State {
    nb::handle function;
    std::exception_ptr raised;
  };
  std::shared_ptr<State> state_;
};

}  // namespace optnoise::python
