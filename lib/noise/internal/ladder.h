// The constants with which FindBand works. They come first among a formula's constants.
#pragma once

#include <cstddef>
#include <vector>

#include "optnoise/lib/numbers/internal/interval.h"

namespace optnoise {

struct Ladder {
  enum : size_t { kEpsilon, kPerEpsilon, kLogTop, kTop, kBottom, kRungs, kFirstRung };
  static constexpr size_t Factor(size_t rung) { return kFirstRung + 2 * rung; }
  static constexpr size_t Threshold(size_t rung) { return Factor(rung) + 1; }
  static constexpr size_t Size(size_t rungs) { return Factor(rungs); }

  // A factor is enclosed to 2^-70, so its double is within 2^-52 + 2^-70; its product adds 2^-53.
  static constexpr double kRungError = 0x1p-51;
  static constexpr Interval::Precision kExtraPrecision = 64;

  // `growth` is e^epsilon, to at least 128 bits.
  static std::vector<Interval> Constants(double epsilon, const Interval& growth,
                                         const Interval& top);
};

}  // namespace optnoise
