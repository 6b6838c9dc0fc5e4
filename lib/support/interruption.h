// Lets a caller stop long work on its own thread, as Python does on Ctrl-C.
//
//   const Interruption stop([&] { return cancelled.load(); });
//   absl::StatusOr<Funnel> funnel = SolveFunnel(table, bits);  // Cancelled, soon after that.
#pragma once

#include <absl/status/status.h>

#include <functional>

namespace optnoise {

// While it lives, long work on this thread asks `requested` between its steps.
class Interruption {
 public:
  explicit Interruption(std::function<bool()> requested);
  ~Interruption();
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;

 private:
  friend absl::Status CheckInterruption();

  std::function<bool()> requested_;
  bool stopped_ = false;
  Interruption* outer_;
};

// Call it once for each block of work. After it has given Cancelled it always does, so a search may
// just end early and leave its caller to report why.
absl::Status CheckInterruption();

}  // namespace optnoise
