#include "optnoise/lib/noise/internal/quiet_math.h"

#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/erf.hpp>
#include <boost/math/special_functions/gamma.hpp>

namespace optnoise::internal {

double InverseErfc(double tail) { return boost::math::erfc_inv(tail, QuietMath()); }
double BetaTail(double a, double b, double x) { return boost::math::ibetac(a, b, x, QuietMath()); }
// std::lgamma writes a global, so it is not safe across threads.
double LogGamma(double x) { return boost::math::lgamma(x, QuietMath()); }

}  // namespace optnoise::internal
