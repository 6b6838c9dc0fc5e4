// The exact dice of randomized response: samplers whose noise, added to 0, is the face thrown.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "optnoise/lib/random/internal/secret_memory.h"
#include "optnoise/lib/sampling/internal/sampler.h"

namespace optnoise::internal {

// Uniform on 0 to faces - 1.
Sampler FairDie(int32_t faces);
// The faces below `last` have weight 1 each, and `last` has e^epsilon * times / over. The chances
// are exactly those, however small.
Sampler LoadedDie(int32_t last, double epsilon, int32_t times, int32_t over);

// Throws of one die, a batch at a time. With a report they give away the answer, so they are wiped.
class Throws {
 public:
  static constexpr size_t kBatch = 1024;

  Throws(const Sampler& die, size_t expected, BitSource* insecure_bits)
      : die_(die), insecure_bits_(insecure_bits), size_(std::min(expected, kBatch)), next_(size_) {}
  Throws(const Throws&) = delete;
  Throws& operator=(const Throws&) = delete;
  ~Throws() { Wipe(faces_.data(), size_ * sizeof(int64_t)); }

  // At least one throw and at most `wanted`, or none on an error.
  absl::Span<const int64_t> Take(size_t wanted) {
    if (next_ == size_) {
      std::fill_n(faces_.begin(), size_, 0);
      status_.Update(die_.AddNoise(absl::MakeSpan(faces_.data(), size_), insecure_bits_));
      if (!status_.ok()) return {};
      next_ = 0;
    }
    const size_t count = std::min(wanted, size_ - next_);
    return {&faces_[std::exchange(next_, next_ + count)], count};
  }
  const absl::Status& status() const { return status_; }

 private:
  const Sampler& die_;
  BitSource* insecure_bits_;
  size_t size_;
  size_t next_;
  absl::Status status_;
  std::array<int64_t, kBatch> faces_;
};

}  // namespace optnoise::internal
