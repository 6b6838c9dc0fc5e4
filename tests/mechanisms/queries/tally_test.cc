#include "optnoise/mechanisms/scaling/internal/tally.h"

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <map>
#include <random>
#include <string>
#include <tuple>

#include "optnoise/lib/support/status.h"
#include "optnoise/lib/tables/csv/csv_source.h"
#include "optnoise/mechanisms/accumulation/internal/person_log.h"
#include "optnoise/mechanisms/queries/query.h"
#include "optnoise/mechanisms/scaling/internal/bytes.h"
#include "optnoise/tests/support/status.h"

namespace optnoise::internal {
namespace {

TEST(Tally, HoldsWhatAMapWouldHoweverItIsStored) {
  using Totals = std::map<std::tuple<uint32_t, uint32_t, int64_t>, absl::int128>;
  std::mt19937_64 engine(1);
  std::array<Tally, 3> parts;
  Totals expected;
  for (uint32_t person = 0; person < 9000; ++person) {
    // Some classes fill their few cells, which grow in number, and others stay sparse.
    const uint32_t size_class = 1 + engine() % 6;
    Tally::ClassAdder adder = parts[person % 3].AddPerson(size_class);
    for (int i = 0; i < 4; ++i) {
      const uint32_t cell = engine() % (size_class < 4 ? 1 + person / 40 : 100'000);
      const size_t bucket = engine() % 2;
      const absl::int128 amount =
          absl::int128(static_cast<int64_t>(engine())) * (i == 0 ? 1024 : 1);
      adder.Add(cell, bucket, amount);
      expected[{cell, size_class, bucket}] += amount;
    }
  }
  parts[1].Absorb(std::move(parts[2]));
  parts[0].Absorb(std::move(parts[1]));
  Totals held;
  parts[0].ForEach([&](const TallyEntry& entry) {
    held[{entry.cell, entry.size_class, entry.bucket}] += entry.amount;
  });
  EXPECT_TRUE(held == expected);
  int64_t people = 0;
  for (const auto& size_class : parts[0].people()) people += size_class.second;
  EXPECT_EQ(people, 9000);
}

TEST(Tally, ListedRowsAreStoredAsEntriesWouldBe) {
  std::mt19937_64 engine(3);
  Tally by_rows;
  Tally by_entries;
  for (int batch = 0; batch < 40; ++batch) {
    std::vector<uint32_t> cells;
    std::vector<double> buckets;
    for (int row = 0; row < 1000; ++row) {
      const uint32_t cell = cells.emplace_back(row % 50 == 0 ? 20'000 : engine() % 5);
      const int64_t bucket = static_cast<int64_t>(engine()) >> (row % 20 == 1 ? 62 : 12);
      buckets.push_back(row == 7 ? std::nan("") : static_cast<double>(bucket));
      if (row != 7) by_entries.Add({cell, 0, bucket, 1});
    }
    by_rows.AddRows(cells, buckets);
  }
  size_t listed = 0;
  for (uint32_t cell = 0; cell < 6; ++cell) {
    listed += by_rows.ListedBuckets(cell).size();
    EXPECT_EQ(by_rows.At(cell), by_entries.At(cell));
  }
  EXPECT_GT(listed, 0);
  EXPECT_EQ(listed, by_rows.listed_rows());
  const auto encoded = [](const Tally& tally) {
    ByteWriter bytes;
    tally.Encode(bytes);
    return bytes.bytes;
  };
  const std::string expected = encoded(by_entries);
  EXPECT_TRUE(encoded(by_rows) == expected);
  Tally absorbing;
  absorbing.Absorb(std::move(by_rows));
  EXPECT_TRUE(encoded(absorbing) == expected);
}

TEST(PersonLog, KeepsEachPersonsEntriesInOrderThroughCondensing) {
  std::mt19937_64 engine(2);
  int condensed = 0;
  PersonLog log({7, std::nullopt}, 1, [&](uint32_t, absl::Span<uint64_t> entries) {
    ++condensed;
    return entries.size();
  });
  std::map<uint32_t, std::vector<uint64_t>> expected;
  for (uint32_t row = 0; row < 20'000; ++row) {
    const uint32_t person = engine() % 2500;
    *log.Append(person, row % 5) = row;
    expected[person].insert(expected[person].end(), {uint64_t{person} << 32 | row % 5, 7, row});
  }
  std::map<uint32_t, std::vector<uint64_t>> drained;
  log.Drain([&](uint32_t person, absl::Span<uint64_t> entries) {
    drained[person].assign(entries.begin(), entries.end());
  });
  EXPECT_GT(condensed, 2500);
  EXPECT_TRUE(drained == expected);
}

// The whole table is large enough for threads, and its parts are not.
TEST(TallyAccumulator, GivesTheSameTotalsOnThreads) {
  QuerySpec spec = {.epsilon = 1, .delta = Rational(1, 1000), .count = true, .sums = {{"x"}}};
  spec.person = "id";
  spec.group_by = {{"g"}};
  spec.medians = {{"x", -50, 50}};
  spec.groups_per_person = 5;
  const Query query = Must(Query::Create(spec));
  const auto read = [&](const std::string& rows) {
    CsvSource source = CsvSource::FromText("id,g,x\n" + rows);
    Accumulator accumulator = Must(query.InsecureNewAccumulator(3));
    EXPECT_TRUE(accumulator.Read(source).ok());
    return Must(accumulator.Finish());
  };
  std::mt19937_64 engine(3);
  std::array<std::string, 2> parts;
  for (int row = 0; row < 36'000; ++row) {
    const uint64_t person = engine() % 4000;
    parts[person % 2] += Concat(person, ',', engine() % 12, ',', row % 9 - 3, '\n');
  }
  PartialResult merged = read(parts[0]);
  ASSERT_TRUE(merged.Merge(read(parts[1])).ok());
  EXPECT_TRUE(Must(read(parts[0] + parts[1]).InsecureTotals()) == Must(merged.InsecureTotals()));
}

}  // namespace
}  // namespace optnoise::internal
