#include "optnoise/lib/privacy/gaussian.h"

#include <mpfr.h>

#include <cmath>
#include <random>

#include "optnoise/tests/support/status.h"

namespace optnoise {
namespace {

// The textbook formula, at a precision that its cancellation cannot exhaust.
double PreciseLogDelta(double mu, double epsilon) {
  mpfr_t near, far, term;
  mpfr_inits2(256, near, far, term, static_cast<mpfr_ptr>(nullptr));
  for (mpfr_ptr tail : {near, far}) {
    mpfr_set_d(tail, epsilon, MPFR_RNDN);
    mpfr_div_d(tail, tail, mu, MPFR_RNDN);
    mpfr_add_d(tail, tail, tail == near ? -mu / 2 : mu / 2, MPFR_RNDN);
    mpfr_sqrt_ui(term, 2, MPFR_RNDN);
    mpfr_div(tail, tail, term, MPFR_RNDN);
    mpfr_erfc(tail, tail, MPFR_RNDN);
    mpfr_div_ui(tail, tail, 2, MPFR_RNDN);
  }
  mpfr_set_d(term, epsilon, MPFR_RNDN);
  mpfr_exp(term, term, MPFR_RNDN);
  mpfr_mul(far, far, term, MPFR_RNDN);
  mpfr_sub(near, near, far, MPFR_RNDN);
  mpfr_log(near, near, MPFR_RNDN);
  const double result = mpfr_get_d(near, MPFR_RNDN);
  mpfr_clears(near, far, term, static_cast<mpfr_ptr>(nullptr));
  return result;
}

TEST(GaussianMuFor, MatchesKnownScales) {
  EXPECT_NEAR(1 / Must(GaussianMuFor(1, 1e-5)), 3.7306316348, 1e-10);
  EXPECT_NEAR(1 / Must(GaussianMuFor(10, 1e-5)), 0.4998886197, 1e-10);
  EXPECT_NEAR(1 / Must(GaussianMuFor(1, 1e-30)), 11.0831029490, 1e-10);
}

TEST(GaussianMuFor, IsSafeAndTightEverywhere) {
  std::mt19937_64 random(1);
  std::uniform_real_distribution<double> unit;
  for (int trial = 0; trial < 600; ++trial) {
    const double epsilon = 1e-9 * std::pow(5e11, unit(random));
    const double delta = trial == 0 ? 5e-324 : std::exp(-740 * std::pow(1e-18, unit(random)));
    SCOPED_TRACE(testing::Message() << epsilon << " " << std::log(delta));
    const double mu = Must(GaussianMuFor(epsilon, delta));
    const double truth = PreciseLogDelta(mu, epsilon);
    EXPECT_LE(truth, std::log(delta));
    EXPECT_GT(PreciseLogDelta(mu * (1 + 1e-10), epsilon), std::log(delta));
    const Bounds bounds = GaussianLogDelta(mu, epsilon);
    EXPECT_NEAR(truth, (bounds.lower + bounds.upper) / 2, (bounds.upper - bounds.lower) / 4);
  }
}

TEST(GaussianMuFor, RefusesBadParameters) {
  EXPECT_TRUE(FailsWith(GaussianMuFor(1, 0), "delta"));
  EXPECT_TRUE(FailsWith(GaussianMuFor(1, 1), "delta"));
  EXPECT_TRUE(FailsWith(GaussianMuFor(std::nan(""), 0.1), "epsilon"));
}

}  // namespace
}  // namespace optnoise
