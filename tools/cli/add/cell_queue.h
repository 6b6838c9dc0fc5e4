// Cells that wait in a spool between two passes. All pushes come before the first pop.
#pragma once

#include <absl/status/status.h>

#include <cstring>
#include <string_view>
#include <vector>

#include "optnoise/tools/cli/files/spool.h"

namespace optnoise::cli {

class CellQueue {
 public:
  void Push(std::string_view cell) {
    if (block_.size() - at_ < cell.size() + kMostPrefixBytes) WriteBlock(cell.size());
    char* out = block_.data() + at_;
    size_t size = cell.size();
    for (; size >= kMore; size /= kMore) *out++ = static_cast<char>(size | kMore);
    *out++ = static_cast<char>(size);
    std::memcpy(out, cell.data(), cell.size());
    at_ = out + cell.size() - block_.data();
  }
  absl::Status EndPushing();

  // The view lasts until the next pop. After a failure, which status() keeps, cells are empty.
  std::string_view Pop() {
    if (at_ == block_.size() && !ReadBlock()) return "";
    size_t size = 0;
    for (size_t unit = 1;; unit *= kMore) {
      const auto byte = static_cast<unsigned char>(block_[at_++]);
      size += byte % kMore * unit;
      if (byte < kMore) break;
    }
    at_ += size;
    return {block_.data() + at_ - size, size};
  }

  const absl::Status& status() const { return status_; }

 private:
  // A cell follows its size, written seven bits to a byte.
  static constexpr size_t kMore = 128;
  static constexpr size_t kMostPrefixBytes = 10;

  void WriteBlock(size_t next_cell_bytes);
  bool ReadBlock();

  Spool spool_;
  std::vector<char> block_;
  size_t at_ = 0;
  absl::Status status_;
};

}  // namespace optnoise::cli
