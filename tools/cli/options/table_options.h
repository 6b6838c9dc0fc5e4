// What the user can say about a table where its header leaves doubt.
#pragma once

#include <cstdint>

#include "optnoise/lib/tables/csv/table_format.h"
#include "optnoise/tools/cli/options/parsers.h"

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
  Single<Multiline> multiline{
      this,
      {"--multiline", "RULE",
       "Whether a quoted cell may hold line breaks: yes, no, or checked (default), which refuses "
       "lines that could be rows"},
      AsChoice<Multiline>(
          {{"checked", Multiline::kChecked}, {"yes", Multiline::kYes}, {"no", Multiline::kNo}})};
  Flag totals_are_rows{this, "--totals-are-rows", "A row labelled Total, All or the like is data"};
};

}  // namespace optnoise::cli
