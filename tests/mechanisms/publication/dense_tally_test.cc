#include "optnoise/mechanisms/publication/parts/internal/dense_tally.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "optnoise/mechanisms/scaling/internal/bytes.h"

namespace optnoise::internal {
namespace {

// With the larger number of cells, no class gets an array.
TEST(DenseTally, IsTheTallyOfAddBySizeClass) {
  for (const size_t cells : {8, 1 << 24}) {
    std::mt19937_64 random(5);
    DenseTally dense(cells);
    Tally plain;
    for (int people = 0; people < 500; ++people) {
      std::vector<CellAmount> person;
      for (uint32_t cell = random() % 3; cell < 8; cell += 1 + random() % 4) {
        person.push_back({cell, std::ldexp(static_cast<double>(random() % 9) - 3, people % 4) / 7});
      }
      dense.Add(person);
      AddBySizeClass(person, plain);
    }
    ByteWriter from_dense;
    ByteWriter from_plain;
    dense.Finish().Encode(from_dense);
    plain.Encode(from_plain);
    EXPECT_EQ(from_dense.bytes, from_plain.bytes);
  }
}

}  // namespace
}  // namespace optnoise::internal
