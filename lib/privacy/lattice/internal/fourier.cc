#include "optnoise/lib/privacy/lattice/internal/fourier.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>
#include <kissfft/kissfft.hh>
#include <map>
#include <utility>
#include <vector>

#include "optnoise/lib/privacy/internal/margins.h"

namespace optnoise::internal::accounting {

// The forward transform, for lengths that are powers of two.
template <class Real>
class Fourier<Real>::Transform {
 public:
  using Complex = std::complex<Real>;
  static constexpr double kUnit = std::numeric_limits<Real>::epsilon() / 2;

  std::vector<Complex> Of(const std::vector<Complex>& values) {
    std::vector<Complex> result(values.size());
    PlanFor(values.size()).transform(values.data(), result.data());
    return result;
  }

 private:
  // Short plans cost more to make than to use, so all questions share them.
  const kissfft<Real>& PlanFor(size_t length) {
    constexpr size_t kLongestShared = 1024;
    static const auto* const shared = [] {
      auto* const plans = new std::map<size_t, kissfft<Real>>;
      for (size_t n = 2; n <= kLongestShared; n *= 2) plans->try_emplace(n, n, false);
      return plans;
    }();
    if (length <= kLongestShared) return shared->at(length);
    return plans_.try_emplace(length, length, false).first->second;
  }

  std::map<size_t, kissfft<Real>> plans_;
};

// kissfft takes only built-in numbers. This is the same transform in radix 2.
template <>
class Fourier<DoubleDouble>::Transform {
 public:
  struct Complex {
    DoubleDouble x;
    DoubleDouble y;

    DoubleDouble real() const { return x; }
    DoubleDouble imag() const { return y; }
    friend Complex operator+(const Complex& a, const Complex& b) { return {a.x + b.x, a.y + b.y}; }
    friend Complex operator-(const Complex& a, const Complex& b) { return {a.x - b.x, a.y - b.y}; }
    friend Complex operator*(const Complex& a, const Complex& b) {
      return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};
    }
  };
  // The arithmetic, and roots of unity that are products of 64 factors at most, are 2^20 times
  // better. Claiming no more than x86 does gives both the same answers.
  static constexpr double kUnit = 0x1p-64;

  std::vector<Complex> Of(std::vector<Complex> values) {
    const size_t length = values.size();
    while (2 * roots_.size() < length) DoubleRoots();
    std::vector<Complex> next(length);
    // Stockham's order, which needs no reversal of bits.
    for (size_t stride = 1; stride < length; stride *= 2) {
      const size_t spacing = 2 * roots_.size() / length;
      for (size_t block = 0; block < length / 2; block += stride) {
        const Complex root = roots_[block * spacing];
        for (size_t j = block; j < block + stride; ++j) {
          next[block + j] = values[j] + values[j + length / 2];
          next[block + j + stride] = (values[j] - values[j + length / 2]) * root;
        }
      }
      std::swap(values, next);
    }
    return values;
  }

 private:
  // e^(-i angle) by its series, for an angle up to pi / 2.
  static Complex Root(DoubleDouble angle) {
    constexpr int kTerms = 36;
    Complex sum = {{1}, {0}};
    for (int n = kTerms; n > 0; --n) {
      const double inverse = 1.0 / n;
      const DoubleDouble factor = angle * DoubleDouble{inverse, std::fma(-inverse, n, 1) / n};
      sum = {DoubleDouble{1} + sum.y * factor, -(sum.x * factor)};
    }
    return sum;
  }

  void DoubleRoots() {
    constexpr DoubleDouble kPi = {0x1.921fb54442d18p+1, 0x1.1a62633145c07p-53};
    const Complex half_step = Root(kPi * DoubleDouble{0.5 / static_cast<double>(roots_.size())});
    std::vector<Complex> finer;
    finer.reserve(2 * roots_.size());
    for (const Complex& root : roots_) finer.insert(finer.end(), {root, root * half_step});
    roots_ = std::move(finer);
  }

  std::vector<Complex> roots_ = {{{1}, {0}}};  // e^(-i pi j / size).
};

template <class Real>
Fourier<Real>::Fourier() : transform_(std::make_unique<Transform>()) {}

template <class Real>
Fourier<Real>::~Fourier() = default;

// P and Q travel as the real and imaginary parts of one transform.
template <class Real>
double Fourier<Real>::Convolve(const Lattice& a, const Lattice& b, Lattice& sum) {
  using Complex = typename Transform::Complex;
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
      packed[j] = {Real{p}, Real{q}};
      squares += p * p + q * q;
    }
    norms += std::sqrt(squares) * (square ? 2 : 1);
    return transform_->Of(packed);
  };
  const std::vector<Complex> of_a = spectrum(a);
  const std::vector<Complex> distinct = square ? std::vector<Complex>() : spectrum(b);
  const std::vector<Complex>& of_b = square ? of_a : distinct;
  std::vector<Complex> product(length);
  for (size_t f = 0; f < length; ++f) {
    const size_t mirror = (length - f) & (length - 1);
    const Complex a_mirror = {of_a[mirror].real(), -of_a[mirror].imag()};
    const Complex b_mirror = {of_b[mirror].real(), -of_b[mirror].imag()};
    const Complex p = (of_a[f] + a_mirror) * (of_b[f] + b_mirror);  // 4 P.
    const Complex q = (of_a[f] - a_mirror) * (of_b[f] - b_mirror);  // -4 Q.
    // Stored backward, so that the forward transform inverts it.
    product[mirror] = {p.real() + q.imag(), p.imag() - q.real()};
  }
  const std::vector<Complex> packed = transform_->Of(product);
  const double scale = 0.25 / static_cast<double>(length);
  sum.p.weights.resize(size);
  sum.q.weights.resize(size);
  for (size_t j = 0; j < size; ++j) {
    sum.p.weights[j] = std::max(static_cast<double>(packed[j].real()) * scale, 0.0);
    sum.q.weights[j] = std::max(static_cast<double>(packed[j].imag()) * scale, 0.0);
  }
  return margin::FourierConvolution(Transform::kUnit, std::countr_zero(length), norms, size);
}

template class Fourier<double>;
template class Fourier<long double>;
template class Fourier<DoubleDouble>;

}  // namespace optnoise::internal::accounting
