// The library's errors and notices, as the command words them.
#pragma once

#include <string>
#include <string_view>

namespace optnoise::cli {

// Turns the library's names for settings, such as bad_cells, into options, such as --bad-cells.
std::string WithOptionNames(std::string_view message);

// A line on standard error.
void PrintNotice(std::string_view notice);

}  // namespace optnoise::cli
