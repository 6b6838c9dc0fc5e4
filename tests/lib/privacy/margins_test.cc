// Each step of the accountant alone, against the same step in 60 digits: its error must be within
// the margin that is allowed for it.
#include "optnoise/lib/privacy/internal/margins.h"

#include <boost/multiprecision/mpfr.hpp>
#include <cmath>
#include <numeric>
#include <random>
#include <vector>

#include "optnoise/lib/privacy/events/internal/event.h"
#include "optnoise/lib/privacy/gaussian.h"
#include "optnoise/lib/privacy/internal/composition.h"
#include "optnoise/lib/privacy/internal/cumulant.h"
#include "optnoise/lib/privacy/internal/numerics.h"
#include "optnoise/lib/privacy/lattice/internal/fourier.h"
#include "optnoise/lib/privacy/lattice/internal/profile.h"
#include "optnoise/tests/support/status.h"

namespace optnoise::internal::accounting {
namespace {

using Precise = boost::multiprecision::number<boost::multiprecision::mpfr_float_backend<60>,
                                              boost::multiprecision::et_off>;

double Off(double computed, const Precise& truth) {
  return static_cast<double>(abs(computed - truth));
}
double RelativelyOff(double computed, const Precise& truth) {
  return static_cast<double>(abs(computed / truth - 1));
}
Precise NormalTail(const Precise& z) { return erfc(z / sqrt(Precise(2))) / 2; }

class Margins : public testing::Test {
 protected:
  double Between(double low, double high) {
    return std::uniform_real_distribution<double>(low, high)(random_);
  }
  double OfAnySize(double low, double high) {
    return std::exp(Between(std::log(low), std::log(high)));
  }

  // With no error so far.
  Lattice RandomLattice(size_t size, double tilt) {
    Lattice lattice;
    lattice.top = Between(1, 5);
    lattice.step = OfAnySize(1e-3, 0.1);
    for (TiltedMasses* side : {&lattice.p, &lattice.q}) {
      for (size_t j = 0; j < size; ++j) side->weights.push_back(OfAnySize(1e-12, 1));
      side->Normalise();
      side->tilt = side == &lattice.p ? tilt : tilt + 1;
      side->log_scale = -Between(1, 50) - side->tilt * lattice.step * static_cast<double>(size);
      side->log_scale_error = 0;
    }
    return lattice;
  }

  static Precise Mass(const TiltedMasses& side, size_t j, double step) {
    return side.weights[j] * exp(side.log_scale + Precise(side.tilt) * j * step);
  }

  template <class Real>
  void ExpectConvolvesWithinItsBound() {
    Fourier<Real> fourier;
    for (const size_t size : {1, 3, 130, 17}) {
      const Lattice a = RandomLattice(size, 1);
      const Lattice b = RandomLattice(size / 2 + 1, 1);
      Lattice sum;
      const double allowed = fourier.Convolve(a, b, sum);
      for (const auto side : {&Lattice::p, &Lattice::q}) {
        std::vector<Precise> truth(sum.size());
        for (size_t i = 0; i < a.size(); ++i) {
          for (size_t j = 0; j < b.size(); ++j)
            truth[i + j] += Precise((a.*side).weights[i]) * (b.*side).weights[j];
        }
        double error = 0;
        for (size_t j = 0; j < truth.size(); ++j) {
          const double weight = (sum.*side).weights[j];
          error += std::max(Off(weight, truth[j]) - margin::Units(weight), 0.0);
        }
        EXPECT_LE(error, allowed) << size;
      }
    }
  }

