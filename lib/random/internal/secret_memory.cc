#include "optnoise/lib/random/internal/secret_memory.h"

#include <pthread.h>
#include <sys/mman.h>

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

// Two guards against a fork. The kernel's covers every thread's memory and a raw clone call; the
// handler covers the surviving thread on systems and emulators without MADV_WIPEONFORK.
absl::Status SecretMemory::Resize(size_t bytes) {
  static const bool fork_handled = pthread_atfork(nullptr, nullptr, WipeAllOfThisThread) == 0;
  if (!fork_handled) return absl::InternalError("cannot guard random bits against a fork");
  Release();
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) return absl::InternalError("out of memory for random bits");
#ifdef MADV_WIPEONFORK
  madvise(pages, bytes, MADV_WIPEONFORK);
  madvise(pages, bytes, MADV_DONTDUMP);
#endif
  data_ = pages;
  size_ = bytes;
  return absl::OkStatus();
}

void SecretMemory::WipeAllOfThisThread() {
  for (SecretMemory* each = first_of_thread; each != nullptr; each = each->next_of_thread_) {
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
