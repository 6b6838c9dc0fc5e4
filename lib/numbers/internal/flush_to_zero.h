// Plays a host that flushes subnormals, for the checks that no output depends on it.
#pragma once

#include <cstdint>
#ifdef __SSE2__
#include <xmmintrin.h>
#endif

namespace optnoise::internal {

#if defined(__SSE2__) || defined(__aarch64__)
inline constexpr bool kCanFlushToZero = true;
#else
inline constexpr bool kCanFlushToZero = false;
#endif

// Subnormal results and operands are zero on this thread, until its environment is restored.
inline void FlushToZero() {
#if defined(__SSE2__)
  _mm_setcsr(_mm_getcsr() | 0x8040);  // FTZ and DAZ.
#elif defined(__aarch64__)
  constexpr uint64_t kFz = uint64_t{1} << 24;
  uint64_t control = 0;
  __asm__ volatile("mrs %0, fpcr" : "=r"(control));
  __asm__ volatile("msr fpcr, %0" : : "r"(control | kFz) : "memory");
#endif
}

}  // namespace optnoise::internal
