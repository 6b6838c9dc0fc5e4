// Boost.Math's policy for noise figures: no exceptions, and no detour through long double.
#pragma once

#include <boost/math/policies/policy.hpp>

namespace optnoise::internal {

using QuietMath = boost::math::policies::policy<
    boost::math::policies::domain_error<boost::math::policies::ignore_error>,
    boost::math::policies::pole_error<boost::math::policies::ignore_error>,
    boost::math::policies::overflow_error<boost::math::policies::ignore_error>,
    boost::math::policies::evaluation_error<boost::math::policies::ignore_error>,
    boost::math::policies::rounding_error<boost::math::policies::ignore_error>,
    boost::math::policies::promote_double<false>>;

// Compiled once here, because the files of noise families are compiled for each SIMD target.
double InverseErfc(double tail);
double BetaTail(double a, double b, double x);
double LogGamma(double x);

}  // namespace optnoise::internal
