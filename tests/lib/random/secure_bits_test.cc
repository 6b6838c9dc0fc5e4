#include <algorithm>
#include <bit>
#include <random>
#include <vector>

#include "optnoise/lib/random/bit_source.h"
#include "optnoise/lib/random/insecure_bits.h"
#include "optnoise/tests/support/status.h"

namespace optnoise::internal {
namespace {

// Both checks together raise a false alarm with a chance below 1e-9.
TEST(SecureBits, AreBalancedAndNeverRepeatAcrossBlocksAndCalls) {
  std::vector<uint64_t> words(60'000);
  for (size_t at = 0, count = 1; at < words.size(); at += count, count = count * 3 + 1) {
    Must(SecureBits().Fill(absl::MakeSpan(words).subspan(at, count)));
  }
  double ones = 0;
  for (const uint64_t word : words) ones += std::popcount(word);
  EXPECT_NEAR(ones, 32 * 60'000, 7 * 4 * std::sqrt(60'000));
  std::sort(words.begin(), words.end());
  EXPECT_EQ(std::adjacent_find(words.begin(), words.end()), words.end());
}

TEST(UniformBelow, HasNoModuloBias) {
  // Without rejection, multiples of 3 would get half of the draws and not a third.
  InsecureBits bits(std::mt19937_64(1));
  int multiples = 0;
  for (int i = 0; i < 9000; ++i) {
    uint64_t value = 0;
    Must(bits.UniformBelow(uint64_t{3} << 62, value));
    multiples += value % 3 == 0 ? 1 : 0;
  }
  EXPECT_NEAR(multiples, 3000, 200);
}

}  // namespace
}  // namespace optnoise::internal
