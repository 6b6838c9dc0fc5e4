// The options that 'respond' and 'estimate' share, and must be given alike.
#pragma once

#include <absl/status/statusor.h>

#include "optnoise/mechanisms/response/categories.h"
#include "optnoise/mechanisms/response/protocol.h"
#include "optnoise/tools/cli/arguments/arguments.h"

namespace optnoise::cli {

struct Survey {
  Categories categories;
  ResponseRequest request;
};

Options SurveyOptions();
absl::StatusOr<Survey> ReadSurvey(const Arguments& arguments);
// The one column that --column names.
absl::StatusOr<std::string> ReadSurveyColumn(const Arguments& arguments);

}  // namespace optnoise::cli
