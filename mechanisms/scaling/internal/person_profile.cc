#include "optnoise/mechanisms/scaling/internal/person_profile.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace optnoise::internal {
namespace {

// A bucket holds the top 42 bits of the level, the L1 and L2 rungs of the rows, and the part.
// Rungs count from that of one row, and those of 2^40 rows fit.
constexpr int kPartBits = 2;
constexpr int kRowRungBits = 10;
constexpr int kBitsBelowLevel = kPartBits + 2 * kRowRungBits;
constexpr uint64_t kPartMask = (1 << kPartBits) - 1;
constexpr uint32_t kRungOfOneRow = 1023 * kRungsPerOctave;
constexpr double kMostLevel = 0x1p334;  // Above any mean of values within 1e100.

double RowsAt(uint64_t word, int shift) {
  return SizeOfRung(kRungOfOneRow + ((word >> shift) & ((1 << kRowRungBits) - 1)));
}

}  // namespace

void PersonProfile::Add(absl::Span<const CellAmount> rows, absl::Span<CellAmount> sums,
                        Tally& tally) {
  const uint32_t rows_class = SizeClassOf(rows);
  if (rows_class == 0) return;
  double largest = 0;
  for (const CellAmount& sum : sums) largest = std::max(largest, std::abs(sum.amount));
  // Whole numbers add up alike in any order of the cells.
  const int exponent = std::ilogb(std::max(largest, kLeastAmount)) - 60;
  const double units_per_one = std::ldexp(1.0, -exponent);
  absl::int128 total = 0;
  double all_rows = 0;
  for (size_t i = 0; i < sums.size(); ++i) {
    total += static_cast<int64_t>(sums[i].amount * units_per_one);
    all_rows += rows[i].amount;
  }
  const double mean = static_cast<double>(total) / units_per_one / all_rows;
  const uint64_t level = (std::bit_cast<uint64_t>(mean) + (1 << (kBitsBelowLevel - 1))) >>
                         kBitsBelowLevel << kBitsBelowLevel;
  for (size_t i = 0; i < sums.size(); ++i) {
    sums[i].amount -= std::bit_cast<double>(level) * rows[i].amount;
  }

  const uint32_t residual_class = SizeClassOf(sums);
  if (residual_class != 0) tally.AddPeople(residual_class, 1);
  const double unit = residual_class == 0 ? HUGE_VAL : UnitOfClass(residual_class);
  const uint64_t word = level | (L1Rung(rows_class) - kRungOfOneRow) << (kPartBits + kRowRungBits) |
                        (L2Rung(rows_class) - kRungOfOneRow) << kPartBits;
  const auto add = [&](uint32_t cell, Part part, int64_t amount) {
    if (amount == 0) return;
    tally.Add(
        {cell, residual_class, static_cast<int64_t>(word | static_cast<uint64_t>(part)), amount});
  };
  // Both are cut to the units of their classes, as SizeClassOf asks. That changes no number of rows
  // below 2^36.
  const double rows_unit = UnitOfClass(rows_class);
  for (size_t i = 0; i < sums.size(); ++i) {
    add(rows[i].cell, Part::kRows,
        static_cast<int64_t>(std::trunc(rows[i].amount / rows_unit) * rows_unit));
    const auto units = static_cast<int64_t>(sums[i].amount / unit);
    add(rows[i].cell, units > 0 ? Part::kResidualAbove : Part::kResidualBelow, units);
  }
}

PersonProfile::PersonProfile(const TallyEntry& entry)
    : word_(static_cast<uint64_t>(entry.bucket) & ~kPartMask), residual_class_(entry.size_class) {}

PersonProfile::Part PersonProfile::PartOf(const TallyEntry& entry) {
  return static_cast<Part>(std::min<uint64_t>(static_cast<uint64_t>(entry.bucket) & kPartMask, 2));
}

// Stored totals may hold any bits here.
double PersonProfile::level() const {
  const auto level = std::bit_cast<double>(word_ >> kBitsBelowLevel << kBitsBelowLevel);
  return std::abs(level) <= kMostLevel ? level : kMostLevel;
}

double PersonProfile::residual_unit() const {
  return residual_class_ == 0 ? 0 : UnitOfClass(residual_class_);
}

double PersonProfile::rows() const { return RowsAt(word_, kPartBits + kRowRungBits); }

double PersonProfile::DistanceFrom(double centre) const {
  return L1Size(residual_class_) / rows() + std::abs(level() - centre);
}

// Half a step between levels, and room for a size class to round that up by a sixteenth.
double PersonProfile::Resolution(double level) {
  return std::ldexp(0.6,
                    std::ilogb(std::max(std::abs(level), kLeastAmount)) + kBitsBelowLevel - 52);
}

// By the triangle inequality. The factor covers the roundings, here and where the terms are used.
uint32_t PersonProfile::SizeClass(double centre, double unit) const {
  constexpr double kUp = 1 + 0x1p-40;
  const double offset = std::abs(level() - centre) / unit;
  const double rows_l2 = RowsAt(word_, kPartBits);
  const uint32_t l1 = RungAtLeast(kUp * (L1Size(residual_class_) / unit + rows() * (offset + 1)));
  const uint32_t l2 =
      RungAtLeast(kUp * std::hypot(L2Size(residual_class_) / unit + rows_l2 * offset, rows_l2));
  return l1 << 16 | std::min(l1, l2);
}

}  // namespace optnoise::internal
