#include "optnoise/lib/support/interruption.h"

#include <utility>

namespace optnoise {
namespace {

thread_local Interruption* innermost_interruption = nullptr;

}  // namespace

Interruption::Interruption(std::function<bool()> requested)
    : requested_(std::move(requested)), outer_(std::exchange(innermost_interruption, this)) {}

Interruption::~Interruption() { innermost_interruption = outer_; }

absl::Status CheckInterruption() {
  Interruption* const current = innermost_interruption;
  if (current == nullptr) return absl::OkStatus();
  current->stopped_ = current->stopped_ || current->requested_();
  return current->stopped_ ? absl::CancelledError("interrupted") : absl::OkStatus();
}

}  // namespace optnoise
