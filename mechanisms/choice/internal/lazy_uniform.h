// A uniform real in [0, 1], whose digits are drawn only as they are needed.
#pragma once

#include <absl/status/status.h>

#include <cstdint>

#include "optnoise/lib/numbers/internal/interval.h"
#include "optnoise/lib/random/bit_source.h"
#include "optnoise/lib/support/status.h"

namespace optnoise::internal {

class LazyUniform {
 public:
  LazyUniform() = default;
  explicit LazyUniform(uint64_t first_word) : digits_(first_word), words_(1) {}

  absl::Status Refine(BitSource& bits) {
    if (words_ == kMostWords) {
      return absl::InternalError("the random bits never decided a comparison: are they random?");
    }
    uint64_t word = 0;
    OPTNOISE_RETURN_IF_ERROR(bits.Fill({&word, 1}));
    digits_ = (digits_ << 64) + word;
    ++words_;
    return absl::OkStatus();
  }

  int words() const { return words_; }
  Interval::Precision precision() const { return 64 * Interval::Precision{words_ + 1}; }
  Interval Enclosure() const { return Interval::Prefix(digits_, 64 * words_, precision()); }

 private:
  // Random bits leave a comparison undecided this long with a chance below 2^-16000.
  static constexpr int kMostWords = 256;

  BigInt digits_;
  int words_ = 0;
};

}  // namespace optnoise::internal
