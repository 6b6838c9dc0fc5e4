// The constants with which FindBand works. They follow those of the tail's cut.
#pragma once

#include <cstddef>
#include <vector>

#include "optnoise/lib/noise/internal/scalar/cuttable.h"
#include "optnoise/lib/numbers/internal/interval.h"

namespace optnoise::internal {

struct Ladder {
  // kTop and kBottom are doubles, rounded toward each other.
  enum : size_t {
    kEpsilon = TailCut::kSize,
    kPerEpsilon,
    kLogTop,
    kTop,
    kBottom,
    kRungs,
    kFirstRung
  };
  // Rung j spans 2^j bands, over which the tail rises by e^(epsilon 2^j) - 1 times itself.
  static constexpr size_t Rise(size_t rung) { return kFirstRung + 2 * rung; }
  static constexpr size_t Threshold(size_t rung) { return Rise(rung) + 1; }
  static constexpr size_t Size(size_t rungs) { return Rise(rungs); }

  // A rise is enclosed to 2^-70, so its double is within 2^-52 + 2^-70. A product and a sum add
  // 2^-53 each, and kStretch covers the 2^-70.
  static constexpr double kRungError = 0x1p-51;
  static constexpr Interval::Precision kExtraPrecision = 64;

  // The cut's and then these. `rise` is e^epsilon - 1, to at least 128 bits.
  static std::vector<Interval> Constants(TailCut cut, double epsilon, const Interval& rise,
                                         const Interval& top);
};

}  // namespace optnoise::internal
