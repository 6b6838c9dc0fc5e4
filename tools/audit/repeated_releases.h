// Releases of one public value, over and over, a block at a time.
#pragma once

#include <absl/status/statusor.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/additive/mechanism.h"

namespace optnoise {

template <Releasable T>
class RepeatedReleases {
 public:
  RepeatedReleases(const Mechanism<T>& mechanism, const Rational& value)
      : mechanism_(mechanism), parts_(mechanism), value_(value) {
    if constexpr (std::is_integral_v<T>) {
      plain_ = value_.ToInteger();
    } else if (std::isfinite(value_.high()) && ToRational(value_.high()) == value) {
      plain_ = value_.high();
    }
  }

  int64_t dimension() const { return mechanism_.plan().request.dimension.value_or(1); }

  // The next values: whole releases, or a part of one that is too large for a block. There are at
  // most `wanted`, rounded up to a whole release.
  absl::StatusOr<absl::Span<const T>> Next(int64_t wanted) {
    const int64_t width = dimension();
    if (width > kBlock) {
      if (done_ == width) parts_ = ReleaseInParts<T>(mechanism_);
      done_ %= width;
      Resize(std::min(kBlock, width - done_));
      done_ += static_cast<int64_t>(block_.size());
      OPTNOISE_RETURN_IF_ERROR(plain_ ? parts_.AddNoise(absl::MakeSpan(block_))
                                      : parts_.AddNoise(exact_, absl::MakeSpan(block_)));
      return absl::MakeConstSpan(block_);
    }
    Resize(std::min((wanted - 1) / width + 1, kBlock / width) * width);
    if (plain_) {
      OPTNOISE_RETURN_IF_ERROR(mechanism_.AddNoiseToRows(absl::MakeSpan(block_)));
      return absl::MakeConstSpan(block_);
    }
    const size_t step = mechanism_.plan().request.dimension ? width : block_.size();
    for (size_t at = 0; at < block_.size(); at += step) {
      OPTNOISE_RETURN_IF_ERROR(mechanism_.AddNoise(absl::MakeConstSpan(exact_).first(step),
                                                   absl::MakeSpan(block_).subspan(at, step)));
    }
    return absl::MakeConstSpan(block_);
  }

 private:
  static constexpr int64_t kBlock = ReleaseInParts<T>::kMostJointValues;

  void Resize(size_t size) {
    block_.assign(size, plain_.value_or(0));
    if (!plain_) exact_.resize(size, value_);
  }

  Mechanism<T> mechanism_;
  ReleaseInParts<T> parts_;
  int64_t done_ = 0;  // Of the release in `parts_`.
  ExactValue value_;
  std::optional<T> plain_;  // The value, if T holds it.
  std::vector<ExactValue> exact_;
  std::vector<T> block_;
};

}  // namespace optnoise
