#include "optnoise/lib/random/internal/secret_memory.h"

#include <pthread.h>
#include <sys/mman.h>

#include <cerrno>
#include <system_error>

#include "optnoise/lib/support/status.h"

namespace optnoise::internal {
namespace {

thread_local SecretMemory* first_of_thread = nullptr;

}  // namespace

SecretMemory::SecretMemory() : next_of_thread_(first_of_thread) { first_of_thread = this; }

SecretMemory::~SecretMemory() {
  Release();
  SecretMemory** link = &first_of_thread;
  while (*link != this) link = &(*link)->next_of_thread_;
  *link = next_of_thread_;
}

// Two guards against a fork. The kernel's covers every thread's memory and a raw clone call. The
// handler covers the surviving thread under an emulator that accepts the advice and ignores it.
absl::Status SecretMemory::Resize(size_t bytes) {
  static const bool fork_handled = pthread_atfork(nullptr, nullptr, EmptyAllOfThisThread) == 0;
  if (!fork_handled) return absl::InternalError("cannot guard random bits against a fork");
  Release();
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) return absl::InternalError("out of memory for random bits");
  data_ = pages;
  size_ = bytes;
  absl::Status status = Protect();
  if (!status.ok()) Release();
  return status;
}

absl::Status SecretMemory::Protect() {
#ifdef MADV_WIPEONFORK
  const auto refused = [](const char* from) {
    return absl::UnavailableError(Concat("the system refuses to keep random bits out of ", from,
                                         " (madvise: ", std::generic_category().message(errno),
                                         ")"));
  };
  // Old kernels and some sandboxes cannot empty a child's pages, but can withhold them.
  unmapped_in_child_ = madvise(data_, size_, MADV_WIPEONFORK) != 0;
  if (unmapped_in_child_ && madvise(data_, size_, MADV_DONTFORK) != 0) {
    return refused("a forked child");
  }
  if (madvise(data_, size_, MADV_DONTDUMP) != 0) return refused("core dumps");
#endif
  return absl::OkStatus();
}

void SecretMemory::EmptyAllOfThisThread() {
  for (SecretMemory* each = first_of_thread; each != nullptr; each = each->next_of_thread_) {
    if (each->unmapped_in_child_) {
      each->data_ = nullptr;
      each->size_ = 0;
    }
    if (each->data_ != nullptr) Wipe(each->data_, each->size_);
  }
}

void SecretMemory::Release() {
  if (data_ == nullptr) return;
  Wipe(data_, size_);
  munmap(data_, size_);
  data_ = nullptr;
  size_ = 0;
}

}  // namespace optnoise::internal
