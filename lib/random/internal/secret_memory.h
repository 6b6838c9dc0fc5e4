// Memory for random bits and noise that has not been used yet.
#pragma once

#include <absl/status/status.h>

#include <cstddef>
#include <cstring>

namespace optnoise::internal {

// Zeroes memory even where the compiler can see that it is never read again.
inline void Wipe(void* data, size_t bytes) {
  std::memset(data, 0, bytes);
  __asm__ volatile("" : : "r"(data) : "memory");
}

// Page-aligned memory that starts as zeros, is zeros or gone in a forked child and is left out of
// core dumps. Owners keep their bookkeeping inside it, with zero meaning "empty", so a child
// cannot repeat its parent's noise. Only the thread that made it may use or destroy it.
class SecretMemory {
 public:
  SecretMemory();
  ~SecretMemory();
  SecretMemory(const SecretMemory&) = delete;
  SecretMemory& operator=(const SecretMemory&) = delete;

  // Drops the contents. Fails if the system will not protect the pages.
  absl::Status Resize(size_t bytes);
  void* data() const { return data_; }
  size_t size() const { return size_; }

 private:
  static void EmptyAllOfThisThread();
  absl::Status Protect();
  void Release();

  void* data_ = nullptr;
  size_t size_ = 0;
  bool unmapped_in_child_ = false;
  SecretMemory* next_of_thread_;
};

}  // namespace optnoise::internal
