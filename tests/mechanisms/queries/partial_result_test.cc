#include <boost/algorithm/hex.hpp>

#include "optnoise/lib/support/internal/digest.h"
#include "optnoise/tests/mechanisms/queries/tables.h"

namespace optnoise {
namespace {

using internal::Digest;
using internal::kDigestSize;

QuerySpec StoredSpec() {
  return {.epsilon = 1,
          .count = true,
          .sums = {{"x", -4, 4}},
          .grouped = true,
          .public_groups = Names{"a", "b"},
          .groups_per_person = 1,
          .rows_per_group = 2};
}
TestTable StoredRows() {
  return {{"ann", "a", {1.5}}, {"ann", "a", {NAN}}, {"bob", "b", {-3}}, {"cy", "a", {9}}};
}

TEST(PartialResult, PartsOverDisjointPeopleAddUpToTheWhole) {
  const Query query = Must(Query::Create(StoredSpec()));
  const Query elsewhere = Must(Query::Create(StoredSpec()));
  TestTable table;
  std::vector<TestTable> parts(4);  // The last stays empty.
  for (int i = 0; i < 500; ++i) {
    table.push_back({Concat(i % 60), i % 7 < 3 ? "a" : "b", {i * 0.01 - 2}});
    parts[i % 60 % 3].push_back(table.back());
  }
  PartialResult merged = Accumulate(query, {});
  for (const TestTable& part : parts) {
    Must(merged.Merge(Must(query.ReadPartial(Must(Accumulate(elsewhere, part).Serialize())))));
  }
  EXPECT_EQ(Must(merged.InsecureTotals()), TrueTotals(query, table));
}

TEST(PartialResult, NothingCountsTwiceOrUnderOtherParameters) {
  const Query query = Must(Query::Create(StoredSpec()));
  PartialResult totals = Accumulate(query, StoredRows());
  const std::string bytes = Must(totals.Serialize());
  EXPECT_TRUE(FailsWith(totals.Merge(Must(query.ReadPartial(bytes))), "count twice"));
  EXPECT_EQ(Must(totals.Serialize()), bytes);

  for (const auto change : std::initializer_list<void (*)(QuerySpec&)>{
           [](QuerySpec& spec) { spec.rows_per_group = 1; },
           [](QuerySpec& spec) { spec.groups_per_person = 2; },
           [](QuerySpec& spec) { spec.sums[0].high = 5; },
           [](QuerySpec& spec) { spec.person_keys = PersonKeys::kExact; },
           [](QuerySpec& spec) { spec.person_keys = PersonKeys::kMerged; },
           [](QuerySpec& spec) { spec.public_groups->emplace_back("c"); }}) {
    QuerySpec spec = StoredSpec();
    change(spec);
    const Query other = Must(Query::Create(spec));
    EXPECT_TRUE(FailsWith(other.ReadPartial(bytes), "other parameters"));
    EXPECT_TRUE(FailsWith(totals.Merge(Accumulate(other, {})), "other parameters"));
    EXPECT_TRUE(FailsWith(other.Release(Accumulate(query, {})), "other parameters"));
  }
  Must(query.Release(std::move(totals)));
  // NOLINTNEXTLINE(bugprone-use-after-move): that is what is tested.
  EXPECT_TRUE(FailsWith(query.Release(std::move(totals)), "already"));
}

TEST(PartialResult, EveryFlippedBitAndEveryCutIsRefused) {
  const Query query = Must(Query::Create(StoredSpec()));
  const std::string bytes = Must(Accumulate(query, StoredRows()).Serialize());
  for (size_t bit = 0; bit < 8 * bytes.size(); ++bit) {
    std::string damaged = bytes;
    damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ (1 << bit % 8));
    ASSERT_FALSE(query.ReadPartial(damaged).ok()) << bit;
    ASSERT_FALSE(query.ReadPartial(bytes.substr(0, bit / 8)).ok()) << bit;
  }
  EXPECT_FALSE(query.ReadPartial(bytes + '\0').ok());
}

TEST(PartialResult, UnderARightChecksumOnlyPossibleTotalsAreRead) {
  const Query query = Must(Query::Create(StoredSpec()));
  const std::string bytes = Must(Accumulate(query, StoredRows()).Serialize());
  int refused = 0;
  for (size_t at = 0; at < bytes.size() - kDigestSize; ++at) {
    for (const int byte : {0, 1, 5, 0x7f, 0x80, 0xff}) {
      std::string body = bytes.substr(0, bytes.size() - kDigestSize);
      body[at] = static_cast<char>(byte);
      absl::StatusOr<PartialResult> read = query.ReadPartial(body + Must(Digest({body})));
      refused += FailsWith(read, "such totals") ? 1 : 0;
      if (!read.ok()) continue;
      for (const InsecureGroupTotals& group : Must(read->InsecureTotals())) {
        ASSERT_TRUE(group.group == "a" || group.group == "b");
        ASSERT_LE(group.rows, 2 * group.people);
        ASSERT_LE(abs(group.sums[0].sum), 4 * group.rows);
      }
      Must(query.Release(*std::move(read)));
    }
  }
  EXPECT_GT(refused, 100);
}

TEST(PartialResult, ReadsVersionOne) {
  // When these bytes were written, leaving out the limit on groups made it 1.
  QuerySpec spec = StoredSpec();
  spec.groups_per_person.reset();
  const Query query = Must(Query::Create(spec));
  std::string bytes = boost::algorithm::unhex<std::string>(
      "6f70746e6f6973650100000000000000ff3d581c02c99fb8952b4c88a4dfdbbf8d4219a376145c4e3f015e21"
      "e19ec2d50100000000000000b9cc3ef612b638ff842d60f7f338794102000000000000000100000000000000"
      "61020000000000000003000000000000000200000000000000000000000000002c0000000000000000010000"
      "00000000006201000000000000000100000000000000010000000000000000000000000000e8ffffffffffff"
      "ffff10a33613d1d96a776a8f97412e8006520a4e3c39028018f0b41166cbae5c24ef");
  const std::vector<InsecureGroupTotals> expected = {{"a", 2, 3, {{2, Rational(11, 2)}}, {}},
                                                     {"b", 1, 1, {{1, -3}}, {}}};
  EXPECT_EQ(Must(Must(query.ReadPartial(bytes)).InsecureTotals()), expected);
  PartialResult again = Must(query.ReadPartial(Must(Must(query.ReadPartial(bytes)).Serialize())));
  EXPECT_EQ(Must(again.InsecureTotals()), expected);
  EXPECT_TRUE(FailsWith(again.Merge(Accumulate(query, {})), "state those limits"));
  Must(again.Merge(Accumulate(Must(Query::Create(StoredSpec())), {{"di", "b", {1}}})));
  const ReleasedTable table = Must(query.Release(std::move(again)));
  EXPECT_THAT(table.limits, testing::IsEmpty());
  EXPECT_THAT(table.notes, testing::ElementsAre(testing::HasSubstr("limit of 1")));
  bytes[8] = 3;
  EXPECT_TRUE(FailsWith(query.ReadPartial(bytes), "version 3"));
}

}  // namespace
}  // namespace optnoise
