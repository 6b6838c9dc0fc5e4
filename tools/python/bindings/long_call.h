// The one way to run without the GIL. It lets Ctrl-C through, and is safe in a daemon thread.
//
//   const Funnel funnel = Take(WithoutGil([&] { return SolveFunnel(table, bits); }));
//
// Python ends a daemon thread that asks for the GIL during its exit by unwinding the stack, which
// aborts under C++ frames. Such a thread sleeps here instead, as it does from Python 3.14 on. So
// use these in place of nanobind's gil_scoped_release and gil_scoped_acquire.
#pragma once

#include <cxxabi.h>
#include <nanobind/nanobind.h>

#include <cstddef>
#include <type_traits>

#include "optnoise/lib/support/interruption.h"

namespace optnoise::python {

// Makes the process wait, before it frees OpenSSL and other globals, for long calls to stop. Call
// it after the module's exceptions are registered.
void StopLongCallsAtExit();
[[noreturn]] void SleepUntilExit();

// For work that runs Python code, which may hand the GIL over at any point.
template <class Work>
auto CallingPython(const Work& work) {
  try {
    return work();
#ifdef __GLIBCXX__
  } catch (const abi::__forced_unwind&) {
    SleepUntilExit();
#endif
  } catch (...) {
    throw;
  }
}

// For a short while: Ctrl-C has to wait for it.
class ReleasedGil {
 public:
  ReleasedGil();
  ~ReleasedGil();
  ReleasedGil(const ReleasedGil&) = delete;
  ReleasedGil& operator=(const ReleasedGil&) = delete;

 private:
  PyThreadState* state_;
};
using ReleasesGil = nanobind::call_guard<ReleasedGil>;

// On any thread, whether or not it has the GIL already.
class WithGil {
 public:
  WithGil();
  ~WithGil();
  WithGil(const WithGil&) = delete;
  WithGil& operator=(const WithGil&) = delete;

 private:
  bool was_computing_;
  PyGILState_STATE state_;
};

// Runs Python's signal handlers at once, and leaves an exception pending for Raise or WithoutGil.
bool SignalHandlerRaised();
// The same, a few times a second.
Interruption InterruptionBySignals();

// The work stops at a CheckInterruption once a signal handler has raised, and then this raises too.
template <class Work>
auto WithoutGil(const Work& work) {
  const auto run = [&] {
    const Interruption signals = InterruptionBySignals();
    const ReleasedGil released;
    return work();
  };
  if constexpr (std::is_void_v<decltype(work())>) {
    run();
    if (PyErr_Occurred() != nullptr) throw nanobind::python_error();
  } else {
    auto result = run();
    if (PyErr_Occurred() != nullptr) throw nanobind::python_error();
    return result;
  }
}

// Handing the GIL over costs more than a short job does.
template <class Work>
auto WithoutGilIfLong(size_t items, const Work& work) {
  constexpr size_t kLongJob = 512;
  return items < kLongJob ? work() : WithoutGil(work);
}

}  // namespace optnoise::python
