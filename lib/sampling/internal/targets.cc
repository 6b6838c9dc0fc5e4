#include "optnoise/lib/sampling/internal/targets.h"

#include "optnoise/lib/sampling/internal/simd/simd_targets.h"
// Highway reads the list of disabled targets above.
#include <hwy/targets.h>

namespace optnoise::internal {

void ForEachSimdTarget(absl::FunctionRef<void(const char* name)> run) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    run(hwy::TargetName(target));
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace optnoise::internal
