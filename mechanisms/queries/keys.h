// Which spellings of an identifier mean the same person or group.
#pragma once

#include <string>
#include <string_view>

namespace optnoise {

// One spelling for texts that differ only in what FoldText ignores, in spacing, or in how a number
// is written: " Ann  LEE" is "ann lee", and "007", "7.0" and "+7" are all "7".
std::string CanonicalKey(std::string_view text);

// Whether a cell is blank, or is one of the marks that programs write for no value, such as NULL.
bool IsMissingKey(std::string_view text);

}  // namespace optnoise
