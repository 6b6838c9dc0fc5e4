#include "optnoise/mechanisms/ledger/ledger.h"

#include <boost/algorithm/hex.hpp>
#include <filesystem>

#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/queries/query.h"
#include "optnoise/tests/mechanisms/ledger/scratch_ledger.h"

namespace optnoise {
namespace {

TEST_F(LedgerTest, DecimalsAddUpExactly) {
  const Ledger ledger = Make("1");
  Must(Pay(ledger, "0.1"));
  Must(Pay(ledger, "0.9"));
  EXPECT_TRUE(absl::IsResourceExhausted(Pay(ledger, "1e-300")));
  const LedgerStatement statement = Must(Must(Ledger::Open(path_)).Read());
  EXPECT_EQ(statement.left(), Budget());
  ASSERT_EQ(statement.entries.size(), 2);
  EXPECT_EQ(statement.entries[0].cost.epsilon, Rational(1, 10));
  EXPECT_EQ(statement.entries[0].label, "test");
  EXPECT_EQ(statement.entries[0].mechanism, "laplace");
  EXPECT_THAT(statement.entries[0].time, testing::MatchesRegex("2...-..-..T..:..:..Z"));
}

TEST_F(LedgerTest, FractionsAddUpExactly) {
  const Ledger ledger = Make("1");
  for (int i = 0; i < 11; ++i) Must(Pay(ledger, "1/11"));
  EXPECT_TRUE(absl::IsResourceExhausted(Pay(ledger, "1e-300")));
}

TEST_F(LedgerTest, DeltaRunsOutToo) {
  const Ledger ledger = Make("10", "1e-5");
  Must(Pay(ledger, "1", "6e-6"));
  EXPECT_TRUE(FailsWith(Pay(ledger, "1", "5e-6"), "delta 5e-06, and 4e-06 is left"));
  EXPECT_EQ(Must(ledger.Read()).spent.epsilon, 1);
}

TEST_F(LedgerTest, RefusesRefundsAndWhatItCannotStore) {
  const Ledger ledger = Make("1", "0.5");
  EXPECT_TRUE(FailsWith(ledger.Charge({-1, 0}, "", ""), "epsilon"));
  EXPECT_TRUE(FailsWith(ledger.Charge({1, Rational(-1, 2)}, "", ""), "delta"));
  EXPECT_TRUE(FailsWith(ledger.Charge({1, 0}, std::string(5000, 'x'), ""), "label"));
  EXPECT_TRUE(FailsWith(ledger.Charge({.mu_squared = 1}, "", ""), "adds up epsilons"));
  EXPECT_TRUE(FailsWith(ledger.Charge({Rational(1, BigInt(1) << 5000), 0}, "", ""), "exactly"));
  EXPECT_TRUE(FailsWith(ledger.Share(0), "share"));
  EXPECT_TRUE(FailsWith(ledger.Share(2), "share"));
  EXPECT_TRUE(Must(ledger.Read()).entries.empty());
}

TEST_F(LedgerTest, ASumTooLongToStoreIsRoundedUp) {
  const Ledger ledger = Make("1");
  const Rational first(1, BigInt(1) << 3000);
  const Rational second(1, (BigInt(1) << 3000) + 1);
  Must(ledger.Charge({first, 0}, {}, {}));
  Must(ledger.Charge({second, 0}, {}, {}));
  const Rational excess = Must(ledger.Balance()).spent.epsilon / (first + second) - 1;
  EXPECT_TRUE(excess > 0 && excess < Rational(1, BigInt(1) << 300));
}

TEST_F(LedgerTest, ACheckLeavesNoTrace) {
  const Ledger ledger = Make("1");
  const std::string before = Bytes();
  Must(ledger.CheckCharge({1, 0}, "all"));
  EXPECT_TRUE(absl::IsResourceExhausted(ledger.CheckCharge({2, 0}, "more")));
  EXPECT_EQ(Bytes(), before);
  EXPECT_FALSE(std::filesystem::exists(path_ + "-journal"));
}

TEST_F(LedgerTest, OnlyReadingEveryEntryTouchesOldOnes) {
  const Ledger ledger = Make("1");
  for (int i = 0; i < 102; ++i) Must(Pay(ledger, "1/200"));
  Edit("UPDATE entries SET epsilon = '0' WHERE number = 2");
  EXPECT_EQ(Must(Must(Ledger::Open(path_)).Balance()).share_left(), Rational(98, 200));
  EXPECT_TRUE(FailsWith(ledger.Read(), "damaged"));
  Edit("UPDATE entries SET epsilon = '0' WHERE number = 3");
  EXPECT_TRUE(FailsWith(Ledger::Open(path_), "damaged"));
}

TEST_F(LedgerTest, AQueryIsReleasedOnlyIfItIsPaidFor) {
  const Ledger ledger = Make("1");
  const Query query = Must(Query::Create({.epsilon = Rational(2, 3), .count = true}));
  const auto release = [&] {
    return query.Release(Must(Must(query.NewAccumulator()).Finish()), ledger, "visits");
  };
  Must(release());
  EXPECT_TRUE(absl::IsResourceExhausted(release().status()));
  EXPECT_EQ(Must(ledger.Read()).spent, query.cost());
}

TEST_F(LedgerTest, IsNeverReplacedOrRecreated) {
  const Ledger ledger = Make("1");
  EXPECT_TRUE(FailsWith(Ledger::Create(path_, {5, 0}), "already exists"));
  std::filesystem::remove(path_);
  EXPECT_TRUE(FailsWith(Pay(ledger, "0.1"), "cannot open"));
  EXPECT_TRUE(FailsWith(Ledger::Open(path_), "cannot open"));
  EXPECT_FALSE(std::filesystem::exists(path_));
  for (const char* name : {"", ":memory:"}) EXPECT_FALSE(Ledger::Open(name).ok());
}

TEST_F(LedgerTest, RefusesEditsAndOtherFiles) {
  const Ledger ledger = Make("1");
  Must(Pay(ledger, "0.25"));
  Must(Pay(ledger, "0.5"));
  const std::string whole = Bytes();
  for (const char* sql :
       {"DELETE FROM entries WHERE number = 2", "UPDATE entries SET epsilon = '0.1'",
        "UPDATE budget SET epsilon_spent = '0'", "UPDATE budget SET epsilon = '9'",
        "UPDATE budget SET epsilon_allowed = '9'", "UPDATE entries SET guarantee = ''",
        "DELETE FROM entries WHERE number = 1", "INSERT INTO budget SELECT * FROM budget",
        "DELETE FROM budget", "DROP TABLE entries"}) {
    Replace(whole);
    Edit(sql);
    EXPECT_TRUE(FailsWith(Ledger::Open(path_), "damaged")) << sql;
  }
  for (const std::string& bytes : {std::string(), Concat("a,b\n"), whole.substr(0, 5000)}) {
    Replace(bytes);
    EXPECT_TRUE(FailsWith(Ledger::Open(path_), "damaged"));
    EXPECT_FALSE(Pay(ledger, "0.1").ok());
    EXPECT_EQ(Bytes(), bytes);
  }
}

TEST_F(LedgerTest, NoFlippedByteHandsBudgetBack) {
  Must(Pay(Make("1"), "0.75"));
  const std::string whole = Bytes();
  int refused = 0;
  for (size_t at = 0; at < whole.size(); ++at) {
    if (whole[at] == 0) continue;
    std::string bytes = whole;
    bytes[at] ^= 1;
    Replace(bytes);
    const absl::StatusOr<Ledger> ledger = Ledger::Open(path_);
    refused += ledger.ok() ? 0 : 1;
    if (ledger.ok()) {
      ASSERT_EQ(Must(ledger->Read()).left().epsilon, Rational(1, 4)) << at;
    }
  }
  EXPECT_GT(refused, 200);
}

TEST_F(LedgerTest, OpensVersionOne) {
  // The file's bytes that are not zero, as offsets and hexadecimal runs.
  std::string bytes(12288, '\0');
  for (const auto& [at, hex] : std::vector<std::pair<size_t, std::string>>{
           {0,
            "53514c69746520666f726d6174203300100001010040202000000002000000030000000000000000"
            "000000020000000400000000000000000000000100000001000000006f70746c"},
           {95, "02002e63010d000000020ee5000f750ee5"},
           {3813,
            "810d0207171b1b0181717461626c65656e7472696573656e74726965730343524541544520544142"
            "4c4520656e747269657320286e756d62657220494e5445474552205052494d415259204b45592c20"
            "74696d6520544558542c206c6162656c20544558542c206d656368616e69736d20544558542c2065"
            "7073696c6f6e20544558542c2064656c74612054455854298108010717191901816b7461626c6562"
            "756467657462756467657402435245415445205441424c45206275646765742028657073696c6f6e"
            "20544558542c2064656c746120544558542c20657073696c6f6e5f7370656e7420544558542c2064"
            "656c74615f7370656e7420544558542c20636861696e20544558542c20636865636b73756d205445"
            "5854290d000000010f6a000f6a"},
           {8042,
            "811301090f17130f810d810d3131652d3036312f3330323561633631306132383930343334356234"
            "32363065663065326638383438353330383832656530353532376366363134626531393364326132"
            "61643633383561643034323831646334326365643234303763376265383266396566383362356532"
            "3566383161356564613963306665643337633235336661663164626434320d000000010fd3000fd3"},
           {12243,
            "2b01070035171b130f323032372d30312d30325431373a31373a33365a66697273746c61706c6163"
            "65312f3330"}}) {
    bytes.replace(at, hex.size() / 2, boost::algorithm::unhex(std::string(hex)));
  }
  Replace(bytes);
  const Ledger ledger = Must(Ledger::Open(path_));
  const LedgerStatement statement = Must(ledger.Read());
  EXPECT_EQ(statement.total, Must(Budget::Parse("1", "1e-6")));
  ASSERT_EQ(statement.entries.size(), 1);
  EXPECT_EQ(statement.entries[0].label, "first");
  EXPECT_EQ(statement.rule(), LedgerRule::kEpsilon);
  Must(ledger.CheckCharge(Must(ledger.Share(Rational(1, 2))), ""));
  EXPECT_EQ(Bytes(), bytes);

  Edit("UPDATE entries SET label = 'other'");
  EXPECT_TRUE(FailsWith(Pay(ledger, "2/3"), "damaged"));
  Replace(bytes);
  Must(Pay(ledger, "2/3"));
  const LedgerEntry first = Must(Must(Ledger::Open(path_)).Read()).entries.at(0);
  EXPECT_EQ(first.time, statement.entries[0].time);
  EXPECT_EQ(first.cost, (Budget{Rational(1, 3)}));
  EXPECT_EQ(first.guarantee, first.cost.guarantee().ToString());
  EXPECT_TRUE(absl::IsResourceExhausted(Pay(ledger, "1e-9")));
  Edit("PRAGMA user_version = 3");
  EXPECT_TRUE(FailsWith(Ledger::Open(path_), "version 3"));
}

}  // namespace
}  // namespace optnoise
