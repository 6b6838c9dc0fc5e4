// The log-weights log_base[i] + rate * score[i] of some candidates, as exact real numbers.
#pragma once

#include <absl/numeric/int128.h>
#include <absl/status/status.h>
#include <absl/types/span.h>

#include <cstddef>

#include "optnoise/lib/numbers/exact_value.h"
#include "optnoise/lib/numbers/rational.h"

namespace optnoise::internal {

// A view: it owns nothing. All but Check need DefaultFloatingPoint installed.
struct LogWeights {
  static constexpr size_t kMostCandidates = size_t{1} << 31;
  static constexpr double kFarGap = 64;

  absl::Span<const double> log_base = {};  // Empty if all are zero.
  double rate = 0;
  // The scores are in one of these. Whole ones are below 2^126 in size.
  absl::Span<const double> score = {};
  absl::Span<const absl::int128> whole_score = {};
  absl::Span<const ExactValue> exact_score = {};

  // There are candidates, and every number is finite. Errors never quote a score.
  absl::Status Check() const;
  size_t size() const { return score.size() + whole_score.size() + exact_score.size(); }

  bool Heavier(size_t a, size_t b) const;
  // The log-weight of `heavy` less that of `light`, which is no heavier.
  Rational Gap(size_t heavy, size_t light) const;
  // Within kGapTolerance of the smaller of that gap and kFarGap.
  double NearGap(size_t heavy, size_t light) const;
};

Rational WholeToRational(absl::int128 whole);

}  // namespace optnoise::internal
