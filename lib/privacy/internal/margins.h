// Every allowance for rounding that the accountant's bounds rest on, with its derivation. Lowering
// one can make a guarantee false. Constants that only trade time for tightness are in effort.h.
//
// u is 2^-53, the relative error of one rounding. The one assumption is that exp, log, expm1, log1p
// and erfc are within 8u. An error d in a logarithm is a relative error d in the number, and the
// other way round. Each count below is rounded up generously, which covers products of two errors
// and the rounding of the margins themselves. margins_test.cc tries each against MPFR.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

namespace optnoise::internal::accounting::margin {

constexpr double Units(double count) { return count * 0x1p-53; }

// ---- One number

// A library call and up to eight roundings of products, or of sums of one sign.
inline constexpr double kOneCall = Units(16);
// A subnormal result is off by steps of 2^-1074 instead. This is twenty of them.
inline constexpr double kSubnormal = 1e-322;

inline double Above(double positive) { return positive * (1 + kOneCall) + kSubnormal; }
inline double Below(double positive) {
  return std::max(positive * (1 - kOneCall) - kSubnormal, 0.0);
}
inline double LogBelow(double chance) { return std::log(chance) * (1 + kOneCall); }
inline double LogAbove(double chance) { return std::log(chance) * (1 - kOneCall); }
// Rounding the difference moves its logarithm by u.
inline double LogDifferenceBelow(double a, double b) { return LogBelow(a - b) - Units(2); }
inline double LogDifferenceAbove(double a, double b) {
  return LogAbove(std::max(a - b, 0.0)) + Units(2);
}
// Of e^(a + b) and the like, where the result is not subnormal: the exponent is below 750 in size,
// and each of a few roundings of it is then a relative error of 750u.
inline constexpr double kExpOfSum = Units(8192);
// Of a sum of up to 10^6 positive terms, each within 10^-10: the additions cost 10^6 u = 1.2e-10.
inline constexpr double kLongSum = 1e-9;

// ---- The normal distribution

// Of MillsRatio, twice over. Below 5 it is that of erfc and exp, plus 3 x^2 u from their arguments.
// The continued fraction adds positive terms only, and its remainder is below 2^-60.
inline constexpr double kMillsRatio = Units(256);
// Of Phi^-1(p) - mu. The inverse is within 512u (1 + |z|): its equation's error, over a slope of at
// least 0.79. The rest covers the logarithm of p, the subtraction, and the tail taken afterwards.
inline double Probit(double z, double mu) { return Units(2048) * (1 + std::abs(z) + std::abs(mu)); }
// Of the difference of two probits below 40: two of the inverse's errors are 4.7e-12.
inline constexpr double kProbitDifference = 1e-11;
// Of the logarithm of the Gaussian delta, from the rounding of a = c - h by 2u (c + h). Each of the
// logarithms that are added has a slope below |a| + 2 in it.
inline double GaussianShift(double c, double h) {
  return Units(8) * (c + h + 1) * (std::abs(c - h) + 2);
}

// ---- One release

// What Event::Losses may be off by: each loss or logarithm is at most four calls and their sums.
inline double EventLoss(double top) { return Units(64) * top; }
inline double EventLogMass(double log_mass) { return Units(64) * (8 + std::abs(log_mass)); }
// Of log p - log q, where each is the logarithm of a rounded difference: u + 8u |log p|, twice,
// and one more rounding.
inline double SideLoss(double log_p, double log_q) { return kOneCall * (1 - log_p - log_q); }
// Of the loss of a ramp's cell: a few roundings at the size of the top. A cell wide enough to bulge
// adds two logarithms, whose errors are absolute.
inline double RampCellLoss(double top, double bulge) {
  return EventLoss(top + (bulge > 1e-6 ? 1 : 0));
}
// The loss of a Gaussian cell is the difference of two such logarithms.
inline double GaussianCellLoss(double log_p, double log_q) {
  return EventLogMass(log_p) + EventLogMass(log_q);
}
// Of a loss up to `extent` in size: the event's own error, and as much again for cutting it up.
inline double CellLoss(double extent, double top) { return 2 * EventLoss(std::max(extent, top)); }
// Sampling has a slope of at most its result plus the rate, so an error at the size of the losses
// before it becomes a relative one. Its own rounding grows with log(rate).
inline double SampledCellLoss(double extent, double size_before, double rate) {
  return 2 * EventLoss(extent) * (1 + (size_before - std::log(rate)) / 16);
}
// Sampling adds log(rate), and a Gaussian cell's place under Q is rounded at the size of mu.
inline double CellLogMass(double log_mass, double mu, double rate) {
  return 2 * EventLogMass(std::abs(log_mass) + mu - std::log(rate));
}
// Of the greatest loss after sampling. It is at most three calls. The one that takes loss +
// log(rate) is used only where the result is above 400 or log(rate) is below 1 in size.
inline double SampledTopAbove(double top) { return top * (1 + Units(512)) + 1e-300; }
// Of 1 - the product of (1 - mass)^count, through log1p, a product, a compensated sum and expm1,
// whose slope in relative terms is at most 1. That is 20u; one more for each term is to spare.
inline double InfiniteMass(size_t terms) { return Units(static_cast<double>(terms + 24)); }

// ---- Lattices

// Of a sum or difference of two numbers that are each at most one rounding from exact.
inline double Sum(double a, double b = 0) { return Units(2) * (std::abs(a) + std::abs(b)); }
// Of a logarithm that is the result of a call, or of up to eight roundings at its own size.
inline double Exponent(double size) { return Units(8) * std::abs(size); }
// Of each weight after doubling a step. A share is four calls on exponents up to 1 + tilt step in
// size, and three weights meet at a point.
inline double Coarsening(double tilt, double step) { return Units(32) * (1 + tilt * step); }
// Of a weight times e^log_factor, added to another: the call, two roundings, and the exponent's
// own. Past e^-746 the factor is 0, which kUnderflowedWeights covers.
inline double Rescaling(double log_factor) { return Units(12 + std::min(-log_factor, 746.0)); }
// Of the logarithm of one point's mass, log(weight) + log_scale + rise: calls and sums at the size
// of each, where the first is below 750.
inline double PointLogMass(double log_scale, double rise) {
  return Units(32) * (1000 + std::abs(log_scale) + rise);
}
// The same after a recurrence of positive terms over all the points. Each step multiplies by
// factors that are within 16u together, or within u times their exponent, and rounds five times.
inline double TailLogMass(size_t points, double log_scale, double tilt, double step) {
  const auto count = static_cast<double>(points);
  return Units(32) * (count + 200 + std::abs(log_scale) + tilt * (count - 1) * step);
}
// Of top - epsilon + drift, and of the point that is found for it.
inline double Depth(double epsilon) { return Units(32) * std::abs(epsilon); }
// Of a sum of this many products of weights.
inline double DirectConvolution(size_t points) {
  return Units(2 * static_cast<double>(points + 2));
}
// Of the sum of the errors of an FFT convolution with `size` results, in arithmetic whose rounding
// is `unit`. A transform of length n is off by at most g = 8 log2 n + 8 units in the 2-norm
// (Higham, Accuracy and Stability, Theorem 24.2: a radix-4 stage costs 8 units for its twiddle
// factor, 3 for the product and 2 for the sums). No frequency exceeds 1 in size, so the three
// transforms leave an error of 2-norm at most 2 g (|a| + |b|), and of 1-norm sqrt(size) times that.
inline double FourierConvolution(double unit, int log2_length, double norms, size_t size) {
  return 16 * unit * (log2_length + 1) * norms * std::sqrt(static_cast<double>(size));
}
// An error is convolved with weights that sum to 1 only within the rounding of their own sum.
inline constexpr double kErrorGrowth = 1.000001;

// ---- Underflow

// What is lost from one weight or mass that underflows, or that is left out as e^-700 of the
// greatest.
inline constexpr double kUnderflowedMass = 1e-300;
// The same over 10^10 weights.
inline constexpr double kUnderflowedWeights = 1e-290;
// Squares of tiny losses, over all outcomes, counts and orders.
inline constexpr double kUnderflowedMoments = 1e-280;

}  // namespace optnoise::internal::accounting::margin
