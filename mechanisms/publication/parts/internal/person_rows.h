// Keeps what a linear statistic needs of each row, to hand it back one person at a time.
//
// With many tables nearly every row is in a cell of the full cross of its own, so there is nothing
// to gain by adding rows up as they come. A row takes 12 bytes, and 8 more for a sum.
#pragma once

#include <absl/functional/function_ref.h>

#include <bit>
#include <cstdint>
#include <vector>

#include "optnoise/lib/tables/internal/row_keyer.h"
#include "optnoise/mechanisms/publication/parts/internal/linear_statistic.h"
#include "optnoise/mechanisms/scaling/internal/size_class.h"

namespace optnoise::internal {

class PersonRows {
 public:
  // One column's code in each of a person's rows.
  struct Codes {
    uint32_t operator[](size_t row) const {
      return static_cast<uint32_t>(words[row * width] >> shift) & mask;
    }

    const uint64_t* words;
    size_t width;
    int shift;
    uint32_t mask;
  };

  struct Person {
    Codes CodesOf(size_t column) const {
      const Field& field = all.fields_[column];
      return {words + field.word, all.width_, field.shift, field.mask};
    }
    double Amount(size_t row) const {
      return all.statistic_.input ? std::bit_cast<double>(words[row * all.width_ + all.code_words_])
                                  : 1;
    }
    // The total in each cell of the full cross. A cell's number is that of one of its rows.
    void ByFinestCell(std::vector<CellAmount>& cells) const;

    const PersonRows& all;
    const uint64_t* words;
    size_t rows;
  };

  explicit PersonRows(const LinearStatistic& statistic);

  void Add(const KeyedBatch& batch);
  // Visits everyone who has been added, with their rows in the order read, and forgets them.
  // Their amounts are scaled to the statistic's limit on rows.
  // It fails only if it is interrupted, and never where each row is a person.
  absl::Status TakePeople(absl::FunctionRef<void(const Person&)> visit);

 private:
  struct Field {
    size_t word = 0;
    int shift = 0;
    uint32_t mask = 0;  // 0 for a column that no table of the statistic has.
  };

  void ScaleToMostRows(uint64_t* words, size_t rows) const;

  const LinearStatistic& statistic_;
  std::vector<Field> fields_;
  size_t code_words_ = 1;
  size_t width_ = 1;              // The words of a row: its codes, and then any amount.
  std::vector<uint32_t> people_;  // Empty if each row is one.
  std::vector<uint64_t> words_;
};

}  // namespace optnoise::internal
