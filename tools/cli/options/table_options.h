// What the user can say about a table where its header leaves doubt.
#pragma once

#include <cstdint>

#include "optnoise/tools/cli/options/parsers.h"
#include "optnoise/tools/cli/tables/table_format.h"

namespace optnoise::cli {

Parser<char> AsSeparator();
Parser<DecimalMark> AsDecimalMark();

struct TableOptions : Options {
  using Options::Options;

  TableFormat format() const;

  Single<char> separator{
      this,
      {"--separator", "NAME", "comma, semicolon, tab or pipe (default: as in the header)"},
      AsSeparator()};
  Single<DecimalMark> decimal{
      this,
      {"--decimal", "MARK", "point or comma, for numbers such as 1,234 that could be either"},
      AsDecimalMark()};
  Single<int64_t> header_line{
      this,
      {"--header-line", "N", "The header's line (default: the first that names the columns)"},
      AsCount()};
};

}  // namespace optnoise::cli
