// Switches between SIMD targets, for tests and benchmarks. Not safe while other threads sample.
#pragma once

#include <absl/functional/function_ref.h>

namespace optnoise::internal {

// Calls `run` with each target that is compiled in and that this processor has, best first.
void ForEachSimdTarget(absl::FunctionRef<void(const char* name)> run);

}  // namespace optnoise::internal
