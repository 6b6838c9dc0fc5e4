// How a reader of text tells of its progress.
#pragma once

#include <absl/status/status.h>

#include <cstdint>
#include <functional>

namespace optnoise {

// Called for each block of text. `size` is 0 if it is unknown. An error stops the reading.
using ReadProgress = std::function<absl::Status(int64_t bytes_read, int64_t size)>;

}  // namespace optnoise
