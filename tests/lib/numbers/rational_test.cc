#include "optnoise/lib/numbers/rational.h"

#include <cfloat>
#include <cstdlib>
#include <random>

#include "optnoise/lib/numbers/exact_value.h"
#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/numbers/internal/interval.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/tests/support/status.h"

namespace optnoise::internal {
namespace {

std::string RandomDecimal(std::mt19937_64& engine, int exponents) {
  return Concat(engine() % 2 == 0 ? "-" : "", engine() >> (engine() % 64), ".",
                engine() >> (40 + engine() % 24), "e",
                static_cast<int>(engine() % exponents) - exponents / 2 - 20);
}

TEST(Rational, RoundsAsStrtodDoesInEachDirection) {
  std::mt19937_64 engine(1);
  for (int i = 0; i < 1000; ++i) {
    const std::string text = RandomDecimal(engine, 700);
    for (const auto& [mode, rounding] : {std::pair{FE_DOWNWARD, Rounding::kDown},
                                         {FE_TONEAREST, Rounding::kNearest},
                                         {FE_UPWARD, Rounding::kUp}}) {
      std::fesetround(mode);
      const double expected = std::strtod(text.c_str(), nullptr);
      std::fesetround(FE_TONEAREST);
      ASSERT_EQ(ToDouble(Must(ParseRational(text)), rounding), expected) << text;
    }
  }
}

TEST(Rational, HoldsEveryDouble) {
  for (const double value : {0.1, -3.0, DBL_MAX, DBL_MIN, -DBL_TRUE_MIN}) {
    EXPECT_EQ(ToRational(value), Rational(value));
    EXPECT_EQ(ToDouble(ToRational(value), Rounding::kUp), value);
  }
}

TEST(Rational, ReadsFractionsAndRefusesOtherText) {
  EXPECT_EQ(Must(ParseRational("1/11")) * 11, 1);
  EXPECT_EQ(Must(ParseRational("010")), 10);
  for (const char* text : {"", "nan", "inf", "1e", ".", "1 ", "0x1", "+-1", "1/0", "1e99999"}) {
    EXPECT_FALSE(ParseRational(text).ok()) << text;
  }
  EXPECT_TRUE(FailsWith(ParseDouble("1e400", Rounding::kDown), "too large"));
}

TEST(ExactValue, SplitsWithinItsStatedBound) {
  std::mt19937_64 engine(2);
  for (int i = 0; i < 3000; ++i) {
    const std::string text =
        i % 2 == 0 ? RandomDecimal(engine, 80)
                   : Concat(i % 3 == 0 ? "-" : "", engine() >> (i % 13), "e-", engine() % 23);
    const ExactValue value = Must(ExactValue::FromDecimal(text));
    const Rational exact = Must(ParseRational(text));
    ASSERT_EQ(value.ToRational(), exact) << text;
    ASSERT_LE(abs(exact - ToRational(value.high()) - ToRational(value.low())),
              ToRational(0x1p-50 * std::abs(value.low())))
        << text;
  }
}

TEST(ExactValue, GivesIntegersOnlyWhereExact) {
  const auto integer = [](const char* text) {
    return Must(ExactValue::FromDecimal(text)).ToInteger();
  };
  EXPECT_EQ(integer("1e+05"), 100000);
  EXPECT_EQ(integer("-12.000"), -12);
  EXPECT_EQ(integer("9223372036854775807"), INT64_MAX);
  EXPECT_EQ(integer("9223372036854775808"), std::nullopt);
  EXPECT_EQ(integer("-9223372036854775808"), INT64_MIN);
  EXPECT_EQ(integer("-9223372036854775809"), std::nullopt);
  EXPECT_EQ(integer("-7.000000000000000000000000"), -7);
  EXPECT_EQ(integer("7.000000000000000000000001"), std::nullopt);
  EXPECT_EQ(integer("1.5"), std::nullopt);
}

TEST(DirectedArithmetic, LandsOnTheStatedSide) {
  std::mt19937_64 engine(3);
  std::uniform_real_distribution<double> uniform(1e-3, 1e3);
  for (int i = 0; i < 300; ++i) {
    const double a = uniform(engine);
    const double b = uniform(engine);
    EXPECT_EQ(MultiplyUp(a, b), ToDouble(ToRational(a) * ToRational(b), Rounding::kUp));
    EXPECT_EQ(DivideUp(a, b), ToDouble(ToRational(a) / ToRational(b), Rounding::kUp));
    EXPECT_EQ(DivideDown(a, b), ToDouble(ToRational(a) / ToRational(b), Rounding::kDown));
    EXPECT_GE(ToRational(SqrtUp(a)) * ToRational(SqrtUp(a)), ToRational(a));
  }
}

TEST(Interval, DecidesAFloorOnlyWhenBothEndsAgree) {
  EXPECT_EQ(Interval(Rational(-7, 2), 64).CertainFloor(), BigInt(-4));
  EXPECT_EQ(Interval(Rational(BigInt(1) << 200), 64).CertainFloor(), BigInt(1) << 200);
  EXPECT_EQ(Interval(0.25).CertainFloor(), BigInt(0));
  EXPECT_FALSE(Hull(Interval(0.5), Interval(1.5)).CertainFloor());
  EXPECT_FALSE(Log(Interval(-1)).CertainFloor());
  EXPECT_FALSE(IfBelow(Hull(Interval(0), Interval(2)), 1, 5, 6).CertainFloor());
}

TEST(ExactValue, HoldsEveryWholeNumberOf128Bits) {
  for (int bits = 0; bits < 126; ++bits) {
    for (const int sign : {1, -1}) {
      const absl::int128 whole = sign * ((absl::int128(3) << bits) - 1);
      const Rational expected(sign * ((BigInt(3) << bits) - 1));
      const ExactValue value = ExactValue::FromWhole(whole);
      ASSERT_EQ(value.ToRational(), expected);
      ASSERT_EQ(value.high(), ExactValue(expected).high());
      ASSERT_EQ(value.low(), ExactValue(expected).low());
      ASSERT_EQ(value.ToInteger(), ExactValue(expected).ToInteger());
    }
  }
}

}  // namespace
}  // namespace optnoise::internal
