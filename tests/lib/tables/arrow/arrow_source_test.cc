// The Python tests compare every Arrow type, as real engines export it, with Python's own values.
#include "optnoise/lib/tables/arrow/arrow_source.h"

#include <cerrno>
#include <cmath>
#include <variant>

#include "optnoise/lib/support/status.h"
#include "optnoise/lib/tables/csv/csv_source.h"
#include "optnoise/lib/tables/internal/row_keyer.h"
#include "optnoise/mechanisms/queries/query.h"
#include "optnoise/tests/support/status.h"

namespace optnoise {
namespace {

using KeyTexts = std::vector<std::string>;

template <class Cell>
std::string BytesOf(const std::vector<Cell>& cells) {
  return {reinterpret_cast<const char*>(cells.data()), cells.size() * sizeof(Cell)};
}

// An Arrow column over buffers of its own. An empty buffer is absent.
struct TestColumn {
  TestColumn(const char* format, int64_t rows, KeyTexts given) : bytes(std::move(given)) {
    for (const std::string& buffer : bytes)
      buffers.push_back(buffer.empty() ? nullptr : &buffer[0]);
    schema.format = format;
    schema.name = "key";
    array.length = rows;
    array.null_count = -1;
    array.n_buffers = std::ssize(buffers);
    array.buffers = buffers.data();
  }
  TestColumn(const TestColumn&) = delete;

  void Encode(TestColumn& values) {
    schema.dictionary = &values.schema;
    array.dictionary = &values.array;
  }

  KeyTexts bytes;
  std::vector<const void*> buffers;
  ArrowSchema schema = {};
  ArrowArray array = {};
};

// A table of one column that comes `pieces` times, and then ends with the error `code`.
struct TestStream {
  ArrowArrayStream Export() {
    static constexpr auto kSelf = [](auto* lent) {
      return static_cast<TestStream*>(lent->private_data);
    };
    static constexpr auto kRelease = [](auto* lent) {
      --kSelf(lent)->held;
      lent->release = nullptr;
    };
    const auto get_schema = [](ArrowArrayStream* stream, ArrowSchema* out) {
      TestStream* self = kSelf(stream);
      ++self->held;
      *out = {"+s", "", nullptr, 0, 1, &self->schema, nullptr, kRelease, self};
      return 0;
    };
    const auto get_next = [](ArrowArrayStream* stream, ArrowArray* out) {
      TestStream* self = kSelf(stream);
      if (self->pieces-- == 0) return self->code;
      ++self->held;
      *out = {self->array->length - self->skip,
              0,
              self->skip,
              0,
              1,
              nullptr,
              &self->array,
              nullptr,
              kRelease,
              self};
      return 0;
    };
    ++held;
    return {get_schema, get_next, [](ArrowArrayStream*) { return "the cell is secret"; }, kRelease,
            this};
  }

