#include <absl/strings/str_replace.h>
#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <algorithm>
#include <functional>
#include <random>

#include "optnoise/lib/support/status.h"
#include "optnoise/tests/lib/tables/csv/reading.h"
#include "optnoise/tests/support/status.h"

namespace optnoise::internal {
namespace {

constexpr Multiline kEachMultiline[] = {Multiline::kChecked, Multiline::kYes, Multiline::kNo};

struct Writer {
  enum class Quoting { kNever, kWhereNeeded, kAlways };

  std::string Write(const std::vector<TextRow>& rows) const {
    // Some writers quote only the bytes of their own line end.
    const std::string special = Concat(separator, "\"\n ", line_end);
    std::string text;
    for (const TextRow& row : rows) {
      for (const std::string& cell : row) {
        const bool quoted =
            quoting == Quoting::kAlways ||
            (quoting == Quoting::kWhereNeeded && cell.find_first_of(special) != std::string::npos);
        text += quoted ? '"' + absl::StrReplaceAll(cell, {{"\"", "\"\""}}) + '"' : cell;
        text += &cell == &row.back() ? line_end : Concat(separator);
      }
    }
    return text;
  }

  char separator;
  std::string line_end;
  Quoting quoting;
};

std::vector<Writer> EachWriter() {
  using enum Writer::Quoting;
  std::vector<Writer> writers;
  for (const char separator : {',', ';', '\t', '|'}) {
    for (const char* line_end : {"\n", "\r\n", "\r"}) {
      for (const auto quoting : {kNever, kWhereNeeded, kAlways}) {
        writers.push_back({separator, line_end, quoting});
      }
    }
  }
  return writers;
}

bool IsOther(const TextRow& row) { return row[1].starts_with("other"); }

// A writer that never quotes cannot write a line break: it would write a new row.
TEST(RowSplitter, OnePersonIsRefusedOrLeavesTheOthersAsTheyWere) {
  std::mt19937_64 engine(11);
  const TextRow names = {"note", "person", "remark"};
  int refused = 0;
  int read = 0;
  for (const Writer& writer : EachWriter()) {
    const bool quotes = writer.quoting != Writer::Quoting::kNever;
    std::string alphabet = Concat("x2 \"\"\",;\t|\xFC", writer.separator, writer.separator);
    if (quotes) alphabet += "\n\n";
    if (quotes || writer.line_end != "\r") alphabet += '\r';
    for (int trial = 0; trial < 60; ++trial) {
      std::vector<TextRow> table = {names};
      for (uint64_t i = 0, count = 1 + engine() % 6; i < count; ++i) {
        table.push_back({"a" + RandomText(engine, "b2\"", 2), Concat("other", i),
                         "5" + RandomText(engine, quotes ? "\", " : "\"", 2)});
      }
      const Reading before = ReadRows(writer.Write(table), names);
      ASSERT_EQ(before.rows, std::vector(table.begin() + 1, table.end())) << before.status;
      const size_t own_rows = 1 + engine() % 3;
      for (size_t i = 0; i < own_rows; ++i) {
        const auto cell = [&] {
          const std::string opening = RandomText(engine, "\"", 1);
          return opening + RandomText(engine, alphabet, 7);
        };
        table.insert(table.begin() + 1 + static_cast<ptrdiff_t>(engine() % table.size()),
                     {engine() % 2 == 0 ? cell() : "a", "new", cell()});
      }
      const std::string text = writer.Write(table);
      for (const Multiline multiline :
           {Multiline::kChecked, quotes ? Multiline::kYes : Multiline::kNo}) {
        for (const BadCells bad_cells : {BadCells::kStop, BadCells::kSkip}) {
          Reading after = ReadRows(text, names, {.multiline = multiline}, bad_cells);
          ++(after.status.ok() ? read : refused);
          if (!after.status.ok()) {
            ASSERT_EQ(bad_cells, BadCells::kStop) << text;
            ASSERT_NE(multiline, Multiline::kYes) << text;
            continue;
          }
          const size_t own_rows_read = std::erase_if(after.rows, std::not_fn(IsOther));
          ASSERT_EQ(after.rows, before.rows) << text;
          // Only the holder knows whether lines that could be rows are one cell.
          if (!quotes || bad_cells == BadCells::kStop || multiline == Multiline::kYes) {
            ASSERT_LE(own_rows_read, own_rows) << text;
          }
        }
      }
    }
  }
  EXPECT_GT(refused, 500);
  EXPECT_GT(read, 5000);
}

// Lines that end in CR are scanned a byte at a time, and the others 64 at a time.
TEST(RowSplitter, ReadsTheSameAtAnyBlockSizeAndWithAnyInstructionSet) {
  std::mt19937_64 engine(12);
  const std::vector<std::string> pieces = {"ab,12\n",
                                           "\"a,b\",\"c\"\"\"\n",
                                           "long enough to cross a word,of sixty-four bytes\n",
                                           "\"\",x\n",
                                           "\"",
                                           ",",
                                           "\n",
                                           " ",
                                           "x"};
  const auto targets = hwy::SupportedAndGeneratedTargets();
  size_t rows = 0;
  for (size_t trial = 0; trial < 300; ++trial) {
    hwy::SetSupportedTargetsForTest(targets[trial % targets.size()]);
    std::string text = "p,q\n";
    while (text.size() < 900) text += pieces[engine() % (engine() % 8 == 0 ? pieces.size() : 4)];
    const TableFormat format = {.multiline = kEachMultiline[trial % 3]};
    const BadCells bad_cells = trial % 7 == 0 ? BadCells::kStop : BadCells::kSkip;
    const Reading whole = ReadRows(text, {"p", "q"}, format, bad_cells);
    rows += whole.rows.size();
    for (const char* line_end : {"\n", "\r\n", "\r"}) {
      Reading other = ReadRows(absl::StrReplaceAll(text, {{"\n", line_end}}), {"p", "q"}, format,
                               bad_cells, 1 + engine() % 200);
      for (TextRow& row : other.rows) {
        for (std::string& cell : row) absl::StrReplaceAll({{line_end, "\n"}}, &cell);
      }
      EXPECT_TRUE(other == whole) << text;
    }
  }
  hwy::SetSupportedTargetsForTest(0);
  EXPECT_GT(rows, 5000);
}

TEST(RowSplitter, AStrayQuoteSwallowsNobody) {
  for (const char* between : {"", "2,b\n", "2,b\n\n3,c,d\n", "2,b\nshort\n3,c,c\n4,d,d\n4,e,e\n"}) {
    const std::string text = Concat("id,note\n1,\"feels dizzy\n", between, "5,2\"\n");
    EXPECT_TRUE(FailsWith(ReadRows(text, {"id"}).status, "line 2, column 2: a quote opens here"));
    const Reading skipped = ReadRows(text, {"id", "note"}, {}, BadCells::kSkip);
    EXPECT_EQ(skipped.rows.back(), (TextRow{"5", "2\""}));
    EXPECT_EQ(ReadRows(text, {"id"}, {.multiline = Multiline::kYes}).rows.size(), 1);
  }
}

TEST(RowSplitter, TheLinesOfASkippedCellReachNoOtherRow) {
  const std::string text = "x,y\nnew,\"\n,\"\"\"\nother,1\n\"\n\",new\n";
  const std::vector<TextRow> rows = ReadRows(text, {"x"}, {}, BadCells::kSkip).rows;
  EXPECT_EQ(rows, (std::vector<TextRow>{{"other"}, {"\n"}}));
}

TEST(RowSplitter, ReadsRealCellsOfSeveralLines) {
  for (const char* cell : {"a\nb", "1 High St,\nLeeds", "a\n\nb, c\nd"}) {
    EXPECT_EQ(ReadRows(Concat("x,y\n1,\"", cell, "\"\n"), {"y"}).rows,
              std::vector<TextRow>{{cell}});
  }
}

TEST(RowSplitter, TheHeaderDecidesWhetherAReturnEndsALine) {
  EXPECT_EQ(ReadRows("x\na\rb\r\nc\n", {"x"}).rows, (std::vector<TextRow>{{"a\rb"}, {"c"}}));
  EXPECT_EQ(ReadRows("x\r\na\rb\r\n", {"x"}).rows, std::vector<TextRow>{{"a\rb"}});
  EXPECT_EQ(ReadRows("x\ra\rb\r", {"x"}).rows, (std::vector<TextRow>{{"a"}, {"b"}}));
  EXPECT_EQ(ReadRows("x\r\r\na\r\r\nb\r\r\n", {"x"}).lines, (std::vector<int64_t>{2, 3}));
}

TEST(RowSplitter, SkipsARowPastALimitWhole) {
  std::string lines;
  while (lines.size() <= kMostCellBytes) lines += "a forged row with a long first cell,1\n";
  const std::pair<std::string, Multiline> cases[] = {
      {Concat('"', lines, "\",1"), Multiline::kYes},
      {std::string(kMostRowBytes + 9, 'x') + ",1", Multiline::kChecked},
      {std::string(kMostColumns, ','), Multiline::kChecked}};
  for (const auto& [row, multiline] : cases) {
    const std::string text = Concat("x,y\na,1\n", row, "\nb,2\n");
    EXPECT_TRUE(FailsWith(ReadRows(text, {"x"}, {.multiline = multiline}).status, "limit"));
    const Reading read = ReadRows(text, {"x"}, {.multiline = multiline}, BadCells::kSkip);
    EXPECT_EQ(read.rows, (std::vector<TextRow>{{"a"}, {"b"}}));
    EXPECT_EQ(read.bad_rows, 1);
  }
}

TEST(Header, IsNeverARowOfData) {
  for (const char* pattern :
       {"name,city\nbob,Bern\nWHO,Chur\n", "name\nbob\nWHO\n", ",name,city\n0,WHO,Chur\n",
        "Title\nname,city\nWHO,Chur\n", "id;note\n1;bob, WHO, carl\n",
        "id;note\n1;\"\nWHO;b;c\n\"\n", "id,note\n1,x\rWHO,b,c\n"}) {
    const auto status = [&](const char* who) {
      return ReadRows(absl::StrReplaceAll(pattern, {{"WHO", who}}), {"ann"}).status;
    };
    EXPECT_TRUE(FailsWith(status("ann"), "no column named 'ann'")) << pattern;
    EXPECT_EQ(status("ann"), status("eve"));
  }
}

TEST(Header, IsTheFirstLineWhereRowsMayBeBad) {
  for (const char* text : {"p,g\nbob,b\nann,hi, there\ncy,c\n", "p,g,\nann,a,x\n", "p\nann,x\n"}) {
    EXPECT_TRUE(FailsWith(ReadRows(text, {"ann"}, {}, BadCells::kSkip).status, "line 1,"));
  }
  EXPECT_EQ(ReadRows("Title\np,g\na,b\n", {"g"}, {.header_line = 2}, BadCells::kSkip).rows.size(),
            1);
}

TEST(Header, MayFollowNarrowerTitlesOrASeparatorLine) {
  const std::vector<TextRow> row = {{"1,5"}};
  EXPECT_EQ(ReadRows("By;me\nOn;Monday\n\nx;y;z\n1,5;2;3\n", {"x"}).rows, row);
  EXPECT_EQ(ReadRows("sep=;\nx\n1,5\n", {"x"}).rows, row);
  EXPECT_EQ(ReadRows("\xEF\xBB\xBF\"SEP=:\"\r\nx:y,z\r\n1,5:2\r\n", {"x"}).rows, row);
  std::string titles;
  for (int i = 0; i < kMostTitleRows; ++i) titles += "Title\n";
  EXPECT_EQ(ReadRows(titles + "x;y\n1,5;2\n", {"x"}).rows, row);
  EXPECT_TRUE(
      FailsWith(ReadRows(titles + "Title\nx;y\n", {"x"}).status, "limit of 100 title rows"));
}

}  // namespace
}  // namespace optnoise::internal
