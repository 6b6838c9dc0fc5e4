#include "optnoise/lib/tables/csv/internal/csv_batch.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <limits>

#include "optnoise/lib/support/status.h"
#include "optnoise/lib/tables/csv/internal/number_cell.h"

namespace optnoise::internal {
namespace {

// Short numbers are read as one word, with no branch on their length.
static_assert(std::endian::native == std::endian::little);
constexpr size_t kWordDigits = 8;
constexpr uint64_t kEachByte = 0x0101010101010101;
constexpr std::array<double, kWordDigits> kPowersOfTen = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7};

// From 1 to 8 bytes less '0', in the high end of a word. Eight bytes must be readable.
uint64_t DigitWord(const char* first, size_t size) {
  uint64_t word = 0;
  std::memcpy(&word, first, sizeof word);
  return (word ^ ('0' * kEachByte)) << (8 * (kWordDigits - size));
}

// The high bit of each byte that is over 9. One over 0x89 may also set that of the next.
uint64_t NonDigits(uint64_t word) {
  return (word | (word + 0x76 * kEachByte)) & (0x80 * kEachByte);
}

// Joins neighbouring digits, then pairs, then fours.
int64_t DigitsValue(uint64_t word) {
  word = ((word * (10 * 0x100 + 1)) >> 8) & 0x00FF00FF00FF00FF;
  word = ((word * (100 * 0x10000 + 1)) >> 16) & 0x0000FFFF0000FFFF;
  return static_cast<int64_t>((word * (10'000 * 0x100000000 + 1)) >> 32);
}

// Up to 16 digits with no sign or leading zero: the one way in which an integer key is written.
bool ReadPlainInteger(std::string_view cell, int64_t& value) {
  if (cell.size() - 1 >= 2 * kWordDigits || (cell[0] == '0' && cell.size() > 1)) return false;
  if (cell.size() <= kWordDigits) {
    const uint64_t word = DigitWord(cell.data(), cell.size());
    value = DigitsValue(word);
    return NonDigits(word) == 0;
  }
  const uint64_t high = DigitWord(cell.data(), cell.size() - kWordDigits);
  const uint64_t low = DigitWord(cell.data() + cell.size() - kWordDigits, kWordDigits);
  value = DigitsValue(high) * 100'000'000 + DigitsValue(low);
  return (NonDigits(high) | NonDigits(low)) == 0;
}

// Up to 8 digits and marks, where ReadNumberCell would have no doubt. Both sides of the division
// are exact, so it rounds as reading the decimal would.
bool ReadShortNumber(std::string_view cell, DecimalMark mark, double& value) {
  if (cell.empty()) return false;
  const size_t sign = cell[0] == '-' ? 1 : 0;
  const size_t size = cell.size() - sign;
  if (size - 1 >= kWordDigits) return false;
  uint64_t word = DigitWord(cell.data() + sign, size);
  size_t decimals = 0;
  if (const uint64_t others = NonDigits(word); others != 0) {
    decimals = std::countl_zero(others) / 8;
    if (!std::has_single_bit(others) || size == 1) return false;
    const char found = cell[cell.size() - 1 - decimals];
    const bool declared = found == ','
                              ? mark == DecimalMark::kComma
                              : mark == DecimalMark::kPoint || mark == DecimalMark::kUsuallyPoint;
    if ((found != '.' && found != ',') ||
        (!declared && (decimals == 3 || mark != DecimalMark::kEither))) {
      return false;
    }
    const uint64_t whole = (others >> 7) - 1;
    word = (word & whole) << 8 | (word & ~(whole << 8 | 0xFF));
  }
  constexpr std::array<double, 2> kSigns = {1, -1};
  value = kSigns[sign] * static_cast<double>(DigitsValue(word)) / kPowersOfTen[decimals];
  return true;
}

template <class T>
void DropMarked(const std::vector<bool>& marked, std::vector<T>& values) {
  size_t kept = 0;
  for (size_t i = 0; i < values.size(); ++i) {
    if (!marked[i]) values[kept++] = values[i];
  }
  values.resize(kept);
}

}  // namespace

void CsvBatch::Fill(RowSplitter& splitter, const std::vector<ColumnRequest>& columns,
                    BadCells bad_cells) {
  splitter.Fill(block_);
  columns_.resize(columns.size());
  is_bad_.clear();
  for (size_t i = 0; i < columns.size() && block_.rows() > 0; ++i) {
    if (columns[i].use == ColumnUse::kKey) {
      ReadKeys(splitter.header().positions[i], columns_[i]);
    } else {
      ReadNumbers(splitter.header(), i, bad_cells, columns_[i]);
    }
  }
  if (!is_bad_.empty()) DropBadRows();
  batch_.rows = block_.rows();
  batch_.row_numbers = block_.lines;
  batch_.columns.clear();
  for (size_t i = 0; i < columns.size(); ++i) {
    const Column& column = columns_[i];
    if (columns[i].use == ColumnUse::kNumber) {
      batch_.columns.emplace_back(Numbers{column.numbers});
    } else if (column.integers.empty()) {
      batch_.columns.emplace_back(TextKeys{column.texts});
    } else {
      batch_.columns.emplace_back(IntegerKeys{column.integers, {}});
    }
  }
}

void CsvBatch::ReadKeys(size_t position, Column& column) {
  const size_t rows = block_.rows();
  const RowBlock::Column cells = block_.column(position);
  column.integers.resize(rows);
  int64_t* const integers = column.integers.data();
  size_t row = 0;
  while (row < rows && ReadPlainInteger(cells.Bare(row), integers[row])) ++row;
  column.texts.resize(row == rows ? 0 : rows);
  if (row == rows) return;
  column.integers.clear();
  std::string_view* const texts = column.texts.data();
  for (row = 0; row < rows; ++row) texts[row] = cells.Text(row, block_.copies);
}

void CsvBatch::ReadNumbers(const Header& header, size_t index, BadCells bad_cells, Column& column) {
  constexpr double kInfinite = std::numeric_limits<double>::infinity();
  const size_t rows = block_.rows();
  const RowBlock::Column cells = block_.column(header.positions[index]);
  const DecimalMark mark = header.decimal;
  column.numbers.resize(rows);
  double* const values = column.numbers.data();
  for (size_t row = 0; row < rows; ++row) {
    if (ReadShortNumber(cells.Bare(row), mark, values[row])) continue;
    const std::string_view text = cells.Text(row, block_.copies);
    const NumberCell cell = ReadNumberCell(text, mark, scratch_);
    if (cell.kind == NumberKind::kNumber) {
      values[row] = NearestDouble(cell.decimal);
    } else if (cell.kind == NumberKind::kEmpty || cell.kind == NumberKind::kNaN) {
      values[row] = std::numeric_limits<double>::quiet_NaN();
    } else if (cell.kind == NumberKind::kInfinity || cell.kind == NumberKind::kNegativeInfinity) {
      values[row] = cell.kind == NumberKind::kInfinity ? kInfinite : -kInfinite;
    } else if (bad_cells == BadCells::kSkip) {
      is_bad_.resize(rows);
      block_.bad_rows += is_bad_[row] ? 0 : 1;
      is_bad_[row] = true;
    } else {
      // The rows above still go out, so that the first bad cell is the one that is reported.
      is_bad_.resize(rows);
      if (is_bad_[row]) return;
      std::fill(is_bad_.begin() + static_cast<ptrdiff_t>(row), is_bad_.end(), true);
      block_.status = Invalid(header.Place(block_.lines[row], index), ": ",
                              NumberProblem(text, cell.kind, mark));
      block_.is_last = true;
      return;
    }
  }
}

void CsvBatch::DropBadRows() {
  DropMarked(is_bad_, block_.lines);
  DropMarked(is_bad_, block_.first_cells);
  for (Column& column : columns_) {
    DropMarked(is_bad_, column.texts);
    DropMarked(is_bad_, column.integers);
    DropMarked(is_bad_, column.numbers);
  }
}

}  // namespace optnoise::internal