  ArrowSchema* schema;
  ArrowArray* array;
  int pieces = 1;
  int64_t skip = 0;
  int code = 0;
  int held = 0;  // Structures that are not released yet.
};

absl::StatusOr<KeyTexts> ReadCells(TestStream& table, ColumnUse use = ColumnUse::kKey) {
  ArrowArrayStream stream = table.Export();
  OPTNOISE_ASSIGN_OR_RETURN(ArrowSource source, ArrowSource::FromStream(&stream));
  EXPECT_EQ(stream.release, nullptr);
  OPTNOISE_RETURN_IF_ERROR(source.Open({{"key", use}}, BadCells::kStop));
  KeyTexts cells;
  while (true) {
    OPTNOISE_ASSIGN_OR_RETURN(const Batch* batch, source.Next());
    if (batch == nullptr) return cells;
    const auto* numbers = std::get_if<Numbers>(&batch->columns[0]);
    for (size_t row = 0; row < batch->rows; ++row) {
      cells.push_back(numbers != nullptr ? Concat(numbers->values[row])
                                         : KeyText(batch->columns[0], row));
    }
  }
}

absl::StatusOr<KeyTexts> ReadCells(TestColumn& column, ColumnUse use = ColumnUse::kKey) {
  TestStream table = {&column.schema, &column.array};
  return ReadCells(table, use);
}

template <class Cell>
absl::StatusOr<KeyTexts> ReadCells(const char* format, const std::vector<Cell>& cells,
                                   ColumnUse use = ColumnUse::kKey) {
  TestColumn column(format, std::ssize(cells), {"", BytesOf(cells)});
  return ReadCells(column, use);
}

TEST(ArrowSource, SpellsNumbers) {
  EXPECT_EQ(Must(ReadCells<int8_t>("c", {-128, 7})), (KeyTexts{"-128", "7"}));
  EXPECT_EQ(Must(ReadCells<uint64_t>("L", {UINT64_MAX, 7})),
            (KeyTexts{"18446744073709551615", "7"}));
  EXPECT_EQ(Must(ReadCells<double>("g", {7, NAN, -0.0})), (KeyTexts{"7", "", "0"}));
  EXPECT_EQ(Must(ReadCells<double>("g", {7, NAN, 0.1})), (KeyTexts{"7", "", "0.1"}));
  EXPECT_EQ(Must(ReadCells<uint16_t>("e", {0x3E00, 0xC000, 0x7E00})), (KeyTexts{"1.5", "-2", ""}));
  EXPECT_TRUE(
      FailsWith(ReadCells<float>("f", {1, 0x1p24F}), "row 1 (from 0): a float key of 2^24"));
  const std::vector<__int128> units = {700, -5, 0, __int128{1} << 100};
  EXPECT_EQ(Must(ReadCells("d:38,2", units)),
            (KeyTexts{"7", "-0.05", "0", "12676506002282294014967032053.76"}));
  EXPECT_EQ(Must(ReadCells("d:38,2", units, ColumnUse::kNumber)),
            (KeyTexts{"7", "-0.05", "0", Concat(12676506002282294014967032053.76)}));
  EXPECT_EQ(Must(ReadCells<int32_t>("d:9,-2,32", {-12})), KeyTexts{"-1200"});
}

TEST(ArrowSource, SpellsTimes) {
  EXPECT_EQ(Must(ReadCells<int32_t>("tdD", {-719'162, 19'727, 2'932'896})),
            (KeyTexts{"0001-01-01", "2024-01-05", "9999-12-31"}));
  EXPECT_EQ(Must(ReadCells<int64_t>("tsn:", {0, -1})),
            (KeyTexts{"1970-01-01", "1969-12-31 23:59:59.999999"}));
  EXPECT_EQ(Must(ReadCells<int64_t>("tss:-03:30", {0})), KeyTexts{"1969-12-31 20:30:00-03:30"});
  EXPECT_EQ(Must(ReadCells<int64_t>("tDm", {-1, 172'800'000})),
            (KeyTexts{"-1 day, 23:59:59.999000", "2 days, 0:00:00"}));
  EXPECT_EQ(Must(ReadCells<int32_t>("tts", {3661})), KeyTexts{"01:01:01"});
  for (const int64_t far : {INT64_MIN, INT64_MAX}) {
    EXPECT_TRUE(
        FailsWith(ReadCells<int64_t>("tss:+01:00", {0, far}), "row 1 (from 0): a key's year"));
    EXPECT_TRUE(FailsWith(ReadCells<int64_t>("tDs", {far}), "at most 3650000 days"));
  }
  EXPECT_TRUE(FailsWith(ReadCells<int32_t>("tdD", {1}, ColumnUse::kNumber), "not a number"));
  EXPECT_TRUE(FailsWith(ReadCells<int32_t>("tiM", {1}), "column 'key': a column must hold"));
}

TEST(ArrowSource, FollowsOffsetsNullsAndDictionaries) {
  TestColumn texts("u", 4, {"\x0b", BytesOf<int32_t>({0, 1, 3, 6, 10}), "abbcccdddd"});
  EXPECT_EQ(Must(ReadCells(texts)), (KeyTexts{"a", "bb", "", "dddd"}));
  texts.array.offset = 1;
  texts.array.length = 3;
  TestColumn codes("c", 5, {"\x17", BytesOf<int8_t>({2, 2, 0, 99, 1})});
  codes.Encode(texts);
  TestStream table = {&codes.schema, &codes.array, 2, 1};
  EXPECT_EQ(Must(ReadCells(table)), (KeyTexts{"dddd", "bb", "", "", "dddd", "bb", "", ""}));
  EXPECT_EQ(table.held, 0);
  codes.array.null_count = 0;
  EXPECT_TRUE(FailsWith(ReadCells(codes), "row 3 (from 0): its code is not in"));
}

TEST(ArrowSource, ReadsViews) {
  const std::string views =
      BytesOf<int32_t>({2}) + "hi" + std::string(10, '\0') + BytesOf<int32_t>({13, 0, 1, 2});
  TestColumn column("vu", 2, {"", views, "unused", "..thirteen long", BytesOf<int64_t>({6, 15})});
  EXPECT_EQ(Must(ReadCells(column)), (KeyTexts{"hi", "thirteen long"}));
}

TEST(ArrowSource, AnEnginesErrorIsNotQuoted) {
  TestColumn column("l", 1, {"", BytesOf<int64_t>({1})});
  TestStream table = {.schema = &column.schema, .array = &column.array, .code = EIO};
  const absl::Status status = ReadCells(table).status();
  EXPECT_TRUE(FailsWith(status, "the engine that makes the table failed"));
  EXPECT_FALSE(FailsWith(status, "secret"));
  EXPECT_EQ(table.held, 0);
}

TEST(ArrowSource, OnlyRowsThatUseABadEntryAreSkipped) {
  TestColumn days("tdD", 3, {"", BytesOf<int32_t>({1, INT32_MAX, 2})});
  std::vector<int16_t> places(40'000);
  for (size_t row = 0; row < places.size(); ++row) places[row] = static_cast<int16_t>(row % 4 % 3);
  TestColumn codes("s", std::ssize(places), {"", BytesOf(places)});
  codes.Encode(days);
  TestStream table = {&codes.schema, &codes.array};
  ArrowArrayStream stream = table.Export();
  ArrowSource source = Must(ArrowSource::FromStream(&stream));
  internal::RowKeyer keyer(Must(internal::RowSchema::Create(
      {.row_is_person = true, .group_by = {{"key"}}, .bad_cells = BadCells::kSkip})));
  std::vector<int> counts(2);
  Must(keyer.Read(source, [&](const internal::KeyedBatch& batch) {
    for (const uint32_t cell : batch.cells) ++counts.at(cell);
  }));
  EXPECT_EQ(counts, (std::vector{20'000, 10'000}));
  EXPECT_EQ(keyer.CellNames(1), KeyTexts{"1970-01-03"});
  EXPECT_EQ(keyer.Report().bad, 10'000);
}

TEST(ArrowSource, GivesTheTotalsOfACsvFileAndOfSingleRows) {
  // The one column is the person, the group and the value.
  const Query query = Must(Query::Create({.epsilon = 1,
                                          .count = true,
                                          .sums = {{"key", 0, 10}},
                                          .groups_per_person = 1,
                                          .rows_per_group = 100,
                                          .person = "key",
                                          .group_by = {{"key", {}, {0, 1, 2}}}}));
  std::vector<double> cells;
  std::string text = "key\n";
  Accumulator single_rows = Must(query.NewAccumulator());
  for (int row = 0; row < 100; ++row) {
    cells.push_back(row % 10 / 4.0);
    const std::string key = Concat(cells.back());
    text += key + '\n';
    Must(single_rows.Add({key, key, {cells.back()}}));
  }
  TestColumn column("g", std::ssize(cells), {"", BytesOf(cells)});
  TestStream table = {&column.schema, &column.array};
  ArrowArrayStream stream = table.Export();
  ArrowSource arrow = Must(ArrowSource::FromStream(&stream));
  CsvSource csv = CsvSource::FromText(text);
  const std::vector<InsecureGroupTotals> expected = {{"[0, 1)", 4, 40, {{40, 15}}, {}},
                                                     {"[1, 2)", 4, 40, {{40, 55}}, {}}};
  EXPECT_EQ(Must(Must(query.Read(arrow)).InsecureTotals()), expected);
  EXPECT_EQ(Must(Must(query.Read(csv)).InsecureTotals()), expected);
  EXPECT_EQ(Must(Must(single_rows.Finish()).InsecureTotals()), expected);
}

}  // namespace
}  // namespace optnoise
