// Where a sampler's random bits come from.
#pragma once

#include <absl/status/status.h>
#include <absl/types/span.h>

#include <cstdint>

namespace optnoise {

class BitSource {
 public:
  virtual ~BitSource() = default;
  // Gathers entropy if it is due, so that a release can fail before it changes any value.
  virtual absl::Status Prepare() { return absl::OkStatus(); }
  virtual absl::Status Fill(absl::Span<uint64_t> words) = 0;

  // Exactly uniform on [0, bound), by rejection. The bound is at least 1.
  absl::Status UniformBelow(uint64_t bound, uint64_t& result);
};

// The calling thread's secure bits: an AES-256-CTR keystream keyed by OpenSSL's private generator
// and the system's together. Each block of it replaces the key, bits are wiped as they are handed
// out, and nothing survives a fork. Do not pass the reference to another thread.
BitSource& SecureBits();

}  // namespace optnoise
