#include "optnoise/lib/support/linux_calls.h"

#include <sys/syscall.h>
#include <unistd.h>

namespace optnoise {

int ThreadId() { return static_cast<int>(syscall(SYS_gettid)); }

}  // namespace optnoise
