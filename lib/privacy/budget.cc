#include "optnoise/lib/privacy/budget.h"

#include <bit>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <utility>

#include "optnoise/lib/numbers/internal/decimal.h"
#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/numbers/internal/interval.h"
#include "optnoise/lib/support/status.h"

namespace optnoise {
namespace {

using internal::DefaultFloatingPoint;
using internal::Interval;

absl::StatusOr<Rational> ParseAmount(std::string_view name, std::string_view text) {
  absl::StatusOr<Rational> amount = ParseRational(text);
  if (amount.ok()) return amount;
  return Invalid(name, " must be a decimal or a fraction: ", amount.status().message());
}

// The least double from 0 to `high` that passes a test which holds from some point on, and at
// `high`. Doubles that are not negative have the order of their bits.
template <class Test>
double LeastDoubleThat(const Test& passes, double high) {
  uint64_t first = 0;
  auto last = std::bit_cast<uint64_t>(high);
  while (first < last) {
    const uint64_t middle = first + (last - first) / 2;
    if (passes(std::bit_cast<double>(middle))) {
      last = middle;
    } else {
      first = middle + 1;
    }
  }
  return std::bit_cast<double>(last);
}

double RootOfAmount(const Rational& square, Rounding rounding) {
  const DefaultFloatingPoint floating_point;
  const Interval root = Sqrt(Interval(square, 128));
  return rounding == Rounding::kUp ? root.Upper() : root.Lower();
}

// The trade-off curve of epsilon-DP is two straight lines that meet where both errors are
// 1 / (1 + e^epsilon). That of mu-GDP is convex, has the same ends, and has both errors equal at
// Phi(-mu / 2). So it lies below the lines exactly if it lies below their corner, that is, if
//
//   epsilon <= log(Phi(mu / 2) / Phi(-mu / 2)) = log1p(2 erf(x) / erfc(x)), x = mu / sqrt(8).
//
// The right side rises with x, and each step below rounds it down.
double PureEpsilonWithin(double mu) {
  constexpr mpfr_prec_t kBits = 64;
  mpfr_t x;
  mpfr_t tail;
  mpfr_init2(x, kBits);
  mpfr_init2(tail, kBits);
  mpfr_sqrt_ui(x, 8, MPFR_RNDU);
  mpfr_d_div(x, mu, x, MPFR_RNDD);
  mpfr_erfc(tail, x, MPFR_RNDU);
  mpfr_erf(x, x, MPFR_RNDD);
  mpfr_mul_ui(x, x, 2, MPFR_RNDD);
  mpfr_div(x, x, tail, MPFR_RNDD);
  mpfr_log1p(x, x, MPFR_RNDD);
  const double epsilon = mpfr_get_d(x, MPFR_RNDD);
  mpfr_clear(x);
  mpfr_clear(tail);
  return epsilon;
}

BigInt WholePart(const Rational& amount) { return numerator(amount) / denominator(amount); }

// The greatest power of ten that is not above a positive amount.
Rational LeadingPlace(const Rational& amount) {
  const int exponent = static_cast<int>(numerator(amount).str().size()) -
                       static_cast<int>(denominator(amount).str().size());
  const Rational power(internal::PowerOfTen(std::abs(exponent)));
  const Rational place = exponent < 0 ? 1 / power : power;
  return place <= amount ? place : place / 10;
}

// The last convergent of the continued fraction whose denominator is within the limit.
Rational NearbyFraction(const Rational& amount, int most_denominator) {
  BigInt top = WholePart(amount);
  BigInt bottom = 1;
  BigInt earlier_top = 1;
  BigInt earlier_bottom = 0;
  for (Rational rest = amount - top; rest != 0;) {
    rest = 1 / rest;
    const BigInt term = WholePart(rest);
    rest -= term;
    if (term * bottom + earlier_bottom > most_denominator) break;
    earlier_top = std::exchange(top, term * top + earlier_top);
    earlier_bottom = std::exchange(bottom, term * bottom + earlier_bottom);
  }
  return {top, bottom};
}

}  // namespace

absl::StatusOr<Budget> Budget::Parse(std::string_view epsilon, std::string_view delta) {
  Budget budget;
  OPTNOISE_ASSIGN_OR_RETURN(budget.epsilon, ParseAmount("epsilon", epsilon));
  OPTNOISE_ASSIGN_OR_RETURN(budget.delta, ParseAmount("delta", delta));
  OPTNOISE_RETURN_IF_ERROR(budget.Check());
  return budget;
}

absl::Status Budget::Check() const {
  if (mu_squared < 0) return Invalid("mu squared must not be below 0");
  if (is_gaussian() && epsilon != 0) return Invalid("give an epsilon or a mu squared, not both");
  if (!is_gaussian() && epsilon <= 0) return Invalid("epsilon must be above 0");
  if (std::isinf(ToDouble(mu_squared, Rounding::kUp))) return Invalid("mu squared is too large");
  if (std::isinf(ToDouble(epsilon, Rounding::kUp))) return Invalid("epsilon is too large");
  if (delta < 0 || delta >= 1) return Invalid("delta must be at least 0 and below 1");
  return absl::OkStatus();
}

Guarantee Budget::guarantee() const {
  Guarantee rest = Guarantee::Dp(ToDouble(epsilon, Rounding::kUp), ToDouble(delta, Rounding::kUp));
  if (!is_gaussian()) return rest;
  const Guarantee gaussian = Guarantee::Gaussian(RootOfAmount(mu_squared, Rounding::kUp));
  return epsilon == 0 && delta == 0 ? gaussian : Guarantee::Composed({gaussian, rest});
}

double Budget::MuDown() const { return RootOfAmount(mu_squared, Rounding::kDown); }

double Budget::PureEpsilonDown() const {
  const DefaultFloatingPoint floating_point;
  return is_gaussian() ? PureEpsilonWithin(MuDown()) : EpsilonDown();
}

Budget Budget::AsGaussian() const {
  if (epsilon <= 0) return *this;
  const DefaultFloatingPoint floating_point;
  const double pure = ToDouble(epsilon, Rounding::kUp);
  // Phi(-mu / 2) <= exp(-mu^2 / 8) / 2, so mu^2 = 8 epsilon is always enough.
  const Rational mu =
      ToRational(LeastDoubleThat([pure](double trial) { return PureEpsilonWithin(trial) >= pure; },
                                 RootOfAmount(8 * epsilon, Rounding::kUp)));
  return {.delta = delta, .mu_squared = mu_squared + mu * mu};
}

std::string AmountToString(const Rational& amount) {
  const DefaultFloatingPoint floating_point;
  std::string decimal = Concat(ToDouble(amount, Rounding::kNearest));
  const absl::StatusOr<Rational> read_back = ParseRational(decimal);
  return read_back.ok() && *read_back == amount ? decimal : amount.str();
}

Rational RoundAmount(const Rational& amount, int digits, Rounding rounding) {
  if (amount == 0) return amount;
  const Rational unit = LeadingPlace(amount) / internal::PowerOfTen(digits - 1);
  const Rational below = unit * WholePart(amount / unit);
  return below == amount || rounding == Rounding::kDown ? below : below + unit;
}

Rational AmountFromDouble(double value) {
  constexpr int kMostTypedDigits = 12;
  // One double in a few thousand is this near such a fraction by chance, which does no harm.
  constexpr int kMostParts = 1'000'000;
  const DefaultFloatingPoint floating_point;
  Rational printed = ParseRational(Concat(value)).value_or(0);
  if (printed <= 0 || RoundAmount(printed, kMostTypedDigits, Rounding::kDown) == printed) {
    return printed;
  }
  const Rational held = ToRational(value);
  const Rational place = LeadingPlace(held);
  const Rational fraction = NearbyFraction(held / place, kMostParts) * place;
  // A decimal divided by a count was rounded twice, each time by at most 2^-53 of itself.
  const bool near = abs(held - fraction) * (BigInt(1) << 52) <= held;
  return near && ToDouble(fraction, Rounding::kDown) <= value ? fraction : printed;
}

}  // namespace optnoise
