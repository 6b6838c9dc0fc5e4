#include <algorithm>
#include <cmath>
#include <random>

#include "optnoise/mechanisms/scaling/internal/scaled_total.h"
#include "optnoise/mechanisms/statistics/internal/centred/centred_totals.h"
#include "optnoise/mechanisms/statistics/internal/ranks/location.h"
#include "optnoise/tests/mechanisms/statistics/columns.h"

namespace optnoise::internal {
namespace {

constexpr uint32_t kProfiledCells = 5;

// The last cell is not shown.
class ProfiledPeople final : public GroupTotals {
 public:
  ProfiledPeople() { groups = kProfiledCells - 1; }
  void Add(const std::vector<CellAmount>& rows, std::vector<CellAmount> sums) {
    PersonProfile::Add(rows, absl::MakeSpan(sums), tally_);
  }
  std::vector<absl::int128> Sums(size_t /*quantity*/) const override { return {}; }
  std::vector<std::vector<BucketWeight>> Histograms(size_t /*quantity*/) const override {
    return {};
  }
  void ForEachEntry(size_t /*quantity*/,
                    absl::FunctionRef<void(const TallyEntry&)> visit) const override {
    tally_.ForEach([&](const TallyEntry& entry) {
      if (entry.cell < groups) visit(entry);
    });
  }

