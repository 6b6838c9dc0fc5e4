#include "optnoise/lib/tables/internal/row_keyer.h"

#include <absl/strings/str_join.h>

#include <cmath>
#include <random>
#include <set>

#include "optnoise/lib/tables/internal/reading_notices.h"
#include "optnoise/tests/lib/tables/text_source.h"
#include "optnoise/tests/support/status.h"

namespace optnoise::internal {
namespace {

using Names = std::vector<std::string>;
using Form = TextSource::Form;
using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;

struct Reading {
  Names groups;  // Of each row that is used, joined by "|".
  std::vector<uint64_t> people;
  std::vector<double> values;
  ReadingReport report;
};

absl::StatusOr<Reading> ReadAll(const RowRules& rules, TextSource source) {
  OPTNOISE_ASSIGN_OR_RETURN(const auto schema, RowSchema::Create(rules));
  RowKeyer keyer(schema);
  Reading reading;
  std::set<uint32_t> people;
  std::set<uint32_t> cells;
  OPTNOISE_RETURN_IF_ERROR(keyer.Read(source, [&](const KeyedBatch& batch) {
    for (size_t row = 0; row < batch.rows; ++row) {
      const Names names = keyer.CellNames(batch.cells[row]);
      for (size_t i = 0; i < names.size(); ++i) {
        EXPECT_EQ(keyer.CodeName(i, batch.codes[i][row]), names[i]);
      }
      if (schema->is_public()) {
        EXPECT_EQ(schema->FindCell(names), batch.cells[row]);
      }
      reading.groups.push_back(absl::StrJoin(names, "|"));
      cells.insert(batch.cells[row]);
      if (!batch.values.empty()) reading.values.push_back(batch.values[0][row]);
      if (rules.row_is_person) continue;
      people.insert(batch.people[row]);
      reading.people.push_back(keyer.PersonHash(batch.people[row]));
    }
  }));
  if (!rules.row_is_person) {
    EXPECT_EQ(people.size(), keyer.person_count());
    EXPECT_EQ(people.size(), std::set(reading.people.begin(), reading.people.end()).size());
  }
  if (!schema->is_public()) {
    EXPECT_EQ(cells.size(), keyer.cell_count());
  }
  reading.report = keyer.Report();
  return reading;
}

absl::StatusOr<Reading> ReadAll(const RowRules& rules, const TextRows& rows) {
  return ReadAll(rules, TextSource(rows));
}

absl::StatusOr<Reading> ReadColumn(RowRules rules, const Names& cells) {
  rules.row_is_person = rules.person.empty();
  TextRows rows;
  for (const std::string& cell : cells) rows.push_back({cell});
  return ReadAll(rules, rows);
}

RowRules Listing(Names values) { return {.group_by = {{"0", std::move(values)}}}; }

TEST(RowKeyer, GridsRunWithTheFirstColumnSlowest) {
  const auto schema = Must(RowSchema::Create(
      {.group_by = {{"a", Names{"y", "x"}}, {"b", {}, {-HUGE_VAL, 0.5, 1e6, HUGE_VAL}}}}));
  ASSERT_EQ(schema->cell_count(), 6);
  EXPECT_EQ(schema->CellNames(0), (Names{"y", "[-inf, 0.5)"}));
  EXPECT_EQ(schema->CellNames(5), (Names{"x", "[1000000, inf)"}));
}

TEST(RowKeyer, BinsAreHalfOpen) {
  const Reading reading = Must(ReadColumn({.group_by = {{"0", {}, {0, 5, 10, 20}}}},
                                          {"-1", "0", "4.99", "5", "19", "20", "", "inf"}));
  EXPECT_EQ(reading.groups, (Names{"[0, 5)", "[0, 5)", "[5, 10)", "[10, 20)"}));
  EXPECT_EQ(reading.report.unlisted, 4);
}

TEST(RowKeyer, ListedCombinationsNeedNoGrid) {
  TextRows listed;
  for (int i = 0; i < 3000; ++i) listed.push_back({Concat(i), Concat('b', i), Concat('c', i)});
  const RowRules rules = {
      .row_is_person = true, .group_by = {{"0"}, {"1"}, {"2"}}, .combinations = listed};
  const Reading reading = Must(
      ReadAll(rules, {{"7", "b7", "c8"}, {"07", "B7", "c7"}, {"7", "b8", "c8"}, {"", "", ""}}));
  EXPECT_EQ(reading.groups, Names{"7|b7|c7"});
  EXPECT_EQ(reading.report.unlisted, 3);
}

TEST(RowKeyer, BadRulesAreRefusedBeforeAnyRow) {
  Names many;
  for (int i = 0; i < 4000; ++i) many.push_back(Concat(i));
  const std::vector<std::pair<RowRules, std::string>> cases = {
      {Listing({"a", "b", " a"}), "entries 1 and 3"},
      {Listing({"Jos\u00e9", "Jose\u0301"}), "repeat"},
      {Listing({}), "empty"},
      {Listing({"Z\xfcrich"}), "UTF-8"},
      {{.group_by = {{"a", {}, {0, 5, 5}}}}, "must rise"},
      {{.group_by = {{"a", {}, {0, NAN}}}}, "must rise"},
      {{.group_by = {{"a", {}, {0}}}}, "two edges"},
      {{.group_by = {{"a"}, {"a"}}}, "twice"},
      {{.group_by = {{"a", many}, {"b", many}}}, "at most 10000000"},
      {{.person = "Patient ID", .group_by = {{"a"}, {"patient_id"}}}, "names the person"},
      {{.group_by = {{"a"}, {"b"}}, .combinations = TextRows{{"x", "y"}, {"x", "y"}}}, "repeat"},
      {{.group_by = {{"a"}, {"b"}}, .combinations = TextRows{{"x"}}}, "needs 2 values"},
      {{.group_by = {{"a", {}, {0, 5}}}, .combinations = TextRows{{"3"}}}, "[0, 5)"},
      {{.where = {Must(RowFilter::Parse("a>north"))}}, "needs a number"}};
  for (const auto& [rules, cause] : cases) EXPECT_TRUE(FailsWith(RowSchema::Create(rules), cause));
  EXPECT_TRUE(RowSchema::Create({.group_by = {{"a", many}, {"b", many}}, .has_cells = false}).ok());
  for (const char* text : {"", "a", ">0", "a=>0", "a<>0"})
    EXPECT_FALSE(RowFilter::Parse(text).ok());
}

TEST(RowKeyer, Filters) {
  const auto kept = [](const char* filter, const Names& cells) {
    return Must(ReadColumn({.group_by = {{"0"}}, .where = {Must(RowFilter::Parse(filter))}}, cells))
        .groups;
  };
  const Names numbers = {"-1", "2", "2.0", "10", ""};
  EXPECT_EQ(kept("0=2", numbers), (Names{"2", "2.0"}));
  EXPECT_EQ(kept("0 != 2", numbers), (Names{"-1", "10", ""}));
  EXPECT_EQ(kept("0<2", numbers), Names{"-1"});
  EXPECT_EQ(kept("0<=2", numbers), (Names{"-1", "2", "2.0"}));
  EXPECT_EQ(kept("0>2", numbers), Names{"10"});
  EXPECT_EQ(kept("0>=2", numbers), (Names{"2", "2.0", "10"}));
  EXPECT_EQ(kept("0=", numbers), Names{""});
  EXPECT_EQ(kept("0=='<5'", {"<5", "5"}), Names{"<5"});
  EXPECT_EQ(kept("0>2024-01-05", {"2024-01-05", "2024-01-05 00:01", "2023/12/31", "NA"}),
            Names{"2024-01-05 00:01"});
  EXPECT_TRUE(FailsWith(ReadColumn({.where = {Must(RowFilter::Parse("0>2024-01-05"))}}, {"soon"}),
                        "each cell must be one"));
}

TEST(RowKeyer, AListMatchesLooselyUnlessThatIsAmbiguous) {
  const RowRules rules = Listing({"Texas", "02134", "1.1", "1.10", "O'Neil", "2024-01-05", "0E0"});
  const Reading reading = Must(ReadColumn(rules, {" TEXAS", "2134.0", "1.10", "1.100", "Ohio",
                                                  "O\u2019Neil", "2024-01-05T00:00:00", "0E8"}));
  EXPECT_EQ(reading.groups, (Names{"Texas", "02134", "1.10", "O'Neil", "2024-01-05"}));
  EXPECT_THAT(reading.report.notices, Contains(HasSubstr("2 of the 7 listed values")));
  EXPECT_TRUE(FailsWith(ReadColumn(rules, {"Texas", "Z\xfcrich"}), "row 1, column 0: the text is"));
  EXPECT_TRUE(FailsWith(ReadColumn(rules, {"05/01/2024"}), "ambiguous"));
  // Were one such date excused by being listed, the status would say whether there are others.
  EXPECT_TRUE(ReadColumn(Listing({"2024-01-05", "05/01/2024"}), {"06/01/2024"}).ok());
}

TEST(RowKeyer, ATypeThatCannotMatchIsRefusedWithoutRows) {
  const auto read = [](Names values, KeyType type) {
    RowRules rules = Listing(std::move(values));
    rules.row_is_person = true;
    return ReadAll(rules, TextSource({}, Form::kTexts, 1, type));
  };
  EXPECT_TRUE(FailsWith(read({"2024-01-05"}, KeyType::kZonedTime), "times with a zone"));
  EXPECT_TRUE(FailsWith(read({"0", "1", ""}, KeyType::kBoolean), "booleans"));
  EXPECT_TRUE(FailsWith(read({"True"}, KeyType::kInteger), "integers"));
  EXPECT_TRUE(FailsWith(read({"250.1", "250.10"}, KeyType::kReal), "are the same"));
  EXPECT_TRUE(FailsWith(read({"7", "07"}, KeyType::kInteger), "'7' and '07' are the same"));
  EXPECT_TRUE(FailsWith(read({"07", "7"}, KeyType::kInteger), "'07' and '7' are the same"));
  EXPECT_TRUE(read({"250.1", "250.10"}, KeyType::kText).ok());
  EXPECT_TRUE(read({"2024-01-05"}, KeyType::kTime).ok());
  EXPECT_TRUE(read({"1", "other"}, KeyType::kInteger).ok());
}

TEST(RowKeyer, ASecondSpellingIsRefusedMergedOrKeptApart) {
  for (const Names& pair : {Names{"aB", "Ab"}, Names{"ab", "AB"}, Names{"AB", "ab"},
                            Names{"1.1", "1.10"}, Names{"7", "007"}, Names{"007", "7"}}) {
    for (const Form form : {Form::kTexts, Form::kDictionary, Form::kIntegers}) {
      const TextSource source({{pair[0]}, {"5"}, {Concat(' ', pair[0])}, {pair[1]}}, form, 1);
      EXPECT_TRUE(FailsWith(ReadAll({.person = "0"}, source), "row 3, column 0: the person diff"));
      const auto report = [&](PersonKeys rule, BadCells bad_cells) {
        return Must(ReadAll({.person = "0", .person_keys = rule, .bad_cells = bad_cells}, source))
            .report;
      };
      EXPECT_EQ(report(PersonKeys::kExact, BadCells::kStop).people, 4);
      EXPECT_EQ(report(PersonKeys::kMerged, BadCells::kStop).people, 2);
      const ReadingReport skipping = report(PersonKeys::kChecked, BadCells::kSkip);
      EXPECT_EQ(skipping.people, 2);
      EXPECT_EQ(skipping.used, 4);
      EXPECT_THAT(skipping.notices, Contains(HasSubstr("counted as the same person")));
    }
  }
}

TEST(RowKeyer, RowsWithNoPersonAreLeftOutWithANotice) {
  const Reading reading = Must(ReadColumn(
      {.person = "0"}, {"0E0", "", "\u00a0", "NULL", "Nan", "0E8", "Jos\u00e9", "Jose\u0301"}));
  EXPECT_EQ(reading.report.people, 4);
  EXPECT_EQ(reading.report.notices, Names{"3 of 8 rows were left out: the person is missing"});
}

TEST(RowKeyer, TheHolderHearsWhenFewRowsMatch) {
  const auto report = [](const Names& cells) {
    return Must(ReadColumn(Listing({"a"}), cells)).report;
  };
  EXPECT_THAT(report({"b"}).notices, Contains(HasSubstr("no row matched")));
  EXPECT_THAT(report({"a", "b", "c"}).notices, Contains(HasSubstr("only 1 of 3")));
  EXPECT_THAT(report({"a", "a", "c"}).notices, IsEmpty());
  EXPECT_THAT(AddReports(report({"b"}), report({"a", "a"})).notices, IsEmpty());
  EXPECT_EQ(AddReports(report({"b", "c"}), report({"a"})).notices, report({"a", "b", "c"}).notices);
}

TEST(RowKeyer, AFirstOrLastTotalIsRefused) {
  RowRules rules = {.person = "0", .group_by = {{"1", Names{"x"}}}, .value_columns = {"2"}};
  const TextRows rows = {{"a", "x", "10"}, {"b", "All", "20"}, {"c", "x", "30"}};
  EXPECT_EQ(Must(ReadAll(rules, rows)).report.used, 2);
  for (const Names& total : {Names{"Total", "", "60"}, Names{"", "Gesamt", "60"}}) {
    for (const int place : {0, 3}) {
      TextRows with = rows;
      with.insert(with.begin() + place, total);
      EXPECT_TRUE(FailsWith(ReadAll(rules, TextSource(with, Form::kTexts, 2)), "total"));
      RowRules real = rules;
      real.totals_are_rows = true;
      EXPECT_TRUE(ReadAll(real, with).ok());
    }
  }
  TextRows unlabelled = rows;
  unlabelled.push_back({"d", "x", "60"});
  EXPECT_THAT(Must(ReadAll(rules, unlabelled)).report.notices, Contains(HasSubstr("total")));
  rules.bad_cells = BadCells::kSkip;
  unlabelled[3][0] = "Total";
  EXPECT_EQ(Must(ReadAll(rules, unlabelled)).values, (std::vector<double>{10, 30}));
}

TEST(RowKeyer, GroupsFromTheRowsAreOrderedByName) {
  const auto schema = Must(RowSchema::Create({.group_by = {{"a", Names{"y", "x"}}, {"b"}}}));
  const TextRows groups = {{"x", "1"}, {"y", "b"}, {"y", "10"}, {"y", "9"}, {"y", "B"}};
  EXPECT_EQ(schema->OutputOrder(groups), (std::vector<size_t>{3, 2, 4, 1, 0}));
  EXPECT_TRUE(schema->Precedes(groups[3], groups[2]));
  EXPECT_FALSE(schema->Precedes(groups[0], groups[1]));
}

TEST(RowKeyer, TheFingerprintFollowsWhatDecidesKeys) {
  std::set<std::string> prints;
  const std::vector<RowRules> all = {{},
                                     {.row_is_person = true},
                                     {.person_keys = PersonKeys::kExact},
                                     {.bad_cells = BadCells::kSkip},
                                     {.group_by = {{"a"}}},
                                     Listing({"a", "b"}),
                                     Listing({"b", "a"}),
                                     {.group_by = {{"a", {}, {0, 1}}}},
                                     {.where = {Must(RowFilter::Parse("a>0"))}},
                                     {.where = {Must(RowFilter::Parse("a>=0"))}}};
  for (const RowRules& rules : all) prints.insert(Must(RowSchema::Create(rules))->Fingerprint());
  EXPECT_EQ(prints.size(), all.size());
}

class RandomTables {
 public:
  explicit RandomTables(uint64_t seed) : random_(seed) {}

