#include "optnoise/lib/noise/internal/ladder.h"

#include <cmath>

namespace optnoise {

std::vector<Interval> Ladder::Constants(double epsilon, const Interval& growth,
                                        const Interval& top) {
  // The filter leaves tails below e^-30 to the fallback. Each squaring costs a bit of precision.
  constexpr double kReach = 30;
  constexpr int kMostRungs = 11;  // Past this the logarithm is faster, and there are no rungs.
  int rungs = 1;
  while (rungs <= kMostRungs && std::ldexp(epsilon, rungs) - epsilon < kReach) ++rungs;
  if (rungs > kMostRungs) rungs = 0;

  std::vector<Interval> constants;
  constants.reserve(Size(rungs) + 4);
  constants.emplace_back(epsilon, top.precision());
  constants.push_back(1 / constants[kEpsilon]);
  constants.push_back(Log(top));
  constants.push_back(top);
  constants.push_back(top / growth);
  constants.emplace_back(rungs);
  const double rough_top = top.Lower();
  for (int rung = 0; rung < rungs; ++rung) {
    constants.push_back(rung == 0 ? growth
                                  : constants[Factor(rung - 1)] * constants[Factor(rung - 1)]);
    constants.emplace_back(rough_top / constants.back().Lower());
  }
  return constants;
}

}  // namespace optnoise
