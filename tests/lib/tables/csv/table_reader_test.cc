#include "optnoise/lib/tables/csv/table_reader.h"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <random>

#include "optnoise/lib/tables/csv/csv_writer.h"
#include "optnoise/lib/tables/csv/internal/number_cell.h"
#include "optnoise/tests/lib/tables/csv/reading.h"
#include "optnoise/tests/support/status.h"

namespace optnoise::internal {
namespace {

TEST(NumberCell, TellsTheKindsApart) {
  const std::vector<std::pair<std::string, NumberKind>> cases = {
      {" ", NumberKind::kEmpty},         {"NaN", NumberKind::kNaN},
      {"NA", NumberKind::kNaN},          {"+Infinity", NumberKind::kInfinity},
      {"1e309", NumberKind::kInfinity},  {"-1e309", NumberKind::kNegativeInfinity},
      {"1,234", NumberKind::kAmbiguous}, {"0,234", NumberKind::kNumber},
      {"1,2,3", NumberKind::kText},      {"1.02.2024", NumberKind::kText},
      {"1 2", NumberKind::kText},        {"--1", NumberKind::kText},
      {"-+1", NumberKind::kText},        {"1e2001", NumberKind::kPastLimit},
      {"1,234,567", NumberKind::kNumber}};
  std::string scratch;
  for (const auto& [cell, kind] : cases) {
    EXPECT_EQ(ReadNumberCell(cell, DecimalMark::kEither, scratch).kind, kind) << cell;
  }
}

// A leading space sends a cell down the general path, which the short one must agree with. And
// where no mark is declared, a cell that is accepted has one value under every mark that fits it.
TEST(NumberCell, HasOneReading) {
  std::mt19937_64 engine(1);
  std::string scratch;
  const auto read = [&](const std::string& cell, DecimalMark mark) -> std::optional<Rational> {
    const NumberCell number = ReadNumberCell(cell, mark, scratch);
    if (number.kind != NumberKind::kNumber) return {};
    return Must(ExactValue::FromDecimal(number.decimal)).ToRational();
  };
  int accepted = 0;
  for (int i = 0; i < 30'000; ++i) {
    const std::string cell = RandomText(engine, "00112233.,.,-+e '", 8);
    const std::optional<Rational> either = read(cell, DecimalMark::kEither);
    accepted += either ? 1 : 0;
    for (const DecimalMark mark : {DecimalMark::kPoint, DecimalMark::kComma, DecimalMark::kEither,
                                   DecimalMark::kUsuallyPoint}) {
      const std::optional<Rational> value = read(cell, mark);
      ASSERT_TRUE(value == read(" " + cell, mark)) << cell;
      ASSERT_TRUE(!value || !either || value == either) << cell;
    }
  }
  EXPECT_GT(accepted, 3000);
}

TEST(TableReader, ReadsBackWhatTheWriterWrote) {
  std::mt19937_64 engine(2);
  std::vector<std::pair<std::string, double>> rows;
  std::string text = "text,number\n";
  while (rows.size() < 5000) {
    const auto number = std::bit_cast<double>(engine());
    if (!std::isfinite(number)) continue;
    rows.emplace_back("a" + RandomText(engine, "a\",;\t\r\n =", 6), number);
    AppendCsvText(rows.back().first, text);
    char digits[kMostNumberBytes];
    text += "," + std::string(digits, WriteNumber(number, digits)) + "\n";
  }
  TableReader table =
      Must(TableReader::FromText(text, {"text", "number"}, {.multiline = Multiline::kYes}));
  for (const auto& [cell, number] : rows) {
    ASSERT_TRUE(table.Next()) << table.status();
    ASSERT_EQ(table.Text(0), cell);
    ASSERT_EQ(Must(table.Double(1)), number);
  }
  EXPECT_FALSE(table.Next());
  EXPECT_TRUE(table.status().ok());
}

TEST(TableReader, EndsOnAnyBytesWithRowsOrAnInputError) {
  std::mt19937_64 engine(3);
  int rows = 0;
  for (int i = 0; i < 20'000; ++i) {
    const std::string text = RandomText(engine, "aa1\",;\t\r\n\n ", 16);
    absl::StatusOr<TableReader> table = TableReader::FromText(text, {"a"});
    for (; table.ok() && table->Next(); ++rows) ASSERT_LE(table->Text(0).size(), text.size());
    const absl::Status status = table.ok() ? table->status() : table.status();
    ASSERT_TRUE(status.ok() || absl::IsInvalidArgument(status)) << text;
  }
  EXPECT_GT(rows, 500);
}

TEST(TableReader, RefusesOtherEncodingsInTheColumnsThatItReads) {
  const std::string text = "city,note\nBern,caf\xE9\nZ\xFCrich,\n";
  TableReader table = Must(TableReader::FromText(text, {"city"}));
  EXPECT_TRUE(table.Next());
  EXPECT_FALSE(table.Next());
  EXPECT_TRUE(FailsWith(table.status(), "line 3, column 'city': the text is not UTF-8"));
}

TEST(TableReader, KnowsWhereEmptyRowsWere) {
  TableReader table = Must(TableReader::FromText("a,b\n1,2\n,\n\n3,4\n5,6\n\n", {"a"}));
  std::vector<int64_t> lines;
  while (table.Next()) lines.push_back(table.empty_line_above());
  EXPECT_EQ(lines, (std::vector<int64_t>{0, 4, 0}));
  EXPECT_EQ(table.skipped_rows(), 2);
}

}  // namespace
}  // namespace optnoise::internal
