#include "optnoise/lib/numbers/short_decimal.h"

#include <cmath>

#include "optnoise/lib/numbers/internal/floating_point.h"

namespace optnoise {

// No two such decimals share a nearest double, so one that gives this double is the one printed.
std::optional<double> RoundShortDecimal(double real, Rounding rounding) {
  if (!internal::RoundsToNearest()) return std::nullopt;
  double scale = 1;
  for (int places = 0; places <= 22 && real > 0; ++places, scale *= 10) {  // 10^22 is a double.
    const double digits = std::rint(real * scale);
    if (digits >= 1e12) break;
    if (digits / scale != real) continue;
    const double excess = std::fma(real, scale, -digits);  // One rounding keeps the sign.
    if (rounding == Rounding::kDown && excess > 0) return std::nextafter(real, 0.0);
    if (rounding == Rounding::kUp && excess < 0) return std::nextafter(real, 2 * real);
    return real;
  }
  return std::nullopt;
}

}  // namespace optnoise
