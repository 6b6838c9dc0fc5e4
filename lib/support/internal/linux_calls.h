// What Linux has, but glibc 2.28 and its headers do not name.
#pragma once

#include <sys/syscall.h>
#include <unistd.h>

#include <cstdint>

namespace optnoise::internal {

// STATX_ATTR_MOUNT_ROOT. Kernels before 5.8 never set it.
inline constexpr uint64_t kStatxMountRoot = 0x2000;

inline pid_t ThreadId() { return static_cast<pid_t>(syscall(SYS_gettid)); }

}  // namespace optnoise::internal
