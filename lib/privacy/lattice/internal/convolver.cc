#include "optnoise/lib/privacy/lattice/internal/convolver.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <optional>
#include <utility>

namespace optnoise::internal::accounting {
namespace {

constexpr size_t kCorePoints = 128;

// A lattice's weights as those of its heaviest run of points, plus `scale` times those of `rest`.
struct CoreAndRest {
  size_t first = 0;
  size_t end = 0;
  Lattice rest;
  double scale = 1;  // A power of two, with which the rest's weights sum to at most 1.

  explicit CoreAndRest(const Lattice& lattice) : rest(lattice) {
    const std::vector<double>& p = lattice.p.weights;
    double run = 0;
    double heaviest = -1;
    for (size_t j = 0; j < p.size(); ++j) {
      run += p[j] - (j >= kCorePoints ? p[j - kCorePoints] : 0);
      if (run < heaviest) continue;
      heaviest = run;
      end = j + 1;
    }
    first = end - std::min(end, kCorePoints);
    double most = 1e-100;
    for (std::vector<double>* weights : {&rest.p.weights, &rest.q.weights}) {
      std::fill_n(weights->data() + first, end - first, 0.0);
      most = std::max(most, std::accumulate(weights->begin(), weights->end(), 0.0));
    }
    scale = std::ldexp(1.0, std::ilogb(most) + 1);
    for (std::vector<double>* weights : {&rest.p.weights, &rest.q.weights}) {
      for (double& weight : *weights) weight /= scale;
    }
  }

