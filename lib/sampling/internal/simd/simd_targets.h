// The instruction sets for which SIMD code is compiled. Include it before any Highway header.
#pragma once

#include "optnoise/lib/numbers/internal/floating_point.h"

#ifdef OPTNOISE_UNSAFE_MATH
#error "optnoise's error bounds need IEEE arithmetic: build it without -ffast-math or its parts"
#endif

// A ball is a struct of vectors, which scalable vectors do not allow. SSSE3 lacks rounding
// instructions, so it gains little over the portable target.
#ifndef HWY_DISABLED_TARGETS
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV | HWY_SSSE3)
#endif