  std::string Pick(const Names& names) { return names[random_() % names.size()]; }

  // A person, two groups, a column to filter and a value.
  Names Row(bool odd) {
    const auto cell = [&] {
      if (!odd || random_() % 4 != 0) return Pick({"1", "2", "3", "4", "5", ""});
      return Pick({"01", "Ann", "ann", "\xff", "NA", "Total", "1/2/2024", "é", "e\u0301", " 2"});
    };
    return {cell(), cell(), cell(), cell(), Concat(random_() % 1000)};
  }

  TextRows Table(bool odd) {
    TextRows rows(random_() % 12);
    for (Names& row : rows) row = Row(odd && random_() % 3 == 0);
    return rows;
  }

  RowRules Rules(BadCells bad_cells) {
    RowRules rules = {.person = "0",
                      .group_by = {{"1"}, {"2"}},
                      .where = {Must(RowFilter::Parse("3" + Pick({"=1", "!=1", "!=Ann", "!=9"})))},
                      .value_columns = {"4"},
                      .bad_cells = bad_cells};
    for (GroupColumn& column : rules.group_by) {
      if (random_() % 2 == 0) column.values = {Pick({"1", "2", "Total"}), Pick({"3", "ann", ""})};
    }
    if (random_() % 4 == 0) {
      rules.group_by = {{"1"}, {"2"}};
      rules.combinations = {{"1", Pick({"1", "2"})}, {Pick({"2", "3"}), "2"}, {"", ""}};
    }
    return rules;
  }