  // Adds the core of `own`, convolved with `other` times `factor`, to `sum`.
  void AddCoreTimes(const std::vector<double>& own, const std::vector<double>& other, double factor,
                    std::vector<double>& sum) const {
    for (size_t i = first; i < end; ++i) {
      const double weight = own[i] * factor;
      for (size_t j = 0; j < other.size(); ++j) sum[i + j] += weight * other[j];
    }
  }
};

}  // namespace

template <class Real>
std::vector<std::complex<Real>> Fourier<Real>::Transform(
    const std::vector<std::complex<Real>>& values) {
  std::vector<std::complex<Real>> result(values.size());
  plans_.try_emplace(values.size(), values.size(), false)
      .first->second.transform(values.data(), result.data());
  return result;
}

// P and Q travel as the real and imaginary parts of one transform.
//
// A transform of length n is off by at most g = 8 log2 n + 8 units of rounding, in the 2-norm
// (Higham, Accuracy and Stability, Theorem 24.2: a radix-4 stage costs 8 units for its twiddle
// factor, 3 for the product and 2 for the sums). No frequency exceeds 1 in size, so the three
// transforms leave an error of 2-norm at most 2 g (|a| + |b|), and of 1-norm sqrt(size) times that.
template <class Real>
double Fourier<Real>::Convolve(const Lattice& a, const Lattice& b, Lattice& sum) {
  using Complex = std::complex<Real>;
  const size_t size = a.size() + b.size() - 1;
  const size_t length = std::max<size_t>(std::bit_ceil(size), 2);
  const bool square = &a == &b;
  double norms = 0;
  const auto spectrum = [&](const Lattice& lattice) {
    std::vector<Complex> packed(length);
    double squares = 0;
    for (size_t j = 0; j < lattice.size(); ++j) {
      const double p = lattice.p.weights[j];
      const double q = lattice.q.weights[j];
      packed[j] = {p, q};
      squares += p * p + q * q;
    }
    norms += std::sqrt(squares) * (square ? 2 : 1);
    return Transform(packed);
  };
  const std::vector<Complex> of_a = spectrum(a);
  const std::vector<Complex> distinct = square ? std::vector<Complex>() : spectrum(b);
  const std::vector<Complex>& of_b = square ? of_a : distinct;
  std::vector<Complex> product(length);
  for (size_t f = 0; f < length; ++f) {
    const size_t mirror = (length - f) & (length - 1);
    const Complex a_mirror = std::conj(of_a[mirror]);
    const Complex b_mirror = std::conj(of_b[mirror]);
    const Complex p = (of_a[f] + a_mirror) * (of_b[f] + b_mirror);  // 4 P.
    const Complex q = (of_a[f] - a_mirror) * (of_b[f] - b_mirror);  // -4 Q.
    // Stored backward, so that the forward transform inverts it.
    product[mirror] = {p.real() + q.imag(), p.imag() - q.real()};
  }
  const std::vector<Complex> packed = Transform(product);
  const double scale = 0.25 / static_cast<double>(length);
  sum.p.weights.resize(size);
  sum.q.weights.resize(size);
  for (size_t j = 0; j < size; ++j) {
    sum.p.weights[j] = std::max(static_cast<double>(packed[j].real()) * scale, 0.0);
    sum.q.weights[j] = std::max(static_cast<double>(packed[j].imag()) * scale, 0.0);
  }
  return 8 * static_cast<double>(std::numeric_limits<Real>::epsilon()) *
         static_cast<double>(std::bit_width(length)) * norms * std::sqrt(static_cast<double>(size));
}

// A rare sample leaves nearly all the weight on a few points, and the round-off that they spread
// over the tail is multiplied by the count. Summed directly, they add only a relative error.
double Convolver::ConvolveExtended(const Lattice& a, const Lattice& b, Lattice& sum) {
  const CoreAndRest of_a(a);
  const CoreAndRest of_b(b);
  const double scale = of_a.scale * of_b.scale;
  if (scale > 1.0 / 16) return long_fourier_.Convolve(a, b, sum);
  const double round_off = long_fourier_.Convolve(of_a.rest, &a == &b ? of_a.rest : of_b.rest, sum);
  for (const auto side : {&Lattice::p, &Lattice::q}) {
    std::vector<double>& weights = (sum.*side).weights;
    for (double& weight : weights) weight *= scale;
    of_a.AddCoreTimes((a.*side).weights, (b.*side).weights, 1, weights);
    of_b.AddCoreTimes((b.*side).weights, (of_a.rest.*side).weights, of_a.scale, weights);
    (sum.*side).log_scale_error = 0x1p-52 * (kCorePoints + 2);
  }
  return round_off * scale + 0x1p-58;  // Enough for underflow, and for trimming to go on.
}

Lattice Convolver::Convolve(const Lattice& a, const Lattice& b) {
  Lattice sum;
  const double round_off = extended_ ? ConvolveExtended(a, b, sum) : fourier_.Convolve(a, b, sum);
  sum.top = a.top + b.top;
  sum.step = a.step;
  sum.drift = a.drift + b.drift + 0x1p-52 * std::abs(sum.top);
  sum.escaped = a.escaped + b.escaped;

  for (const auto side : {&Lattice::p, &Lattice::q}) {
    TiltedMasses& result = sum.*side;
    const TiltedMasses& first = a.*side;
    const TiltedMasses& second = b.*side;

    result.tilt = first.tilt;
    result.log_scale = first.log_scale + second.log_scale;
    result.log_scale_error +=
        first.log_scale_error + second.log_scale_error + 0x1p-52 * (1 + std::abs(result.log_scale));
    result.error = (first.error + second.error + first.error * second.error + round_off) * 1.000001;
  }
  Trim(sum, round_off / 8);
  return sum;
}

Lattice Convolver::Fitted(Lattice lattice) const {
  CutTop(lattice, lattice.escaped * cut_share_);
  while (lattice.size() > most_points_) Coarsen(lattice);
  return lattice;
}

Discretised Convolver::Fitted(Lattice bulk, Lattice rest) const {
  while (bulk.size() > most_points_) CoarsenTo(2 * bulk.step, rest.top, bulk);
  if (bulk.step < rest.step) return {std::move(bulk), std::move(rest)};
  return {std::nullopt, Unite(std::move(bulk), std::move(rest), most_points_)};
}

Lattice Convolver::Whole(Discretised parts) const {
  if (!parts.bulk) return std::move(parts.rest);
  return Unite(std::move(*parts.bulk), std::move(parts.rest), most_points_);
}

Lattice Convolver::ComposeLattices(Lattice a, Lattice b) {
  if (a.size() == 1) a.step = b.step;
  if (b.size() == 1) b.step = a.step;
  while (a.step != b.step) Coarsen(a.step < b.step ? a : b);
  return Fitted(Convolve(a, b));
}

// (A + R)(B + S) = AB + (A + R) S + RB, so a bulk is coarsened only in the rare company of a rest.
// The order of coarsening keeps the points of both products among those of AB.
Discretised Convolver::Compose(Discretised a, Discretised b) {
  if (!a.bulk || !b.bulk) {
    return {std::nullopt, ComposeLattices(Whole(std::move(a)), Whole(std::move(b)))};
  }
  Lattice whole_a = Unite(*a.bulk, a.rest, most_points_);
  const double coarse = std::max(whole_a.step, b.rest.step);
  CoarsenTo(coarse, whole_a.top, whole_a);
  CoarsenTo(coarse, whole_a.top, a.rest);
  CoarsenTo(coarse, b.rest.top, b.rest);

  const double fine = std::max(a.bulk->step, b.bulk->step);
  CoarsenTo(fine, a.rest.top, *a.bulk);
  CoarsenTo(fine, b.rest.top, *b.bulk);
  Lattice bulk = Convolve(*a.bulk, *b.bulk);

  CoarsenTo(coarse, b.rest.top, *b.bulk);
  a.rest.escaped = 0;  // The whole has counted it.
  Lattice rest = Unite(Convolve(whole_a, b.rest), Convolve(a.rest, *b.bulk), 4 * most_points_);
  return Fitted(std::move(bulk), Fitted(std::move(rest)));
}

// (B + R)^2 = B^2 + (2B + R) R, which takes about half the transforms.
Discretised Convolver::Square(Discretised parts) {
  const Lattice& rest = parts.rest;
  if (!parts.bulk) return {std::nullopt, Fitted(Convolve(rest, rest))};
  Lattice bulk = Convolve(*parts.bulk, *parts.bulk);
  parts.bulk->p.Scale(std::numbers::ln2);
  parts.bulk->q.Scale(std::numbers::ln2);
  return Fitted(std::move(bulk), ComposeLattices(Whole(parts), rest));
}

Discretised Convolver::Repeat(Discretised power, int64_t count) {
  for (; count % 2 == 0; count /= 2) power = Square(std::move(power));
  Discretised result = power;
  while ((count /= 2) > 0) {
    power = Square(std::move(power));
    if (count % 2 == 1) result = Compose(std::move(result), power);
  }
  return result;
}

}  // namespace optnoise::internal::accounting
