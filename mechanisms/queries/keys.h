// Which spellings of an identifier mean the same person or group.
#pragma once

#include <string>
#include <string_view>

namespace optnoise {

// One spelling for texts that differ only in letter case, in spacing, in invisible characters, or
// in how a number is written: " Ann  LEE" is "ann lee", and "007", "7.0" and "+7" are all "7".
// Bytes that are not UTF-8 are kept as they are.
//
// It leans toward merging. A person who is split in k gets k times the epsilon, while two people
// who are merged share one person's limits and get at most twice the epsilon.
std::string CanonicalKey(std::string_view text);

// Whether a cell is blank, or is one of the marks that programs write for no value, such as NULL.
bool IsMissingKey(std::string_view text);

}  // namespace optnoise
