// Runs a formula on several vectors of draws at once. A logarithm feeding an exponential is one
// long chain of dependent instructions; several chains side by side keep the processor busy.
//
// Highway includes this file once for each target.
#if defined(OPTNOISE_INTERLEAVED_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef OPTNOISE_INTERLEAVED_INL_H_
#undef OPTNOISE_INTERLEAVED_INL_H_
#else
#define OPTNOISE_INTERLEAVED_INL_H_
#endif

#include "optnoise/lib/sampling/internal/simd/ball_draw-inl.h"

HWY_BEFORE_NAMESPACE();
namespace optnoise::internal::HWY_NAMESPACE {

inline constexpr size_t kChains = 4;

struct Balls {
  HWY_INLINE Balls(Ball first, Ball second, Ball third, Ball fourth)
      : a(first), b(second), c(third), d(fourth) {}
  HWY_INLINE explicit Balls(Ball same) : Balls(same, same, same, same) {}
  HWY_INLINE Balls(double exact) : Balls(Ball(exact)) {}  // NOLINT: loses nothing.

  Ball a, b, c, d;
};

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a function's name.
#define OPTNOISE_EACH_UNARY(Name) \
  HWY_INLINE Balls Name(const Balls& x) { return {Name(x.a), Name(x.b), Name(x.c), Name(x.d)}; }
#define OPTNOISE_EACH_BINARY(Name)                                           \
  HWY_INLINE Balls Name(const Balls& x, const Balls& y) {                    \
    return {Name(x.a, y.a), Name(x.b, y.b), Name(x.c, y.c), Name(x.d, y.d)}; \
  }
// NOLINTEND(bugprone-macro-parentheses)
OPTNOISE_EACH_UNARY(operator-)
OPTNOISE_EACH_UNARY(Log)
OPTNOISE_EACH_UNARY(Exp)
OPTNOISE_EACH_UNARY(Sqrt)
OPTNOISE_EACH_UNARY(Sin)
OPTNOISE_EACH_UNARY(Cos)
OPTNOISE_EACH_UNARY(Floor)
OPTNOISE_EACH_BINARY(operator+)
OPTNOISE_EACH_BINARY(operator-)
OPTNOISE_EACH_BINARY(operator*)
OPTNOISE_EACH_BINARY(operator/)
OPTNOISE_EACH_BINARY(Min)
#undef OPTNOISE_EACH_UNARY
#undef OPTNOISE_EACH_BINARY

HWY_INLINE Balls IfBelow(const Balls& x, const Balls& y, const Balls& yes, const Balls& no) {
  return {IfBelow(x.a, y.a, yes.a, no.a), IfBelow(x.b, y.b, yes.b, no.b),
          IfBelow(x.c, y.c, yes.c, no.c), IfBelow(x.d, y.d, yes.d, no.d)};
}

class InterleavedDraw {
 public:
  using Number = Balls;

  // Takes the batch's first draws.
  HWY_INLINE explicit InterleavedDraw(const FilterBatch& batch)
      : a_(batch), b_(batch, kLanes), c_(batch, 2 * kLanes), d_(batch, 3 * kLanes) {}

  HWY_INLINE const BallDraw& first() const { return a_; }
  HWY_INLINE size_t outputs() const { return a_.outputs(); }
  HWY_INLINE size_t Count(size_t i) const { return a_.Count(i); }
  HWY_INLINE Balls Constant(size_t i) const { return Balls(a_.Constant(i)); }
  HWY_INLINE Balls Uniform(size_t i) const {
    return {a_.Uniform(i), b_.Uniform(i), c_.Uniform(i), d_.Uniform(i)};
  }
  HWY_INLINE Balls Signed(size_t i, const Balls& x) const {
    return {a_.Signed(i, x.a), b_.Signed(i, x.b), c_.Signed(i, x.c), d_.Signed(i, x.d)};
  }
  HWY_INLINE void SetOutput(size_t i, const Balls& x) {
    a_.SetOutput(i, x.a);
    b_.SetOutput(i, x.b);
    c_.SetOutput(i, x.c);
    d_.SetOutput(i, x.d);
  }
  HWY_INLINE Balls Output(size_t i) const {
    return {a_.Output(i), b_.Output(i), c_.Output(i), d_.Output(i)};
  }

 private:
  BallDraw a_, b_, c_, d_;
};

}  // namespace optnoise::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
