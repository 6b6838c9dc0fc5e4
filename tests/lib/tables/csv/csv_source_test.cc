#include "optnoise/lib/tables/csv/csv_source.h"

#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <random>
#include <sstream>
#include <variant>

#include "optnoise/lib/support/status.h"
#include "optnoise/lib/tables/csv/table_reader.h"
#include "optnoise/tests/lib/tables/csv/reading.h"
#include "optnoise/tests/support/status.h"

namespace optnoise::internal {
namespace {

using KeyedNumbers = std::map<int64_t, std::pair<std::string, double>>;  // By line.

absl::StatusOr<KeyedNumbers> Drain(CsvSource& source, BadCells bad_cells = BadCells::kStop) {
  OPTNOISE_RETURN_IF_ERROR(source.Open({{"k"}, {"x", ColumnUse::kNumber}}, bad_cells));
  for (KeyedNumbers rows;;) {
    OPTNOISE_ASSIGN_OR_RETURN(const Batch* const batch, source.Next());
    if (batch == nullptr) return rows;
    const auto* const texts = std::get_if<TextKeys>(batch->columns.data());
    for (size_t i = 0; i < batch->rows; ++i) {
      rows[batch->row_numbers[i]] = {
          texts ? Concat(texts->texts[i])
                : Concat(std::get<IntegerKeys>(batch->columns[0]).values[i]),
          std::get<Numbers>(batch->columns[1]).values[i]};
    }
  }
}

absl::StatusOr<KeyedNumbers> DrainText(const std::string& text, const TableFormat& format = {},
                                       BadCells bad_cells = BadCells::kStop) {
  CsvSource source = CsvSource::FromText(text, format);
  return Drain(source, bad_cells);
}

TEST(CsvSource, ReadsNumbersAsTheExactReaderDoes) {
  std::mt19937_64 engine(21);
  std::string text = "k;x\r\n";
  for (int i = 0; i < 8000; ++i) {
    const std::string cell = RandomText(engine, "00123456789.,.,-:/e", 10);
    text += i % 4 == 0 ? Concat("a;\"", cell, "\"\r\n") : Concat("a;", cell, "\r\n");
  }
  for (const DecimalMark mark : {DecimalMark::kPoint, DecimalMark::kComma, DecimalMark::kEither,
                                 DecimalMark::kUsuallyPoint}) {
    const KeyedNumbers rows = Must(DrainText(text, {.decimal = mark}, BadCells::kSkip));
    EXPECT_GT(rows.size(), 2000);
    TableReader table = Must(TableReader::FromText(text, {"x"}, {.decimal = mark}));
    while (table.Next()) {
      const absl::StatusOr<ExactValue> exact = table.Exact(0);
      const auto row = rows.find(table.line());
      ASSERT_EQ(exact.ok(), row != rows.end() && std::isfinite(row->second.second))
          << table.Text(0);
      if (!exact.ok()) continue;
      ASSERT_EQ(row->second.second, ToDouble(exact->ToRational(), Rounding::kNearest))
          << table.Text(0);
    }
  }
}

TEST(CsvSource, KeepsTheSpellingOfEveryKey) {
  std::mt19937_64 engine(22);
  for (int i = 0; i < 2000; ++i) {
    const std::string key = RandomText(engine, i % 2 == 0 ? "0123456789" : "0123456789:/-\xB9", 19);
    EXPECT_EQ(Must(DrainText(Concat("k,x\n", key, ",1"))).at(2).first, key);
  }
}

TEST(CsvSource, ReadsALargeTextAheadAndAStreamInTurn) {
  std::string text = "k,x,padding\n";
  for (int i = 0; i < 20'000; ++i)
    text += Concat(i, ',', i / 4.0, ',', std::string(100, 'p'), '\n');
  const KeyedNumbers rows = Must(DrainText(text));
  ASSERT_EQ(rows.size(), 20'000);
  for (const auto& [line, row] : rows) {
    ASSERT_EQ(row, std::pair(Concat(line - 2), static_cast<double>(line - 2) / 4));
  }
  std::istringstream stream(text);
  CsvSource streamed = CsvSource::FromStream(stream, "the stream");
  EXPECT_EQ(Must(Drain(streamed)), rows);
  EXPECT_TRUE(FailsWith(DrainText(text + "a,5 kg,\n"), "line 20002, column 'x'"));

  CsvSource stopped = CsvSource::FromText(text);
  stopped.OnProgress([&](int64_t bytes_read, int64_t size) {
    EXPECT_EQ(size, std::ssize(text));
    return 4 * bytes_read < size ? absl::OkStatus() : absl::CancelledError("enough");
  });
  EXPECT_TRUE(absl::IsCancelled(Drain(stopped).status()));
}

TEST(CsvSource, CountsWhatItSkips) {
  CsvSource source = CsvSource::FromText("k,x\na,1\nb,5 kg\nc\n\"d,2\ne,\n");
  const KeyedNumbers rows = Must(Drain(source, BadCells::kSkip));
  EXPECT_EQ(rows.size(), 2);
  EXPECT_TRUE(std::isnan(rows.at(6).second));
  EXPECT_EQ(source.skipped_rows(), 3);
}

TEST(CsvSource, RefusesAFirstOrLastTotalInAColumnThatItDoesNotRead) {
  for (const char* rows : {"Gesamt:,,3\na,1,1\n", "a,1,1\n合計,,1\n\n"}) {
    const std::string text = Concat("name,k,x\n", rows);
    EXPECT_TRUE(FailsWith(DrainText(text), "labelled a total"));
    EXPECT_EQ(Must(DrainText(text, {.totals_are_rows = true})).size(), 2);
    EXPECT_EQ(Must(DrainText(text, {}, BadCells::kSkip)).size(), 2);
  }
  EXPECT_EQ(Must(DrainText("k,x\na,1\nAll,1\nb,1\n")).size(), 3);
}

TEST(CsvSource, SaysHowToGoOnWithParquet) {
  EXPECT_TRUE(FailsWith(DrainText("PAR1\x15\x04"), "optnoise.release"));
}

}  // namespace
}  // namespace optnoise::internal
