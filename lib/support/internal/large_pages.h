// A vector for tables that are far larger than the cache and are read in no order.
//
// With ordinary pages, each such read also misses the processor's cache of addresses. Huge pages
// spare most of that, and most page faults too.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <new>
#include <vector>

namespace optnoise::internal {

template <class T>
struct LargePageAllocator {
  using value_type = T;
  static constexpr size_t kPageBytes = size_t{1} << 21;

  LargePageAllocator() = default;
  template <class Other>
  explicit LargePageAllocator(const LargePageAllocator<Other>&) {}
  bool operator==(const LargePageAllocator&) const = default;

  T* allocate(size_t count) {
    const size_t bytes = count * sizeof(T);
    void* memory = ::operator new(bytes, Alignment(bytes));
#ifdef MADV_HUGEPAGE
    // Only speed depends on it, so a refusal is no error.
    if (bytes >= kPageBytes) madvise(memory, bytes, MADV_HUGEPAGE);
#endif
    return static_cast<T*>(memory);
  }
  void deallocate(T* memory, size_t count) {
    ::operator delete(memory, Alignment(count * sizeof(T)));
  }

 private:
  static std::align_val_t Alignment(size_t bytes) {
    return std::align_val_t{bytes >= kPageBytes ? kPageBytes : alignof(std::max_align_t)};
  }
};

template <class T>
using LargeVector = std::vector<T, LargePageAllocator<T>>;

}  // namespace optnoise::internal
