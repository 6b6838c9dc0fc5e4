// Reads a number as people write it. The result depends on the one cell and the decimal mark,
// never on other rows: otherwise one person's row could change everybody's values.
#pragma once

#include <string>
#include <string_view>

namespace optnoise::cli {

enum class DecimalMark {
  kPoint,         // 1,234.5
  kComma,         // 1.234,5
  kEither,        // Whichever the cell allows. 1.234 and 1,234 are ambiguous.
  kUsuallyPoint,  // A point is decimal, and so is a comma that cannot group. 1,234 is ambiguous.
};

enum class NumberKind {
  kNumber,
  kEmpty,
  kNaN,       // Also NA, N/A, #N/A and NULL.
  kInfinity,  // Also a number past the range of doubles.
  kNegativeInfinity,
  kAmbiguous,
  kOtherMark,  // A number only under the other decimal mark.
  kText,
};

struct NumberCell {
  NumberKind kind;
  // For kNumber: text that ExactValue::FromDecimal accepts. It points into the cell or `scratch`.
  std::string_view decimal = {};
};

NumberCell ReadNumberCell(std::string_view cell, DecimalMark mark, std::string& scratch);

}  // namespace optnoise::cli
