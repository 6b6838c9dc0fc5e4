// Keeps people so that they can be scaled by their distance from a centre that is chosen later.
//
// In each cell a person has n rows with the sum s. With a level near the mean of all their rows,
// s - centre n = residual + (level - centre) n, where residual = s - level n. Their profile holds
// the level and the size classes of n and of the residuals, so it bounds that vector for any
// centre. People of one profile get one weight, so their totals may be added up beforehand.
#pragma once

#include <absl/types/span.h>

#include <compare>
#include <cstdint>
#include <utility>

#include "optnoise/mechanisms/scaling/internal/size_class.h"
#include "optnoise/mechanisms/scaling/internal/tally.h"

namespace optnoise::internal {

class PersonProfile {
 public:
  // What an entry's amount is: rows, or residuals of one sign in units of residual_unit().
  enum class Part { kRows, kResidualAbove, kResidualBelow };

  // Adds one person. Both have the same cells in the same order, and `sums` is overwritten.
  static void Add(absl::Span<const CellAmount> rows, absl::Span<CellAmount> sums, Tally& tally);

  explicit PersonProfile(const TallyEntry& entry);
  static Part PartOf(const TallyEntry& entry);

  double level() const;
  double residual_unit() const;
  // At least the L1 norm of a person's rows.
  double rows() const;
  // At least the mean distance of a person's cells from the centre, weighed by their rows.
  double DistanceFrom(double centre) const;
  // A level is rounded, so people whose values are all the same seem up to this far from it.
  static double Resolution(double level);
  // Bounds the vector that has (s - centre n) / unit and n for each cell, and in the L1 norm even
  // the three terms residual / unit, (level - centre) n / unit and n side by side.
  uint32_t SizeClass(double centre, double unit) const;

  friend auto operator<=>(const PersonProfile&, const PersonProfile&) = default;
  template <class Hash>
  friend Hash AbslHashValue(Hash hash, const PersonProfile& profile) {
    return Hash::combine(std::move(hash), profile.word_, profile.residual_class_);
  }

 private:
  uint64_t word_;            // The bucket of its entries, without the part.
  uint32_t residual_class_;  // 0 if there are none.
};

}  // namespace optnoise::internal
