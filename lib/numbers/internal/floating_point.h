// What the privacy arguments need from double arithmetic.
#pragma once

#include <cfenv>
#include <cmath>
#include <limits>

#if defined(__FAST_MATH__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__) || \
    defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) || defined(__NO_SIGNED_ZEROS__)
#define OPTNOISE_UNSAFE_MATH 1
#endif

namespace optnoise::internal {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

// Installs round-to-nearest with subnormals and no traps, and restores the host's settings after.
class DefaultFloatingPoint {
 public:
  DefaultFloatingPoint() {
    std::fegetenv(&host_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatingPoint() { std::fesetenv(&host_); }
  DefaultFloatingPoint(const DefaultFloatingPoint&) = delete;
  DefaultFloatingPoint& operator=(const DefaultFloatingPoint&) = delete;

 private:
  std::fenv_t host_{};
};

// Tries the arithmetic, because fegetround does not see a change to the SIMD unit alone.
inline bool RoundsToNearest() {
  static const volatile double unknown_to_the_compiler = 1;
  const double one = unknown_to_the_compiler;
  return one + 0x1.8p-53 > one + 0x1p-54;
}

// The nearest double on the stated side of the exact result, for positive operands whose result
// is above 1e-290. The fused residual gives the sign of the rounding error.
inline double MultiplyUp(double a, double b) {
  const double product = a * b;
  return std::fma(a, b, -product) > 0 ? std::nextafter(product, kInfinity) : product;
}
inline double DivideUp(double a, double b) {
  const double quotient = a / b;
  return std::fma(quotient, b, -a) < 0 ? std::nextafter(quotient, kInfinity) : quotient;
}
inline double SqrtUp(double a) {
  const double root = std::sqrt(a);
  return std::fma(root, root, -a) < 0 ? std::nextafter(root, kInfinity) : root;
}
// Also safe for a = 0 and for tiny results, where the residual would underflow.
inline double DivideDown(double a, double b) {
  const double quotient = a / b;
  const bool may_be_high = a < 1e-290 || std::fma(quotient, b, -a) > 0;
  return may_be_high && b != 1 ? std::nextafter(quotient, 0.0) : quotient;
}

}  // namespace optnoise::internal
