#include "optnoise/mechanisms/choice/internal/coin.h"

#include <cstdint>

#include "optnoise/lib/numbers/internal/interval.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/choice/internal/lazy_uniform.h"

namespace optnoise::internal {
namespace {

// exp(-x) within 2^-40 for |x| <= 1: the series' remainder is below e / 17!, and each of its 48
// operations errs by less than 2^-51. The C library's exp promises no bound.
double ExpOfMinus(double x) {
  double sum = 1;
  for (int term = 16; term >= 1; --term) sum = 1 - x * sum / term;
  return sum;
}

}  // namespace

// Compares a uniform real with the chance: in doubles if they are far apart, and otherwise reading
// more of its digits until enclosures are certain.
absl::StatusOr<bool> FlipRest(double near_gap, absl::FunctionRef<Rational()> gap, int halvings,
                              BitSource& bits) {
  uint64_t word = 0;
  OPTNOISE_RETURN_IF_ERROR(bits.Fill({&word, 1}));
  const double rest = near_gap - halvings * std::numbers::ln2;
  const double excess = static_cast<double>(word) * 0x1p-64 - ExpOfMinus(std::min(rest, 1.0));
  if (excess > kCoinMargin) return false;
  if (excess < -kCoinMargin && rest <= 1) return true;

  const Rational exact_gap = gap();
  LazyUniform uniform(word);
  while (true) {
    const Interval known = uniform.Enclosure();
    const Interval chance = Ldexp(Exp(-Interval(exact_gap, uniform.precision())), halvings);
    if (known.CertainlyBelow(chance)) return true;
    if (chance.CertainlyBelow(known)) return false;
    OPTNOISE_RETURN_IF_ERROR(uniform.Refine(bits));
  }
}

}  // namespace optnoise::internal
