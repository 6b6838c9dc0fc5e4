// The options that 'respond' and 'estimate' share, and must be given alike.
#pragma once

#include <absl/status/statusor.h>

#include "optnoise/mechanisms/response/categories.h"
#include "optnoise/mechanisms/response/protocol.h"
#include "optnoise/tools/cli/options/parsers.h"

namespace optnoise::cli {

struct SurveyQuestion {
  Categories categories;
  ResponseRequest request;
};

struct SurveyOptions : Options {
  using Options::Options;

  absl::StatusOr<SurveyQuestion> Read() const;

  List<std::string> categories{
      this,
      {"--categories", "a,b", "Every possible answer. The list is public", Option::kRequired},
      AsText()};
  Single<double> epsilon{
      this, {"--epsilon", "E", "The privacy loss of one answer", Option::kRequired}, AsEpsilon()};
  Single<Protocol> protocol{
      this,
      {"--protocol", "NAME", "auto (default: the least variance), direct, unary or subset"},
      AsWord(ParseProtocol)};
};

// The name of exactly one column.
Parser<std::string> AsSurveyColumn();

}  // namespace optnoise::cli
