// How the options of a query are written.
#pragma once

#include "optnoise/mechanisms/queries/query_spec.h"
#include "optnoise/tools/cli/options/option.h"

namespace optnoise::cli {

Parser<BoundedColumn> AsBoundedColumn();  // COL or COL=LO:HI
Parser<ColumnQuantile> AsQuantile();      // 0.9:COL or 0.9:COL=LO:HI
Parser<TotalLimit> AsTotalLimit();        // COL=C
Parser<GroupColumn> AsColumnValues();     // COL=a,b,c
Parser<GroupColumn> AsColumnBins();       // COL=0,5,inf
Parser<RowFilter> AsRowFilter();          // COL>0

}  // namespace optnoise::cli
