#include "optnoise/tools/cli/surveys/survey_options.h"

#include "optnoise/lib/support/status.h"

namespace optnoise::cli {

absl::StatusOr<SurveyQuestion> SurveyOptions::Read() const {
  OPTNOISE_ASSIGN_OR_RETURN(Categories known, Categories::Make(*categories));
  const ResponseRequest request{*epsilon, known.size(), protocol.value_or(Protocol::kAuto)};
  return SurveyQuestion{std::move(known), request};
}

Parser<std::string> AsSurveyColumn() {
  return [](std::string_view name, std::string_view text) -> absl::StatusOr<std::string> {
    OPTNOISE_ASSIGN_OR_RETURN(const std::vector<std::string> columns, SplitList(name, text));
    if (columns.size() != 1) return Invalid(name, " must name the one column of this question");
    return columns.front();
  };
}

}  // namespace optnoise::cli
