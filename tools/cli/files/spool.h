// Bytes that are put aside and read back once, in bounded memory.
//
// What does not fit in memory goes to a nameless file in $TMPDIR, encrypted with AES-256-CTR under
// a random key that only this object holds. So neither private values nor noisy ones that are not
// yet paid for can be read from the disk, during the run or after a crash.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "optnoise/tools/cli/files/file.h"

struct evp_cipher_ctx_st;

namespace optnoise::cli {

class Spool {
 public:
  static constexpr size_t kMemoryBytes = 4 << 20;

  Spool() = default;
  explicit Spool(size_t memory_bytes) : memory_bytes_(memory_bytes) {}

  absl::Status Write(std::string_view bytes);
  // Reads fewer than `size` bytes only at the end. Nothing may be written after the first read.
  absl::StatusOr<size_t> Read(char* data, size_t size);
  int64_t size() const { return size_; }

 private:
  struct FreeCipher {
    void operator()(evp_cipher_ctx_st* cipher) const;
  };
  absl::Status OpenOverflow();
  absl::Status Crypt(const char* from, char* to, size_t size);

  size_t memory_bytes_ = kMemoryBytes;
  std::string head_;  // The first memory_bytes_.
  size_t head_read_ = 0;
  int64_t size_ = 0;
  File overflow_;
  bool rewound_ = false;
  std::unique_ptr<evp_cipher_ctx_st, FreeCipher> cipher_;
};

}  // namespace optnoise::cli
