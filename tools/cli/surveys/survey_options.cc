#include "optnoise/tools/cli/surveys/survey_options.h"

#include <absl/strings/ascii.h>

#include "optnoise/lib/support/status.h"

namespace optnoise::cli {

Options SurveyOptions() {
  return {{"--categories", "a,b", "Every possible answer. The list is public",
           Option::kRequired | Option::kRepeated},
          {"--epsilon", "E", "The privacy loss of one answer", Option::kRequired},
          {"--protocol", "NAME", "auto (default: the least variance), direct, unary or subset"}};
}

absl::StatusOr<Survey> ReadSurvey(const Arguments& arguments) {
  OPTNOISE_ASSIGN_OR_RETURN(const std::vector<std::string> names, arguments.List("--categories"));
  OPTNOISE_ASSIGN_OR_RETURN(Categories categories, Categories::Make(names));
  OPTNOISE_ASSIGN_OR_RETURN(const double epsilon, arguments.Epsilon());
  OPTNOISE_ASSIGN_OR_RETURN(
      const Protocol protocol,
      ParseProtocol(absl::AsciiStrToLower(arguments.Text("--protocol", "auto"))));
  const ResponseRequest request{epsilon, categories.size(), protocol};
  return Survey{std::move(categories), request};
}

absl::StatusOr<std::string> ReadSurveyColumn(const Arguments& arguments) {
  OPTNOISE_ASSIGN_OR_RETURN(const std::vector<std::string> columns, arguments.List("--column"));
  if (columns.size() != 1) return Invalid("--column must name the one column of this question");
  return columns.front();
}

}  // namespace optnoise::cli
