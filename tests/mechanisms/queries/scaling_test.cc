// What the privacy of scaling rests on, checked in exact arithmetic on seeded random people.
#include <map>
#include <random>

#include "optnoise/mechanisms/scaling/internal/scaled_total.h"
#include "optnoise/mechanisms/scaling/internal/size_class.h"
#include "optnoise/tests/mechanisms/queries/tables.h"

namespace optnoise::internal {
namespace {

std::vector<CellAmount> RandomPerson(std::mt19937_64& random) {
  std::uniform_real_distribution<double> uniform(-1, 1);
  const double unit = std::exp2(random() % 4 == 0 ? 300 * uniform(random) : 0);
  const bool whole = random() % 2 == 0;
  std::vector<CellAmount> person(1 + random() % (random() % 8 == 0 ? 200 : 4));
  for (uint32_t cell = 0; cell < person.size(); ++cell) {
    const double amount = 30 * std::pow(uniform(random), 5);
    person[cell] = {cell, unit * (whole ? std::ceil(std::abs(amount)) : amount)};
  }
  return person;
}

struct ExactNorms {
  void Add(absl::int128 amount) {
    const BigInt size = abs(BigInt(static_cast<__int128>(amount)));
    l1 += size;
    squares += size * size;
  }
  BigInt l1 = 0;
  BigInt squares = 0;
};

TEST(Scaling, ASizeClassBoundsItsPersonTightlyInAnyOrder) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 1500; ++trial) {
    std::vector<CellAmount> person = RandomPerson(random);
    Tally tally;
    const uint32_t size_class = AddBySizeClass(person, tally);
    ASSERT_TRUE(IsSizeClass(size_class));
    ExactNorms norms;
    tally.ForEach([&](const TallyEntry& entry) { norms.Add(entry.amount); });
    const BigInt l1(L1Size(size_class) / UnitOfClass(size_class));
    const BigInt l2(L2Size(size_class) / UnitOfClass(size_class));
    ASSERT_TRUE(norms.l1 <= l1 && 100 * l1 <= 107 * norms.l1);
    ASSERT_TRUE(norms.squares <= l2 * l2 && 100 * l2 * l2 <= 114 * norms.squares);
    std::shuffle(person.begin(), person.end(), random);
    ASSERT_EQ(AddBySizeClass(person, tally), size_class);
  }
}

TEST(Scaling, AStatedLimitIsReachedAndNeverPassed) {
  std::mt19937_64 random(2);
  for (int trial = 0; trial < 1500; ++trial) {
    const std::vector<CellAmount> person = RandomPerson(random);
    double size = 0;
    for (const CellAmount& part : person) size += std::abs(part.amount);
    const double limit = trial % 3 == 0 ? size : size * std::exp2(trial % 41 / 2.0 - 15);
    Tally tally;
    AddWithinLimit(person, limit, tally);
    ExactNorms norms;
    tally.ForEach([&](const TallyEntry& entry) { norms.Add(entry.amount); });
    const double kept = norms.l1.convert_to<double>() * UnitOfSize(limit);  // Exact.
    ASSERT_LE(kept, limit);
    ASSERT_NEAR(kept, std::min(size, limit), 1e-8 * limit);
  }
}

TEST(Scaling, KeptSlackAndRemovedTogetherStayWithinTheNorm) {
  std::mt19937_64 random(3);
  const BigInt whole(kWholeNorm);
  std::map<std::string, int> seen;
  for (int trial = 0; trial < 3000; ++trial) {
    Tally tally;
    const uint32_t size_class = AddBySizeClass(RandomPerson(random), tally);
    PersonLimit limit = {.gaussian = trial % 2 == 0};
    limit.limit = limit.SizeOf(size_class) * std::exp2(trial % 23 / 4.0 - 4);
    limit.giant_size = limit.limit * (2.5 + trial % 7);
    const ClassMultipliers by = MultipliersOf(size_class, limit);
    ExactNorms norms;
    std::array<absl::int128, 2> removed = {0, 0};
    tally.ForEach([&](const TallyEntry& entry) {
      norms.Add(entry.amount * by.kept);
      norms.Add(entry.amount * by.slack);
      removed.at(entry.bucket) += entry.amount * by.removed;
    });
    for (const absl::int128 total : removed) norms.Add(total);
    const bool giant = limit.IsGiant(size_class);
    const BigInt most = giant ? whole * 87 / 100 : whole;
    ASSERT_TRUE(limit.gaussian ? norms.squares <= most * most : norms.l1 <= most);
    if (!limit.gaussian) {
      ASSERT_GT(100 * norms.l1, 93 * most);
    }
    ++seen[giant ? "giant" : by.removed > 0 ? "over" : "under"];
  }
  for (const char* kind : {"giant", "over", "under"}) EXPECT_GT(seen[kind], 300) << kind;
}

// The tallies with a person, less those without, are that person's own.
TEST(Scaling, NobodyChangesWhatAnotherContributes) {
  std::mt19937_64 random(4);
  TestTable table;
  for (int row = 0; row < 40'000; ++row) {
    const uint64_t person = std::min(random() % 30, random() % 30);
    table.push_back({Concat(person),
                     Concat('g', random() % 9),
                     {std::uniform_real_distribution<double>(-1, 9)(random)}});
  }
  const QuerySpec plain = {.epsilon = 1,
                           .delta = Rational(1, 100),
                           .sums = {{"x"}},
                           .means = {{"x", 0, 5}},
                           .grouped = true};
  std::vector<QuerySpec> specs(5, plain);
  specs[1].groups_per_person = 3;
  specs[2].rows_per_group = 7;
  specs[3].rows_per_person = 500;
  specs[4].totals_per_person = {{"x", 900}};
  for (const QuerySpec& spec : specs) {
    const Query query = Must(Query::Create(spec));
    TestTable one;
    TestTable rest;
    for (const TestRow& row : table) (row.person == "0" ? one : rest).push_back(row);
    PartialResult merged = Accumulate(query, rest);
    Must(merged.Merge(Must(query.ReadPartial(Must(Accumulate(query, one).Serialize())))));
    EXPECT_EQ(Must(merged.InsecureTotals()), TrueTotals(query, table));
  }
}

TEST(Scaling, ChoosingALimitPaysInBothForms) {
  Tally tally;
  const CellAmount person = {0, 3};
  for (int i = 0; i < 100'000; ++i) AddBySizeClass({&person, 1}, tally);
  for (const bool gaussian : {false, true}) {
    Purse purse = Purse(1, 0.25).Only(gaussian);
    const double before = purse.Left(gaussian).amount;
    const double scale = purse.Scale();
    Must(ChooseLimit(tally, {.whole = true}, purse));
    // At least the first count and the draw. Their mu is 2 Phi^-1 of the chance of a true answer.
    const double after = purse.Left(gaussian).amount;
    if (gaussian) {
      EXPECT_LT(
          after * after + std::pow(1.2533 * 0.007 * scale, 2) + std::pow(0.6266 * 0.07 * scale, 2),
          before * before);
    } else {
      EXPECT_LT(after + 0.077 * scale, before);
    }
    EXPECT_GT(after, 0.5 * before);
  }
}

}  // namespace
}  // namespace optnoise::internal
