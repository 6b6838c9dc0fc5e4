// The library's errors and notices, as the command words them.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

namespace optnoise::cli {

// Turns the library's names for these settings into options: bad_cells becomes --bad-cells. Every
// error and notice passes through it for the default, which all commands share.
std::string WithOptionNames(std::string_view message,
                            std::initializer_list<std::string_view> settings = {"totals_are_rows"});

// A line on standard error.
void PrintNotice(std::string_view notice);

}  // namespace optnoise::cli