 private:
  std::mt19937_64 random_{5};
};

TEST_F(Margins, TheCLibraryIsAsGoodAsAssumed) {
  for (int trial = 0; trial < 1000; ++trial) {
    const double x = OfAnySize(1e-8, 700) * (trial % 2 == 0 ? 1 : -1);
    const double chance = OfAnySize(trial % 2 == 0 ? 1e-300 : 0.1, 1);
    const double z = Between(-6, 6);
    EXPECT_LE(RelativelyOff(std::exp(x), exp(Precise(x))), margin::Units(8));
    EXPECT_LE(RelativelyOff(std::expm1(x), exp(Precise(x)) - 1), margin::Units(8));
    EXPECT_LE(RelativelyOff(std::log(chance), log(Precise(chance))), margin::Units(8));
    EXPECT_LE(RelativelyOff(std::log1p(std::abs(x)), log(1 + abs(Precise(x)))), margin::Units(8));
    EXPECT_LE(RelativelyOff(std::erfc(z), erfc(Precise(z))), margin::Units(8));
  }
}

TEST_F(Margins, OneNumberIsEnclosed) {
  for (int trial = 0; trial < 1000; ++trial) {
    const double x = trial % 2 == 0 ? -OfAnySize(1e-8, 700) : -Between(700, 760);
    EXPECT_TRUE(margin::Below(std::exp(x)) <= exp(Precise(x)) &&
                exp(Precise(x)) <= margin::Above(std::exp(x)))
        << x;
    const double a = OfAnySize(trial % 2 == 0 ? 1e-30 : 0.9, 1);
    const double b = a * OfAnySize(1e-20, 1);
    const Precise truth = log(Precise(a) - b);
    EXPECT_TRUE(margin::LogDifferenceBelow(a, b) <= truth &&
                truth <= margin::LogDifferenceAbove(a, b))
        << a << " " << b;
    EXPECT_TRUE(AddUp(a, b) >= Precise(a) + b);
  }
}

TEST_F(Margins, NormalTails) {
  const Precise root_two_pi = sqrt(2 * acos(Precise(-1)));
  for (int trial = 0; trial < 200; ++trial) {
    const double x = Between(-1, trial % 4 == 0 ? 38 : 6);
    const Precise ratio = NormalTail(x) * root_two_pi * exp(Precise(x) * x / 2);
    EXPECT_LE(RelativelyOff(MillsRatio(x), ratio), margin::kMillsRatio / 2) << x;

    const double half = OfAnySize(1e-9, 5);
    const double log_mass = LogNormalMass(x, half);
    const Precise mass = NormalTail(Precise(x) - half) - NormalTail(Precise(x) + half);
    EXPECT_LE(Off(log_mass, log(mass)), margin::EventLogMass(log_mass)) << x << " " << half;

    const auto rate = static_cast<double>(NormalTail(x));
    const double z = NormalTailInverse(std::log(rate));
    const double allowed = margin::Probit(z, 0) / 4;
    EXPECT_TRUE(NormalTail(z + allowed) <= rate && rate <= NormalTail(z - allowed)) << x;

    const double epsilon = OfAnySize(1e-5, 100);
    const double mu = GdpMuOfPureDp(epsilon) * (1 + margin::kLongSum / 2);
    EXPECT_TRUE(NormalTail(mu / 2) <= 1 / (1 + exp(Precise(epsilon)))) << epsilon;
  }
}

// P and Q are distributions, however they are cut up and sampled.
TEST_F(Margins, TheCellsOfEveryKindHoldAllTheMass) {
  for (int trial = 0; trial < 12; ++trial) {
    const double x = OfAnySize(1e-6, 30);
    const double share = Between(0, 0.5);
    for (const Guarantee& event :
         {Guarantee::Gaussian(x), Guarantee::TruncatedLaplace(x, share),
          Guarantee::Geometric(x, 50), Guarantee::TruncatedStaircase(x, 2 * share, 1e-3),
          Guarantee::Dp(x, share), Guarantee::BoundedRange(x),
          Guarantee::Shaped(0.3F, {x * share, x}), Guarantee::Curve({0, 1e-9, share / 2, 0.6}),
          Guarantee::SubsetResponse(x, 9, 4), Guarantee::UnaryResponse(x)}) {
      SCOPED_TRACE(event.ToString());
      const Term term = {event.event()->Losses(), trial % 2 == 0 ? 1 : OfAnySize(1e-9, 1)};
      Precise p = term.InfiniteMass(Direction::kRemove);
      Precise q = term.InfiniteMass(Direction::kAdd);
      double allowed_p = 0;
      double allowed_q = 0;
      for (const Cell& cell :
           term.EvenCells(term.LossRange(1e-9, Direction::kRemove), 16, Direction::kRemove)) {
        p += exp(Precise(cell.log_p));
        q += exp(Precise(cell.log_q));
        allowed_p += std::exp(cell.log_p) * term.LogMassError(cell.log_p);
        allowed_q += std::exp(cell.log_q) * term.LogMassError(cell.log_q);
      }
      EXPECT_LE(Off(1, p), allowed_p);
      EXPECT_LE(Off(1, q), allowed_q);
    }
  }
}

// Each cell against its closed form. The tails are of the loss, under P and under Q.
TEST_F(Margins, ACellsLossIsRoundedUp) {
  for (int trial = 0; trial < 40; ++trial) {
    const bool normal = trial % 2 == 0;
    const double x = OfAnySize(1e-4, 20);
    const Term term = {
        (normal ? Guarantee::Gaussian(x) : Guarantee::BoundedRange(x)).event()->Losses()};
    const auto tail = [&](const Precise& loss, int side) {
      if (normal) return NormalTail(loss / x - side * Precise(x) / 2);
      return Precise(-side * exp((x + side * loss) / 2) / (exp(Precise(x)) - 1));
    };
    for (const Cell& cell :
         term.EvenCells(term.LossRange(1e-9, Direction::kSymmetric), 11, Direction::kSymmetric)) {
      if (!(cell.high - cell.low > 1e-9 * x && cell.high - cell.low < kInfinity)) continue;
      const Precise log_p = log(tail(cell.low, 1) - tail(cell.high, 1));
      const Precise log_q = log(tail(cell.low, -1) - tail(cell.high, -1));
      EXPECT_LE(Off(cell.log_p, log_p), term.LogMassError(cell.log_p)) << trial;
      EXPECT_TRUE(cell.loss + term.LossError(std::abs(cell.loss)) >= log_p - log_q) << trial;
    }
  }
}

TEST_F(Margins, SampledLosses) {
  for (int trial = 0; trial < 500; ++trial) {
    const double epsilon = OfAnySize(1e-6, 2000);
    const Term term = {WorstPair(epsilon, 0),
                       trial % 2 == 0 ? OfAnySize(1e-30, 1) : Between(0.3, 1)};
    for (const Direction direction : {Direction::kRemove, Direction::kAdd}) {
      const int sign = direction == Direction::kRemove ? 1 : -1;
      const Precise truth = sign * log(1 + term.rate * (exp(Precise(sign * epsilon)) - 1));
      const double loss = term.SampledLoss(epsilon, direction);
      EXPECT_LE(Off(loss, truth), term.LossError(loss)) << epsilon << " " << term.rate;
      EXPECT_TRUE(term.Top(direction) >= truth) << epsilon << " " << term.rate;
    }
  }
}

TEST_F(Margins, InfiniteMassAndMoments) {
  for (int trial = 0; trial < 50; ++trial) {
    Composition all;
    Precise finite = 1;
    Precise cumulant = 0;
    const double tilt = OfAnySize(1e-3, 100);
    for (int i = 0; i <= trial % 7; ++i) {
      const double epsilon = OfAnySize(1e-7, 10);
      const double delta = OfAnySize(1e-25, 1e-3);
      const auto count = static_cast<int64_t>(OfAnySize(1, 1e4));
      all.terms.push_back({WorstPair(epsilon, delta), 1, count});
      finite *= pow(1 - Precise(delta), count);
      const Precise ratio = exp(Precise(epsilon));
      cumulant += count * log((ratio * pow(ratio, tilt) + pow(ratio, -tilt)) / (1 + ratio));
    }
    const Bounds infinite = all.InfiniteMass(Direction::kSymmetric);
    EXPECT_TRUE(infinite.lower <= 1 - finite && 1 - finite <= infinite.upper) << trial;
    EXPECT_TRUE(Cumulant(all.terms, Direction::kSymmetric, tilt, 100).At(tilt) >=
                cumulant + log(finite))
        << trial;
  }
}

TEST_F(Margins, CoarseningAndUnitingKeepTheMass) {
  const auto total = [](const Lattice& lattice) {
    Precise sum = 0;
    for (size_t j = 0; j < lattice.size(); ++j) sum += Mass(lattice.p, j, lattice.step);
    return sum;
  };
  for (int trial = 0; trial < 20; ++trial) {
    const double tilt = OfAnySize(0.01, 30);
    Lattice a = RandomLattice(40, tilt);
    Lattice b = RandomLattice(25, tilt);
    b.step = a.step;
    b.top = a.top - 7 * a.step;
    const Precise before = total(a) + total(b);
    Coarsen(a);
    const Lattice both = Unite(a, b, 16);
    EXPECT_LE(Off(0, log(total(both) / before)), both.p.log_scale_error) << trial;
  }
}

TEST_F(Margins, ConvolutionInDoubles) { ExpectConvolvesWithinItsBound<double>(); }
TEST_F(Margins, ConvolutionInLongDoubles) { ExpectConvolvesWithinItsBound<long double>(); }
TEST_F(Margins, ConvolutionInPairsOfDoubles) { ExpectConvolvesWithinItsBound<DoubleDouble>(); }

TEST_F(Margins, ReadingDeltaFromALattice) {
  for (int trial = 0; trial < 20; ++trial) {
    const Lattice lattice = RandomLattice(200, OfAnySize(0.01, 30));
    const double epsilon = Between(lattice.bottom(), lattice.top);
    Precise truth = 0;
    for (size_t j = 0; lattice.LossAt(j) > epsilon; ++j) {
      const Precise loss = lattice.top - Precise(lattice.step) * j;
      truth += Mass(lattice.p, j, lattice.step) * (1 - exp(epsilon - loss));
    }
    const double upper = Profile(lattice, {0, 0}).UpperDelta(epsilon);
    EXPECT_TRUE(truth <= upper && upper <= truth * (1 + 1e-8) + margin::kSubnormal * 2) << trial;
  }
}

}  // namespace
}  // namespace optnoise::internal::accounting
