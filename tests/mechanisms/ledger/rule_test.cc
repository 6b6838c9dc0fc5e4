#include "optnoise/mechanisms/ledger/internal/rule.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <map>
#include <numbers>
#include <vector>

#include "optnoise/mechanisms/queries/query.h"
#include "optnoise/tests/mechanisms/ledger/scratch_ledger.h"

namespace optnoise {
namespace {

double Nearest(const Rational& amount) { return ToDouble(amount, Rounding::kNearest); }

// Balle and Wang, Theorem 8, in plain doubles.
double DeltaOfGaussian(double mu, double epsilon) {
  const auto tail = [](double z) { return std::erfc(z / std::numbers::sqrt2) / 2; };
  return tail(epsilon / mu - mu / 2) - std::exp(epsilon) * tail(epsilon / mu + mu / 2);
}

TEST_F(LedgerTest, FiftySharesGetGaussianNoiseAndNoneIsLeft) {
  const Ledger ledger = Make("1", "1e-6", 50);
  const Budget share = Must(ledger.Share(Rational(1, 50)));
  EXPECT_LT(1 / share.MuDown(), 30.3);
  for (int i = 0; i < 50; ++i) Must(ledger.Charge(share, "", "gaussian"));
  const absl::Status refused = ledger.Charge(share, "", "gaussian");
  EXPECT_TRUE(absl::IsResourceExhausted(refused));
  EXPECT_TRUE(FailsWith(refused, "a share of 0.02, and 0 is left"));
  const LedgerStatement statement = Must(ledger.Read());
  EXPECT_EQ(statement.spent, statement.total);
  EXPECT_EQ(statement.share_left(), 0);
  EXPECT_EQ(statement.entries.back().cost, share);
  EXPECT_EQ(statement.entries.back().guarantee, share.guarantee().ToString());
}

TEST_F(LedgerTest, SharesOfEveryKindOfQueryAddUpToTheWhole) {
  const Ledger ledger = Make("1", "1e-6", 50);
  const Budget share = Must(ledger.Share(Rational(1, 4)));
  for (QuerySpec spec : std::vector<QuerySpec>{
           {.count = true, .row_is_person = true},
           {.count = true, .sums = {{"pay"}}},
           {.means = {{"pay", 0, 9}}, .groups_per_person = 1, .rows_per_group = 2},
           {.count = true, .grouped = true, .groups_per_person = 2, .rows_per_group = 1}}) {
    spec.delta = share.delta;
    spec.mu_squared = share.mu_squared;
    const Query query = Must(Query::Create(spec));
    Must(query.Release(Must(Must(query.NewAccumulator()).Finish()), ledger, ""));
  }
  const LedgerBalance balance = Must(ledger.Balance());
  EXPECT_EQ(balance.share_left(), 0);
  EXPECT_EQ(balance.used.delta, share.delta);  // Only the selection of groups needs one.
}

TEST(LedgerRule, TheAllowanceKeepsTheTotalAndWastesNone) {
  for (const char* epsilon : {"0.01", "1", "8"}) {
    for (const char* delta : {"1e-12", "1e-6", "1e-3"}) {
      const Budget total = Must(Budget::Parse(epsilon, delta));
      const Budget allowance = internal::ChooseAllowance(total, 1000);
      const double used =
          DeltaOfGaussian(allowance.MuDown(), Nearest(total.epsilon)) + Nearest(allowance.delta);
      EXPECT_LE(used, Nearest(total.delta)) << epsilon << ' ' << delta;
      EXPECT_GE(used, 0.999 * Nearest(total.delta)) << epsilon << ' ' << delta;
    }
  }
}

TEST(LedgerRule, FewReleasesOrNoDeltaAddEpsilons) {
  const Budget total = Must(Budget::Parse("1", "1e-6"));
  // Pure noise has a variance near 2 K^2, and Gaussian noise near 18.3 K.
  for (const int releases : {1, 3, 9}) EXPECT_EQ(internal::ChooseAllowance(total, releases), total);
  EXPECT_TRUE(internal::ChooseAllowance(total, 10).is_gaussian());
  EXPECT_TRUE(internal::ChooseAllowance(total, Ledger::kMostReleases).is_gaussian());
  EXPECT_EQ(internal::ChooseAllowance({1, 0}, 1000), (Budget{1, 0}));
}

TEST_F(LedgerTest, AnEpsilonIsChargedAsTheMuThatCoversIt) {
  const Ledger ledger = Make("1", "1e-6", 50);
  Must(Pay(ledger, "0.05", "1e-7"));
  const LedgerStatement statement = Must(ledger.Read());
  EXPECT_EQ(statement.used, Must(Budget::Parse("0.05", "1e-7")).AsGaussian());
  EXPECT_NEAR(DeltaOfGaussian(statement.used.MuDown(), Nearest(statement.spent.epsilon)), 7.5e-7,
              1e-9);
  EXPECT_EQ(statement.spent.delta, Must(ParseRational("8.5e-7")));
  EXPECT_TRUE(FailsWith(Pay(ledger, "0.05", "2e-7"), "delta 2e-07, and 1.5e-07 is left"));
  EXPECT_TRUE(absl::IsResourceExhausted(Pay(ledger, "0.2")));
}

TEST_F(LedgerTest, GaussianNoiseIsChargedItsOwnMuAndNoDelta) {
  const Ledger ledger = Make("1", "1e-6", 50);
  Must(ledger.Charge(Must(Budget::Parse("0.6", "1e-6")), "", "", Guarantee::Gaussian(0.125)));
  const Budget used = Must(ledger.Balance()).used;
  EXPECT_GE(used.mu_squared, Rational(1, 64));
  EXPECT_NEAR(Nearest(used.mu_squared), 1.0 / 64, 1e-6);
  EXPECT_EQ(used.delta, 0);
}

// The best strategy of an analyst who picks each release after seeing the loss so far, among the
// worst mechanisms of four costs, found by backward induction.
TEST(LedgerRule, NoAdaptiveAnalystExceedsTheTotal) {
  const Budget total = Must(Budget::Parse("1", "0.01"));
  const Budget allowance = internal::ChooseAllowance(total, 1000);
  ASSERT_TRUE(allowance.is_gaussian());
  struct Release {
    int twentieths;  // Of epsilon.
    Budget cost;
  };
  std::vector<Release> menu;
  for (const int twentieths : {1, 4}) {
    for (const Rational& delta : {Rational(0), allowance.delta / 2}) {
      menu.push_back({twentieths, Must(internal::CostUnderRule(
                                      allowance, {Rational(twentieths, 20), delta}, {}))});
    }
  }
  using Counts = std::array<int, 4>;
  std::map<Counts, bool> granted;
  const auto is_granted = [&](const Counts& counts) {
    const auto [place, fresh] = granted.try_emplace(counts);
    if (fresh) {
      Budget sum;
      for (size_t i = 0; i < menu.size(); ++i) sum = sum + menu[i].cost * counts[i];
      place->second = internal::CheckAffordable(allowance, {}, sum).ok();
    }
    return place->second;
  };
  std::map<std::pair<Counts, int>, double> known;
  const std::function<double(Counts, int)> worst_delta = [&](Counts counts, int loss) {
    if (const auto found = known.find({counts, loss}); found != known.end()) return found->second;
    double worst = std::max(0.0, -std::expm1(1 - loss / 20.0));
    for (size_t i = 0; i < menu.size(); ++i) {
      Counts next = counts;
      ++next[i];
      if (!is_granted(next)) continue;
      const int step = menu[i].twentieths;
      const double up = 1 / (1 + std::exp(-step / 20.0));
      const double outright = Nearest(menu[i].cost.delta);
      worst =
          std::max(worst, outright + (1 - outright) * (up * worst_delta(next, loss + step) +
                                                       (1 - up) * worst_delta(next, loss - step)));
    }
    return known[{counts, loss}] = worst;
  };
  EXPECT_LE(worst_delta({}, 0), 0.01);
  EXPECT_GT(worst_delta({}, 0), 0.004);  // More than the part set aside.
}

}  // namespace
}  // namespace optnoise