 private:
  std::mt19937_64 random_;
};

TEST(RowKeyer, WhetherATableIsRefusedDoesNotDependOnListsOrFilters) {
  RandomTables random(3);
  int refused = 0;
  for (int trial = 0; trial < 200; ++trial) {
    const TextRows rows = random.Table(true);
    const absl::Status first = ReadAll(random.Rules(BadCells::kStop), rows).status();
    refused += first.ok() ? 0 : 1;
    for (int turn = 0; turn < 5; ++turn) {
      EXPECT_EQ(ReadAll(random.Rules(BadCells::kStop), rows).status(), first);
    }
  }
  EXPECT_GT(refused, 20);
  EXPECT_LT(refused, 180);
}

// So no row changes how another is read, and neither does the form or the size of the batches.
TEST(RowKeyer, UnderSkipEachRowIsReadAsIfItWereAlone) {
  RandomTables random(4);
  int64_t used = 0;
  for (int trial = 0; trial < 300; ++trial) {
    const TextRows rows = random.Table(trial % 3 != 0);
    const RowRules rules = random.Rules(BadCells::kSkip);
    Reading alone;
    RowKeyer by_row(Must(RowSchema::Create(rules)));
    for (const Names& row : rows) {
      const Reading one = Must(ReadAll(rules, {row}));
      const auto keyed = Must(by_row.KeyRow(row[0], {row[1], row[2], row[3]}, 0));
      ASSERT_EQ(keyed.has_value(), one.report.used == 1);
      if (!keyed) continue;
      EXPECT_EQ(by_row.PersonHash(keyed->first), one.people[0]);
      EXPECT_EQ(absl::StrJoin(by_row.CellNames(keyed->second), "|"), one.groups[0]);
      alone.groups.push_back(one.groups[0]);
      alone.people.push_back(one.people[0]);
      alone.values.push_back(one.values[0]);
      ++used;
    }
    for (const Form form : {Form::kTexts, Form::kDictionary, Form::kIntegers}) {
      const Reading all = Must(ReadAll(rules, TextSource(rows, form, 1 + trial % 7)));
      EXPECT_EQ(all.groups, alone.groups);
      EXPECT_EQ(all.people, alone.people);
      EXPECT_EQ(all.values, alone.values);
      const ReadingReport& report = all.report;
      EXPECT_EQ(
          report.used + report.bad + report.without_person + report.filtered + report.unlisted,
          std::ssize(rows));
    }
  }
  EXPECT_GT(used, 200);
}

TEST(RowKeyer, LargeBatchesAreReadAsSmallOnesAre) {
  TextRows rows;
  for (int i = 0; i < 13'000; ++i) {
    rows.push_back({Concat("A long name ", i * i % 5003), Concat(i % 7), Concat(i)});
  }
  const RowRules rules = {.person = "0",
                          .group_by = {{"1"}},
                          .where = {Must(RowFilter::Parse("1!=3"))},
                          .value_columns = {"2"}};
  const Reading small = Must(ReadAll(rules, rows));
  const Reading large = Must(ReadAll(rules, TextSource(rows, Form::kTexts, 4200)));
  EXPECT_EQ(small.values.size(), 11'143);
  EXPECT_EQ(large.values, small.values);
  EXPECT_EQ(large.people, small.people);
  EXPECT_EQ(large.groups, small.groups);
}

TEST(RowKeyer, OneRowAtATimeSurvivesAMissingPersonButNotASecondSpelling) {
  RowKeyer keyer(Must(RowSchema::Create({.group_by = {{"g"}}})));
  EXPECT_TRUE(FailsWith(keyer.KeyRow("", {"lost"}, 1), "the person is missing"));
  EXPECT_EQ(Must(keyer.KeyRow("Ann", {"north"}, 2)), (std::pair<uint32_t, uint32_t>(0, 0)));
  EXPECT_EQ(keyer.cell_count(), 1);
  EXPECT_EQ(Must(keyer.KeyRow("Ann", {"north"}, 2)), (std::pair<uint32_t, uint32_t>(0, 0)));
  EXPECT_EQ(Must(keyer.KeyRow("7", {"lost"}, 2)), (std::pair<uint32_t, uint32_t>(1, 1)));
  EXPECT_EQ(Must(keyer.KeyRow("7", {"north"}, 2)), (std::pair<uint32_t, uint32_t>(1, 0)));
  EXPECT_EQ(keyer.Report().used, 4);
  EXPECT_TRUE(FailsWith(keyer.KeyRow("ann", {"north"}, 3), "person_keys exact"));
  EXPECT_FALSE(keyer.KeyRow("Bob", {"north"}, 4).ok());
  EXPECT_EQ(keyer.refused_row(), 3);
}

}  // namespace
}  // namespace optnoise::internal
