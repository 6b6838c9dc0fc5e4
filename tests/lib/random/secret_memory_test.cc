#include "optnoise/lib/random/internal/secret_memory.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>

#include "optnoise/tests/support/status.h"

namespace {
uint64_t refused_advice = 0;  // One bit for each kind.
}

// Stands in for the C library's, as a system that lacks some kinds of advice.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): those names are reserved.
extern "C" int madvise(void* pages, size_t bytes, int advice) noexcept {
  if (advice < 64 && (refused_advice >> advice & 1) != 0) {
    errno = EINVAL;
    return -1;
  }
  return static_cast<int>(syscall(SYS_madvise, pages, bytes, advice));
}

namespace optnoise::internal {
namespace {

absl::Status ResizeWithout(uint64_t advice, SecretMemory& memory) {
  refused_advice = advice;
  absl::Status status = memory.Resize(4096);
  refused_advice = 0;
  return status;
}

TEST(SecretMemory, IsRefusedIfItCannotBeProtected) {
  SecretMemory memory;
  EXPECT_TRUE(FailsWith(ResizeWithout(1 << MADV_DONTDUMP, memory), "core dumps"));
  EXPECT_TRUE(FailsWith(ResizeWithout(1 << MADV_WIPEONFORK | 1 << MADV_DONTFORK, memory), "child"));
  EXPECT_EQ(memory.data(), nullptr);
}

TEST(SecretMemory, IsGoneInAChildThatCannotHaveItEmptied) {
  SecretMemory memory;
  Must(ResizeWithout(1 << MADV_WIPEONFORK, memory));
  const pid_t child = fork();
  if (child == 0) _exit(memory.data() == nullptr && memory.Resize(4096).ok() ? 0 : 1);
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_NE(memory.data(), nullptr);
}

}  // namespace
}  // namespace optnoise::internal
