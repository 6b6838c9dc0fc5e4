#include "optnoise/lib/noise/internal/staircase/ladder.h"

#include <algorithm>
#include <cmath>

namespace optnoise::internal {

std::vector<Interval> Ladder::Constants(TailCut cut, double epsilon, const Interval& rise,
                                        const Interval& top) {
  // The filter leaves tails below e^-30 to the fallback. Each squaring costs a bit of precision.
  constexpr double kReach = 30;
  constexpr int kMostRungs = 11;  // Past this the logarithm is faster, and there are no rungs.
  int rungs = 1;
  while (rungs <= kMostRungs && std::ldexp(epsilon, rungs) - epsilon < kReach) ++rungs;
  if (rungs > kMostRungs) rungs = 0;

  std::vector<Interval> constants = cut.Constants(top.precision());
  constants.reserve(Size(rungs) + 4);
  constants.emplace_back(epsilon, top.precision());
  constants.push_back(1 / constants[kEpsilon]);
  constants.push_back(Log(top));
  const double least_top = top.Lower();
  constants.emplace_back(least_top);
  // The filter would read a bottom below 2^-400 as 0.
  constants.emplace_back(std::max((top / (1 + rise)).Upper(), 0x1p-300));
  constants.emplace_back(rungs);
  for (int rung = 0; rung < rungs; ++rung) {
    constants.push_back(rung == 0 ? rise
                                  : constants[Rise(rung - 1)] * (2 + constants[Rise(rung - 1)]));
    constants.emplace_back(least_top / (1 + constants.back().Lower()));
  }
  return constants;
}

}  // namespace optnoise::internal
