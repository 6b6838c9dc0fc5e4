// Finds the staircase's band for a tail probability: the greatest k with tail e^(epsilon k) <= top.
//
// A logarithm gives k. Where few bands are likely, the filter instead guesses k bit by bit on a
// ladder of the factors e^(epsilon 2^j), which is several times cheaper, and then proves the guess:
// k is right exactly if the scaled tail lies in (bottom, top), where bottom = top e^-epsilon.
//
// Highway includes this file once for each target.
#if defined(OPTNOISE_BAND_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef OPTNOISE_BAND_INL_H_
#undef OPTNOISE_BAND_INL_H_
#else
#define OPTNOISE_BAND_INL_H_
#endif

#include "optnoise/lib/noise/internal/staircase/ladder.h"
#include "optnoise/lib/sampling/internal/simd/formula-inl.h"

HWY_BEFORE_NAMESPACE();
namespace optnoise::internal::HWY_NAMESPACE {

template <class Number>
struct Band {
  Number index;
  Number scaled_tail;  // tail e^(epsilon index)
};

// Its floor is the index.
template <class Draw>
HWY_INLINE typename Draw::Number BandsWithin(Draw& draw, const typename Draw::Number& tail) {
  return (draw.Constant(Ladder::kLogTop) - Log(tail)) * draw.Constant(Ladder::kPerEpsilon);
}

template <class Draw>
HWY_INLINE Band<typename Draw::Number> BandByLogarithm(Draw& draw,
                                                       const typename Draw::Number& tail) {
  const auto index = Floor(BandsWithin(draw, tail));
  return {index, tail * Exp(index * draw.Constant(Ladder::kEpsilon))};
}

inline Band<Interval> FindBand(ExactDraw& draw, const Interval& tail) {
  return BandByLogarithm(draw, tail);
}

template <class Draw>
HWY_INLINE size_t Rungs(const Draw& draw) {
  return draw.Count(Ladder::kRungs);
}

class BandGuess {
 public:
  HWY_INLINE explicit BandGuess(Ball tail) : scaled_(tail.middle), index_(Splat(0)) {}

  HWY_INLINE void Climb(const BallDraw& draw, size_t rung, Vector bands) {
    const auto fits = hn::Lt(scaled_, draw.Constant(Ladder::Threshold(rung)).middle);
    const Vector rise = draw.Constant(Ladder::Rise(rung)).middle;
    // The same arithmetic either way. Choosing a result is free on AVX-512, and slow elsewhere.
    if constexpr (HWY_TARGET <= HWY_AVX3) {
      scaled_ = hn::IfThenElse(fits, hn::MulAdd(scaled_, rise, scaled_), scaled_);
      index_ = hn::IfThenElse(fits, hn::Add(index_, bands), index_);
    } else {
      scaled_ = hn::MulAdd(hn::IfThenElseZero(fits, rise), scaled_, scaled_);
      index_ = hn::Add(index_, hn::IfThenElseZero(fits, bands));
    }
  }

  // The tail keeps its relative radius, and each rung adds Ladder::kRungError.
  HWY_INLINE Band<Ball> Prove(const BallDraw& draw, Ball tail) const {
    const Vector relative =
        hn::MulAdd(draw.Constant(Ladder::kRungs).middle, Splat(Ladder::kRungError),
                   hn::Div(tail.radius, tail.middle));
    const Vector radius = hn::Mul(scaled_, relative);
    const auto inside = hn::And(
        hn::Lt(hn::MulAdd(radius, Splat(kStretch), scaled_), draw.Constant(Ladder::kTop).middle),
        hn::Gt(hn::NegMulAdd(radius, Splat(kStretch), scaled_),
               draw.Constant(Ladder::kBottom).middle));
    const Vector doubt = hn::IfThenZeroElse(inside, Splat(kInfinity));
    return {{index_, doubt}, {scaled_, hn::Add(radius, doubt)}};
  }

 private:
  Vector scaled_;
  Vector index_;
};

// Climbs from the highest rung down, with the chains side by side.
template <class... Guesses>
HWY_INLINE void ClimbLadder(const BallDraw& draw, Guesses&... guesses) {
  size_t rung = Rungs(draw);
  Vector bands = Splat(static_cast<double>(int64_t{1} << rung));
  while (rung-- > 0) {
    bands = hn::Mul(bands, Splat(0.5));
    (guesses.Climb(draw, rung, bands), ...);
  }
}

HWY_INLINE Band<Ball> FindBand(BallDraw& draw, Ball tail) {
  if (Rungs(draw) == 0) return BandByLogarithm(draw, tail);
  BandGuess guess(tail);
  ClimbLadder(draw, guess);
  return guess.Prove(draw, tail);
}

HWY_INLINE Band<Balls> FindBand(InterleavedDraw& draws, const Balls& tails) {
  const BallDraw& draw = draws.first();
  if (Rungs(draw) == 0) return BandByLogarithm(draws, tails);
  BandGuess guess_a(tails.a), guess_b(tails.b), guess_c(tails.c), guess_d(tails.d);
  ClimbLadder(draw, guess_a, guess_b, guess_c, guess_d);
  const Band<Ball> a = guess_a.Prove(draw, tails.a), b = guess_b.Prove(draw, tails.b),
                   c = guess_c.Prove(draw, tails.c), d = guess_d.Prove(draw, tails.d);
  return {{a.index, b.index, c.index, d.index},
          {a.scaled_tail, b.scaled_tail, c.scaled_tail, d.scaled_tail}};
}

}  // namespace optnoise::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
