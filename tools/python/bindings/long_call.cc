#include "optnoise/tools/python/bindings/long_call.h"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <exception>
#include <thread>
#include <utility>

#include "optnoise/lib/support/linux_calls.h"

namespace optnoise::python {
namespace {

constexpr std::chrono::milliseconds kSignalPeriod(40);
constexpr std::chrono::seconds kMostWaitAtExit(5);

std::atomic<bool> python_has_ended = false;
std::atomic<int> computing_threads = 0;  // Those that run library code without the GIL.
thread_local bool this_thread_computes = false;

// Returns whether it did before.
bool SetComputing(bool computes) {
  const bool computed = std::exchange(this_thread_computes, computes);
  computing_threads += static_cast<int>(computes) - static_cast<int>(computed);
  return computed;
}

void WaitForLongCalls() {
  python_has_ended = true;
  const auto deadline = std::chrono::steady_clock::now() + kMostWaitAtExit;
  while (computing_threads > 0 && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

}  // namespace

void StopLongCallsAtExit() {
  // The last resorts, for Python code that ran outside CallingPython. The unwinding of a thread
  // either meets a noexcept function, or reaches nanobind as an exception that is not one of C++.
  nanobind::module_::import_("atexit").attr("register")(nanobind::cpp_function([] {
    static const std::terminate_handler usual = std::set_terminate([] {
      if (Py_IsInitialized() == 0 && ThreadId() != getpid()) SleepUntilExit();
      usual();
    });
  }));
  nanobind::register_exception_translator([](const std::exception_ptr& raised, void* /*unused*/) {
    if (!raised) SleepUntilExit();
    std::rethrow_exception(raised);
  });
  Py_AtExit(WaitForLongCalls);
  pthread_atfork(nullptr, nullptr, [] { computing_threads = this_thread_computes ? 1 : 0; });
}

void SleepUntilExit() {
  SetComputing(false);
  while (true) pause();
}

ReleasedGil::ReleasedGil() {
  SetComputing(true);
  state_ = PyEval_SaveThread();  // NOLINT(*-prefer-member-initializer): counted first.
}

ReleasedGil::~ReleasedGil() {
  SetComputing(false);
  if (python_has_ended) SleepUntilExit();
  CallingPython([this] { PyEval_RestoreThread(state_); });
}

WithGil::WithGil()
    : was_computing_(SetComputing(false)), state_(CallingPython([] {
        if (python_has_ended) SleepUntilExit();
        return PyGILState_Ensure();
      })) {}

WithGil::~WithGil() {
  SetComputing(was_computing_);
  PyGILState_Release(state_);
}

bool SignalHandlerRaised() {
  if (python_has_ended) SleepUntilExit();
  if (ThreadId() != getpid()) return false;  // Only the main thread runs handlers.
  const WithGil held;
  return PyErr_Occurred() != nullptr || PyErr_CheckSignals() != 0;
}

Interruption InterruptionBySignals() {
  return Interruption([next = std::chrono::steady_clock::now() + kSignalPeriod]() mutable {
    const auto now = std::chrono::steady_clock::now();
    if (now < next) return false;
    next = now + kSignalPeriod;
    return SignalHandlerRaised();
  });
}

}  // namespace optnoise::python
