// Finds the cells of ordinary lines 64 bytes at a time. It gives what ScanRecord would.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace optnoise::internal {

// MarkPlainLines may write this many entries more than the text has bytes.
inline constexpr size_t kSpareMarks = 16;

// Takes lines that end in a line feed, up to the first that is not plain, and returns how many. In
// a plain line every quote opens a cell, closes it or is doubled within it.
//
// `starts` gets the place of each cell, counted from `offset`, and then that of the next line.
// Line i has the cells from first_cells[i] up to first_cells[i + 1]. The text needs the padding
// of a TextWindow.
size_t MarkPlainLines(std::string_view text, char separator, uint32_t offset, uint32_t* starts,
                      uint32_t* first_cells);

}  // namespace optnoise::internal
