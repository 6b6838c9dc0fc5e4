#include "optnoise/lib/numbers/rational.h"

#include <cmath>
#include <cstdint>

#include "optnoise/lib/numbers/internal/decimal.h"
#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/support/status.h"

#ifdef OPTNOISE_UNSAFE_MATH
#error "optnoise's error bounds need IEEE arithmetic: build it without -ffast-math or its parts"
#endif

namespace optnoise {

using internal::DecimalParts;
using internal::Fraction;
using internal::SplitDecimal;
using internal::ToFraction;

Rational ToRational(double value) { return Fraction::Of(value).Reduced(); }

double ToDouble(const Rational& value, Rounding rounding) {
  return Fraction::Of(value).ToDouble(rounding);
}

absl::StatusOr<Rational> ParseRational(std::string_view text) {
  const size_t slash = text.find('/');
  OPTNOISE_ASSIGN_OR_RETURN(const DecimalParts top, SplitDecimal(text.substr(0, slash)));
  if (slash == std::string_view::npos) return ToFraction(top).Reduced();
  OPTNOISE_ASSIGN_OR_RETURN(const DecimalParts bottom, SplitDecimal(text.substr(slash + 1)));
  const Rational divisor = ToFraction(bottom).Reduced();
  if (divisor == 0) return Invalid("a fraction cannot divide by zero");
  return ToFraction(top).Reduced() / divisor;
}

absl::StatusOr<double> ParseDouble(std::string_view text, Rounding rounding) {
  OPTNOISE_ASSIGN_OR_RETURN(const Rational exact, ParseRational(text));
  if (std::isinf(ToDouble(abs(exact), Rounding::kUp))) return Invalid("too large for a double");
  return ToDouble(exact, rounding);
}

}  // namespace optnoise
