// The cells of some consecutive rows, packed so that they can wait in a spool between two passes.
#pragma once

#include <absl/status/statusor.h>

#include <cstring>
#include <string_view>
#include <vector>

#include "optnoise/tools/cli/files/spool.h"

namespace optnoise::cli {

class CellBatch {
 public:
  void Push(std::string_view cell) {
    if (bytes_.size() - size_ < cell.size() + kMostPrefixBytes) {
      bytes_.resize(2 * size_ + cell.size() + kMostPrefixBytes);
    }
    char* out = bytes_.data() + size_;
    size_t length = cell.size();
    for (; length >= kMore; length /= kMore) *out++ = static_cast<char>(length | kMore);
    *out++ = static_cast<char>(length);
    std::memcpy(out, cell.data(), cell.size());
    size_ = out + cell.size() - bytes_.data();
  }
  size_t size_in_bytes() const { return size_; }

  class Cursor {
   public:
    explicit Cursor(const CellBatch& batch) : at_(batch.bytes_.data()) {}
    std::string_view Next() {
      size_t length = 0;
      for (size_t unit = 1;; unit *= kMore) {
        const auto byte = static_cast<unsigned char>(*at_++);
        length += byte % kMore * unit;
        if (byte < kMore) break;
      }
      at_ += length;
      return {at_ - length, length};
    }

   private:
    const char* at_;
  };

  absl::Status MoveTo(Spool& spool);  // Leaves the batch empty.
  static absl::StatusOr<CellBatch> TakeFrom(Spool& spool);

 private:
  // A cell follows its length, written seven bits to a byte.
  static constexpr size_t kMore = 128;
  static constexpr size_t kMostPrefixBytes = 10;

  std::vector<char> bytes_;
  size_t size_ = 0;
};

}  // namespace optnoise::cli
