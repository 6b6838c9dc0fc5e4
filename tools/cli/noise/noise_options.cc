#include "optnoise/tools/cli/noise/noise_options.h"

#include <algorithm>

#include "optnoise/lib/support/status.h"
#include "optnoise/optimizer/plan.h"
#include "optnoise/tools/cli/tables/table_reader.h"

namespace optnoise::cli {
namespace {

absl::StatusOr<Sensitivity> ReadSensitivity(const Arguments& arguments, Data data) {
  const bool per_value = arguments.Has("--sensitivity") || arguments.Has("--values-per-person");
  const bool l1 = arguments.Has("--l1");
  const bool l2 = arguments.Has("--l2");
  if ((l1 && l2) || (per_value && (l1 || l2))) {
    return Invalid("give one sensitivity: --sensitivity with --values-per-person, --l1 or --l2");
  }
  if (l1 || l2) {
    OPTNOISE_ASSIGN_OR_RETURN(const double norm,
                              arguments.Number(l1 ? "--l1" : "--l2", Rounding::kUp));
    return l1 ? Sensitivity::L1(norm) : Sensitivity::L2(norm);
  }
  if (data == Data::kPrivate &&
      !(arguments.Has("--sensitivity") && arguments.Has("--values-per-person"))) {
    return Invalid(
        "say what one person can change: --sensitivity S (the most in one cell) together with "
        "--values-per-person K (in how many cells), or --l1 S, or --l2 S");
  }
  OPTNOISE_ASSIGN_OR_RETURN(const double bound,
                            arguments.Number("--sensitivity", Rounding::kUp, 1));
  OPTNOISE_ASSIGN_OR_RETURN(const int64_t count, arguments.Count("--values-per-person", 1));
  return Sensitivity::Values(count, bound);
}

absl::StatusOr<Loss> ReadLoss(const Arguments& arguments) {
  const std::string text = arguments.Text("--loss", "squared");
  if (!text.starts_with(kLossTablePrefix)) return Loss::Parse(text);
  // The other format options describe the command's main table.
  OPTNOISE_ASSIGN_OR_RETURN(const TableFormat format, ReadTableFormat(arguments));
  OPTNOISE_ASSIGN_OR_RETURN(
      TableReader table, TableReader::Open(text.substr(kLossTablePrefix.size()), {"error", "loss"},
                                           {.decimal = format.decimal}));
  std::vector<Loss::Point> points;
  while (table.Next()) {
    if (points.size() == Loss::kMostTablePoints) {
      return Invalid(table.name(), " is over the limit of ", Loss::kMostTablePoints,
                     " rows for a loss");
    }
    OPTNOISE_ASSIGN_OR_RETURN(const double error, table.Double(0));
    OPTNOISE_ASSIGN_OR_RETURN(const double loss, table.Double(1));
    points.push_back({error, loss});
  }
  OPTNOISE_RETURN_IF_ERROR(table.status());
  return Loss::Table(std::move(points));
}

}  // namespace

Options NoiseOptions(Data data) {
  const bool is_private = data == Data::kPrivate;
  const char* const one = is_private ? "" : " (default 1)";
  std::string families;
  for (const std::string_view name : FamilyNames()) {
    families += families.empty() ? Concat(name, " (default)") : Concat(", ", name);
  }
  Options options = {
      {"--epsilon", "E", "The privacy loss in total, from 1e-9 to 500"},
      {"--delta", "D", "Delta in total (default 0)"},
      {"--sensitivity", "S", Concat("The most that one person changes a value", one)},
      {"--values-per-person", "K", Concat("How many values one person can change", one)},
      {"--l1", "S", "Instead of those two: the most change in L1 norm"},
      {"--l2", "S", "Or the most change in L2 norm"},
      {"--mechanism", "NAME", families},
      {"--loss", "LOSS",
       "What to minimise: squared (default), absolute, power:P, huber:K, exceeds:T, quantile:Q, "
       "or table:FILE with columns error,loss"},
      {"--integer", "", "The values are whole numbers, and so is the noise"},
      {"--gamma", "G", "A fixed staircase shape from 0 to 1, instead of the best"},
      {"--dimension", "D",
       is_private ? "Refuse a table that has not exactly this many values"
                  : "How many values are released together"},
      {"--releases", "K", "How many releases share the total (default 1)"}};
  if (!is_private) options.push_back({"--decimal", "MARK", "point or comma, for a loss table"});
  return options;
}

absl::StatusOr<NoiseChoice> ReadNoiseChoiceWithoutEpsilon(const Arguments& arguments, Data data) {
  NoiseChoice choice;
  Request& request = choice.request;
  OPTNOISE_ASSIGN_OR_RETURN(choice.family, arguments.Choice("--mechanism", FamilyNames()));
  choice.type = arguments.Has("--integer") ? ValueType::kInteger : ValueType::kReal;
  OPTNOISE_ASSIGN_OR_RETURN(request.delta, arguments.Delta());
  OPTNOISE_ASSIGN_OR_RETURN(request.sensitivity, ReadSensitivity(arguments, data));
  OPTNOISE_RETURN_IF_ERROR(request.sensitivity.Check());
  OPTNOISE_ASSIGN_OR_RETURN(request.loss, ReadLoss(arguments));
  OPTNOISE_RETURN_IF_ERROR(request.loss.Check());
  OPTNOISE_ASSIGN_OR_RETURN(request.releases, arguments.Count("--releases", 1));
  if (arguments.Has("--dimension")) {
    OPTNOISE_ASSIGN_OR_RETURN(request.dimension, arguments.Count("--dimension"));
  }
  if (arguments.Has("--gamma")) {
    OPTNOISE_ASSIGN_OR_RETURN(request.gamma, arguments.Number("--gamma", Rounding::kNearest));
  }
  return choice;
}

absl::StatusOr<NoiseChoice> ReadNoiseChoice(const Arguments& arguments, Data data) {
  OPTNOISE_ASSIGN_OR_RETURN(const double epsilon, arguments.Epsilon());
  OPTNOISE_ASSIGN_OR_RETURN(NoiseChoice choice, ReadNoiseChoiceWithoutEpsilon(arguments, data));
  choice.request.epsilon = epsilon;
  return choice;
}

}  // namespace optnoise::cli
