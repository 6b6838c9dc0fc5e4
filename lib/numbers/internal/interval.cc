#include "optnoise/lib/numbers/internal/interval.h"

#include <algorithm>
#include <iterator>
#include <vector>

#include "optnoise/lib/support/internal/per_thread.h"

namespace optnoise::internal {
namespace {

// Carries whole numbers between Boost and GMP.
class GmpInteger {
 public:
  GmpInteger() { mpz_init(value_); }
  explicit GmpInteger(const BigInt& value) : GmpInteger() {
    std::vector<uint64_t> words;
    export_bits(value, std::back_inserter(words), 64);
    mpz_import(value_, words.size(), 1, sizeof(uint64_t), 0, 0, words.data());
    if (value < 0) mpz_neg(value_, value_);
  }
  GmpInteger(const GmpInteger&) = delete;
  GmpInteger& operator=(const GmpInteger&) = delete;
  ~GmpInteger() { mpz_clear(value_); }

  mpz_ptr get() { return value_; }
  BigInt ToBigInt() const {
    std::vector<uint64_t> words(mpz_sizeinbase(value_, 2) / 64 + 1);
    mpz_export(words.data(), nullptr, -1, sizeof(uint64_t), 0, 0, value_);
    BigInt size;
    for (auto word = words.rbegin(); word != words.rend(); ++word) size = (size << 64) | *word;
    return mpz_sgn(value_) < 0 ? -size : size;
  }

 private:
  mpz_t value_;
};

// MPFR keeps constants for each thread, and leaks them unless told that the thread has ended.
struct MpfrCacheOwner {
  ~MpfrCacheOwner() { mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE); }
};

}  // namespace

Interval::Interval(Unset, Precision precision) {
  PerThread<MpfrCacheOwner>();
  mpfi_init2(value_, std::max(precision, kLeastPrecision));
}

Interval::Interval(double value, Precision precision) : Interval(Unset{}, precision) {
  mpfi_set_d(value_, value);
}

Interval::Interval(const Rational& value, Precision precision) : Interval(Unset{}, precision) {
  mpfi_set_z(value_, GmpInteger(numerator(value)).get());
  mpfi_div_z(value_, value_, GmpInteger(denominator(value)).get());
}

Interval Interval::Prefix(const BigInt& digits, int bits, Precision precision) {
  Interval result(Unset{}, precision);
  mpfi_interv_z(result.value_, GmpInteger(digits).get(), GmpInteger(digits + 1).get());
  mpfi_div_2si(result.value_, result.value_, bits);
  return result;
}

Interval Interval::Pi(Precision precision) {
  Interval result(Unset{}, precision);
  mpfi_const_pi(result.value_);
  return result;
}

Interval::Interval(const Interval& other) : Interval(Unset{}, other.precision()) {
  mpfi_set(value_, other.value_);
}

Interval::Interval(Interval&& other) noexcept : Interval(Unset{}, kLeastPrecision) {
  mpfi_swap(value_, other.value_);
}

Interval& Interval::operator=(Interval other) noexcept {
  mpfi_swap(value_, other.value_);
  return *this;
}

Interval::~Interval() { mpfi_clear(value_); }

std::optional<BigInt> Interval::CertainFloor() const {
  const Interval floor = Floor(*this);
  if (mpfi_bounded_p(floor.value_) == 0 ||
      mpfr_equal_p(&floor.value_->left, &floor.value_->right) == 0) {
    return std::nullopt;
  }
  GmpInteger whole;
  mpfr_get_z(whole.get(), &floor.value_->left, MPFR_RNDD);
  return whole.ToBigInt();
}

bool Interval::CertainlyBelow(const Interval& other) const {
  return mpfi_nan_p(value_) == 0 && mpfi_nan_p(other.value_) == 0 &&
         mpfr_less_p(&value_->right, &other.value_->left) != 0;
}

Interval Floor(const Interval& a) {
  Interval result = a;
  if (mpfi_nan_p(a.value_) != 0) return result;
  // A floor needs no more digits than its argument, so both ends are exact.
  Interval ends = a;
  mpfr_floor(&ends.value_->left, &a.value_->left);
  mpfr_floor(&ends.value_->right, &a.value_->right);
  mpfi_interv_fr(result.value_, &ends.value_->left, &ends.value_->right);
  return result;
}

Interval Min(const Interval& a, const Interval& b) {
  const auto least = [](mpfi_ptr result, mpfi_srcptr x, mpfi_srcptr y) {
    const bool x_ends_first = mpfr_less_p(&x->right, &y->right) != 0;
    return mpfi_interv_fr(result, mpfr_less_p(&x->left, &y->left) != 0 ? &x->left : &y->left,
                          x_ends_first ? &x->right : &y->right);
  };
  return Interval::Apply(least, a, b);
}

Interval Ldexp(Interval a, int exponent) {
  mpfi_mul_2si(a.value_, a.value_, exponent);
  return a;
}

Interval IfBelow(const Interval& a, const Interval& b, const Interval& yes, const Interval& no) {
  if (a.CertainlyBelow(b)) return yes;
  if (b.CertainlyBelow(a)) return no;
  return Interval::Unknown();
}

Interval Interval::Apply(int (*operation)(mpfi_ptr, mpfi_srcptr), const Interval& a) {
  Interval result(Unset{}, a.precision());
  if (mpfi_nan_p(a.value_) == 0) operation(result.value_, a.value_);
  return result;
}

Interval Interval::Apply(int (*operation)(mpfi_ptr, mpfi_srcptr, mpfi_srcptr), const Interval& a,
                         const Interval& b) {
  Interval result(Unset{}, std::max(a.precision(), b.precision()));
  if (mpfi_nan_p(a.value_) == 0 && mpfi_nan_p(b.value_) == 0) {
    operation(result.value_, a.value_, b.value_);
  }
  return result;
}

}  // namespace optnoise::internal
