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
      Result result = failed;
      state->Try([&] { result = read(state->function(argument)); });
      return result;
    };
  }

  // For other calls of the callable, from inside Run. False if this one or an earlier one raised.
  template <class Call>
  bool Try(const Call& call) const {
    return state_->Try(call);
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

    template <class Call>
    bool Try(const Call& call) {
      if (!function.is_valid()) return false;
      const WithGil held;
      if (raised) return false;
      try {
        if (PyErr_Occurred() != nullptr || PyErr_CheckSignals() != 0) throw nb::python_error();
        CallingPython(call);
        return true;
      } catch (...) {
        raised = std::current_exception();
        return false;
      }
    }
  };
  std::shared_ptr<State> state_;
};

}  // namespace optnoise::python
