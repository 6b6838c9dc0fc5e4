#include "optnoise/mechanisms/scaling/internal/size_class.h"

#include <algorithm>
#include <cstdlib>

namespace optnoise::internal {
namespace {

// The powers of two here are normal doubles, so these are exact, and faster than ilogb and ldexp.
int ExponentOf(double size) { return static_cast<int>(std::bit_cast<uint64_t>(size) >> 52) - 1023; }
double TwoToThe(int exponent) {
  return std::bit_cast<double>(static_cast<uint64_t>(exponent + 1023) << 52);
}

// Cuts toward zero, so a coarser power of two never gives more.
int64_t InUnits(double amount, double units_per_one) {
  return static_cast<int64_t>(amount * units_per_one);
}

// The L1 norm of the amounts, once they are cut to the unit of the largest: units * 2^exponent.
// There are under 2^(kUnitBits + 1) units in each of 2^24 cells, so the sum fits.
struct CutNorm {
  explicit CutNorm(absl::Span<const CellAmount> person) {
    double largest = 0;
    for (const CellAmount& part : person) largest = std::max(largest, std::abs(part.amount));
    if (largest < kLeastAmount) return;
    exponent = ExponentOf(largest) - kUnitBits;
    const double units_per_one = TwoToThe(-exponent);
    for (const CellAmount& part : person) units += std::abs(InUnits(part.amount, units_per_one));
  }

  uint32_t Rung() const {
    const int dropped = static_cast<int>(std::bit_width(units)) - 5;
    const uint64_t digits = ((units - 1) >> dropped) + 1;
    return RungAtLeast(static_cast<double>(digits) * TwoToThe(exponent + dropped));
  }

  uint64_t units = 0;
  int exponent = 0;
};

}  // namespace

bool IsSizeClass(uint64_t word) {
  const auto size_class = static_cast<uint32_t>(word);
  const double l1 = L1Size(size_class);
  const double l2 = L2Size(size_class);
  return word == size_class && l1 >= kLeastAmount && l1 <= kMostAmount * 2 * kMostCellsOfPerson &&
         l2 <= l1 && l2 >= l1 / (2 * std::sqrt(kMostCellsOfPerson));
}

uint32_t SizeClassOf(absl::Span<const CellAmount> person) {
  const CutNorm norm(person);
  if (norm.units == 0) return 0;
  // The class's unit is no finer than the norm's, so the L1 size still bounds the amounts.
  const uint32_t l1 = norm.Rung();
  const int exponent = ExponentOf(SizeOfRung(l1)) - kUnitBits;
  const double units_per_one = TwoToThe(-exponent);
  absl::int128 squares = 0;
  for (const CellAmount& part : person) {
    const int64_t units = InUnits(part.amount, units_per_one);
    squares += absl::int128(units) * units;
  }
  uint32_t l2 = RungAtLeast(std::sqrt(static_cast<double>(squares)) * TwoToThe(exponent));
  const auto covers = [&](uint32_t rung) {
    const int64_t units = InUnits(SizeOfRung(rung), units_per_one);
    return absl::int128(units) * units >= squares;
  };
  while (!covers(l2)) ++l2;
  return l1 << 16 | std::min(l1, l2);
}

uint32_t AddBySizeClass(absl::Span<const CellAmount> person, Tally& tally) {
  const uint32_t size_class = SizeClassOf(person);
  if (size_class == 0) return 0;
  const double units_per_one = TwoToThe(kUnitBits - ExponentOf(L1Size(size_class)));
  Tally::ClassAdder adder = tally.AddPerson(size_class);
  for (const CellAmount& part : person) {
    const int64_t units = InUnits(part.amount, units_per_one);
    if (units != 0) adder.Add(part.cell, units < 0 ? 1 : 0, units);
  }
  return size_class;
}

void AddWithinLimit(absl::Span<const CellAmount> person, double limit, Tally& tally) {
  const CutNorm norm(person);
  if (norm.units == 0) return;
  const double size = static_cast<double>(norm.units) * TwoToThe(norm.exponent);
  const double units_per_one = TwoToThe(kUnitBits - ExponentOf(limit));
  const int64_t most = InUnits(limit, units_per_one);
  const auto fits = [&](double factor) {
    int64_t units = 0;
    for (const CellAmount& part : person) units += std::abs(InUnits(part.amount, factor));
    return units <= most;
  };
  // The first try can be over by what the norm lost in cutting, which is under 2^-12 of it.
  double factor = std::min(1.0, limit / size) * units_per_one;
  for (int bits = kUnitBits; !fits(factor); --bits) factor *= 1 - TwoToThe(-bits);
  for (const CellAmount& part : person) tally.Add(part.cell, InUnits(part.amount, factor));
}

}  // namespace optnoise::internal
