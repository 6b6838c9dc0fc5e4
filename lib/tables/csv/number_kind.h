// What a cell holds, when it is read as a number.
#pragma once

#include <string_view>

namespace optnoise {

enum class NumberKind {
  kNumber,
  kEmpty,
  kNaN,       // Also NA, N/A, #N/A and NULL.
  kInfinity,  // Also a number past the range of doubles.
  kNegativeInfinity,
  kAmbiguous,
  kOtherMark,  // A number only under the other decimal mark.
  kPastLimit,  // A number with too many characters, or too large an exponent.
  kText,
};

struct NumberCell {
  NumberKind kind;
  // For kNumber: text that ExactValue::FromDecimal accepts.
  std::string_view decimal = {};
};

}  // namespace optnoise