 private:
  Tally tally_;
};

double NormOfChange(const CentredTotals& before, const CentredTotals& after, bool gaussian) {
  double norm = 0;
  const auto add = [&](absl::int128 change) {
    const double size = std::abs(static_cast<double>(change)) / kWholeNorm;
    norm = gaussian ? std::hypot(norm, size) : norm + size;
  };
  for (size_t i = 0; i < after.kept.size(); ++i) add(after.kept[i] - before.kept[i]);
  for (size_t i = 0; i < after.removed.size(); ++i) add(after.removed[i] - before.removed[i]);
  return norm;
}

TEST(CentredTotals, OnePersonMovesThemByOneLimitAtMost) {
  std::mt19937_64 random(14);
  const auto between = [&](double low, double high) {
    return low + (high - low) * static_cast<double>(random() >> 11) * 0x1p-53;
  };
  double greatest = 0;
  for (int round = 0; round < 300; ++round) {
    const double unit = std::exp2(between(-280, 280) * (round % 2));
    const double centre = unit * (round % 3 == 0 ? 0 : std::exp2(between(0, 36)));
    PersonLimit limit = {.gaussian = round % 5 < 2, .limit = std::exp2(between(0, 9))};
    limit.giant_size = 4 * limit.limit;
    std::vector<CellAmount> rows;
    std::vector<CellAmount> sums;
    const double offset = std::exp2(between(-4, 6)) * between(-1, 1);
    for (uint32_t cell = round % 4; cell < kProfiledCells - round / 4 % 2; ++cell) {
      const double count = std::floor(std::exp2(between(0, round % 7 == 0 ? 38 : 4)));
      rows.push_back({cell, count});
      sums.push_back({cell, count * (centre + unit * (offset + between(-3, 3)))});
    }
    // The same person comes several times, so that their totals are added up.
    ProfiledPeople people;
    for (int copy = 0; copy < 3; ++copy) {
      const CentredTotals before(people, 0, centre, unit, limit);
      auto counted = PeopleByProfile(people, 0);
      people.Add(rows, sums);
      const double norm =
          NormOfChange(before, CentredTotals(people, 0, centre, unit, limit), limit.gaussian);
      greatest = std::max(greatest, norm);
      for (const auto& [profile, count] : PeopleByProfile(people, 0)) {
        EXPECT_THAT(count - counted[profile], testing::AnyOf(0, 1));
        EXPECT_LE(norm, limit.IsGiant(profile.SizeClass(centre, unit)) ? kGiantsShareLeft : 1);
      }
      EXPECT_LE(counted.size(), 1U);
    }
  }
  EXPECT_GT(greatest, 0.95);
}

TEST(CentredTotals, KeepAllOfAPersonUnderTheLimit) {
  ProfiledPeople people;
  people.Add({{0, 3}, {2, 1}}, {{0, 3 * 2001.5}, {2, 2010}});
  const CentredTotals totals(people, 0, 2005, 2, {.limit = 64, .giant_size = 256});
  std::vector<double> kept(totals.kept.size());
  for (size_t i = 0; i < kept.size(); ++i) {
    kept[i] = static_cast<double>(totals.kept[i]) / kWholeNorm * 64;
  }
  EXPECT_THAT(kept, testing::Pointwise(testing::DoubleNear(1e-5),
                                       std::vector<double>{-5.25, 3, 0, 0, 2.5, 1, 0, 0}));
}

// Each person has ten rows in "a" and five in "b". Nobody is in "c". It goes through stored totals.
template <class Value>
std::vector<ReleasedTable> MeansOfPeople(int people, const Value& value_of) {
  QuerySpec spec = {.epsilon = 2, .means = {{"x"}}};
  spec.grouped = true;
  spec.public_groups = {"a", "b", "c"};
  const Query query = Must(Query::Create(spec));
  Accumulator accumulator = Must(query.NewAccumulator());
  for (int person = 0; person < people; ++person) {
    const std::string name = Concat('p', person);
    for (int row = 0; row < 15; ++row) {
      const double value = value_of(person, row);
      Must(accumulator.Add({.person = name, .group = row < 10 ? "a" : "b", .values = {&value, 1}}));
    }
  }
  const std::string stored = Must(Must(accumulator.Finish()).Serialize());
  std::vector<ReleasedTable> tables(15);
  for (ReleasedTable& table : tables) table = Must(query.Release(Must(query.ReadPartial(stored))));
  return tables;
}

TEST(CentredMean, PaysForWhatPeopleAddUpToWhereverTheValuesLie) {
  for (const double centre : {-1e6, 0.0, 2005.0, 1.7e9}) {
    // Rows lie 1,000 to each side, and cancel within each person.
    const auto tables = MeansOfPeople(1000, [&](int person, int row) {
      if (person < 2) return person == 0 ? HUGE_VAL : std::nan("");
      return centre + person % 5 + (row < 10 ? (row % 2 * 2000 - 1000) : 3);
    });
    EXPECT_GT(std::ranges::count_if(tables,
                                    [&](const ReleasedTable& table) {
                                      const std::vector<Figure>& a = table[0].figures;
                                      return std::abs(a[0].value - centre - 2) < 0.2 &&
                                             std::abs(table[1].figures[0].value - centre - 5) <
                                                 0.5 &&
                                             a[0].low < centre + 2 && centre + 2 < a[0].high &&
                                             a[0].high - a[0].low < 1 && table.bounds.size() == 1;
                                    }),
              4)
        << centre;
  }
}

TEST(CentredMean, GivesARepeatedValueItself) {
  const auto tables = MeansOfPeople(500, [](int, int) { return 2013.1; });
  EXPECT_GT(std::ranges::count_if(tables,
                                  [](const ReleasedTable& table) {
                                    return std::abs(table[0].figures[0].value - 2013.1) < 1e-5;
                                  }),
            7);
}

// Unix times. Whole seconds are told apart, and the interval allows for anything finer.
TEST(CentredMean, CoversATinySpreadFarFromZero) {
  for (const double step : {1.0, 0.1}) {
    const auto tables =
        MeansOfPeople(600, [&](int person, int) { return 1.7e9 + step * (person % 3); });
    const auto holds = [&](const ReleasedTable& table) {
      const Figure& mean = table[0].figures[0];
      return mean.low < 1.7e9 + step && 1.7e9 + step < mean.high &&
             (step < 1 || mean.high - mean.low < 1);
    };
    EXPECT_GT(std::ranges::count_if(tables, holds), 3) << step;
  }
}

TEST(CentredMean, IsBlankForAFewPeople) {
  EXPECT_GT(std::ranges::count_if(MeansOfPeople(2, [](int, int row) { return row; }),
                                  [](const ReleasedTable& table) {
                                    return std::isnan(table[0].figures[0].value) &&
                                           table.notes == std::vector{TooFewForBounds("x")};
                                  }),
            7);
}

}  // namespace
}  // namespace optnoise::internal
