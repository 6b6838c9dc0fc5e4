// Sorts people by how much they contribute, so that one pass serves whatever limit is chosen later.
//
// A person's contribution is a vector over the table's cells. Its size class holds its L1 and L2
// norms, each rounded up to five binary digits. Totals are kept for each class, as whole multiples
// of the class's unit, and each class is weighed once the limit is known.
//
// The norms are taken exactly, of those whole numbers. So a class truly bounds its people, and it
// follows from the person's own amounts, whatever their order.
#pragma once

#include <absl/types/span.h>

#include <bit>
#include <cmath>
#include <cstdint>

#include "optnoise/mechanisms/scaling/internal/tally.h"

namespace optnoise::internal {

// A size with five binary digits is the top 16 bits of a double, so sizes count up with their rung.
inline constexpr uint32_t kRungsPerOctave = 16;
inline double SizeOfRung(uint32_t rung) { return std::bit_cast<double>(uint64_t{rung} << 48); }
inline uint32_t RungAtLeast(double size) {
  return static_cast<uint32_t>((std::bit_cast<uint64_t>(size) + (uint64_t{1} << 48) - 1) >> 48);
}

// A person whose amounts are all smaller counts as having none. No amount is larger.
inline constexpr double kLeastAmount = 0x1p-340;
inline constexpr double kMostAmount = 0x1p380;

inline uint32_t L1Rung(uint32_t size_class) { return size_class >> 16; }
inline uint32_t L2Rung(uint32_t size_class) { return size_class & 0xffff; }
inline double L1Size(uint32_t size_class) { return SizeOfRung(L1Rung(size_class)); }
inline double L2Size(uint32_t size_class) { return SizeOfRung(L2Rung(size_class)); }
bool IsSizeClass(uint64_t word);

// A person's amounts add up to less than 2^(kUnitBits + 1) units.
inline constexpr int kUnitBits = 36;
inline double UnitOfSize(double size) { return std::ldexp(1.0, std::ilogb(size) - kUnitBits); }
inline double UnitOfClass(uint32_t size_class) { return UnitOfSize(L1Size(size_class)); }

struct CellAmount {
  uint32_t cell = 0;
  double amount = 0;
};

// It bounds their amounts once each is cut toward zero to the unit of the class. 0 for nothing.
uint32_t SizeClassOf(absl::Span<const CellAmount> person);
// Adds one person, who has each of at most 2^24 cells once, and gives their size class, or 0 if
// they have nothing. Negative amounts go to bucket 1.
uint32_t AddBySizeClass(absl::Span<const CellAmount> person, Tally& tally);
// Adds one person in units of UnitOfSize(limit), scaled so that their L1 norm is within the limit.
void AddWithinLimit(absl::Span<const CellAmount> person, double limit, Tally& tally);

inline constexpr size_t kMostCellsOfPerson = 1 << 24;

}  // namespace optnoise::internal
