// What Linux has, but glibc 2.28 and its headers do not name. The ledger and both front ends use
// it.
#pragma once

#include <cstdint>

namespace optnoise {

// STATX_ATTR_MOUNT_ROOT. Kernels before 5.8 never set it.
inline constexpr uint64_t kStatxMountRoot = 0x2000;

int ThreadId();

}  // namespace optnoise
