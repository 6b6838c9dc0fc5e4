// What the user can say about a table where its header leaves doubt.
#pragma once

#include <cstdint>
#include <optional>

#include "optnoise/tools/cli/tables/number_cell.h"

namespace optnoise::cli {

struct TableFormat {
  std::optional<char> separator = {};
  std::optional<DecimalMark> decimal = {};
  std::optional<int64_t> header_line = {};
};

}  // namespace optnoise::cli
