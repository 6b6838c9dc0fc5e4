#include "optnoise/tools/cli/add/cell_queue.h"

#include <algorithm>

namespace optnoise::cli {
namespace {

constexpr size_t kQueueBlockBytes = 1 << 18;

}  // namespace

void CellQueue::WriteBlock(size_t next_cell_bytes) {
  if (at_ > 0 && status_.ok()) {
    status_ = spool_.Write({reinterpret_cast<const char*>(&at_), sizeof(at_)});
    status_.Update(spool_.Write({block_.data(), at_}));
  }
  at_ = 0;
  block_.resize(std::max(kQueueBlockBytes, next_cell_bytes + kMostPrefixBytes));
}

absl::Status CellQueue::EndPushing() {
  WriteBlock(0);
  block_.clear();
  return status_;
}

bool CellQueue::ReadBlock() {
  const auto read = [this](char* data, size_t size) {
    const absl::StatusOr<size_t> count = spool_.Read(data, size);
    status_.Update(count.status());
    if (count.ok() && *count < size)
      status_ = absl::DataLossError("a temporary file was cut short");
    return status_.ok();
  };
  size_t size = 0;
  if (!status_.ok() || !read(reinterpret_cast<char*>(&size), sizeof(size))) return false;
  block_.resize(size);
  const bool done = read(block_.data(), size);
  at_ = done ? 0 : size;
  return done;
}

}  // namespace optnoise::cli
