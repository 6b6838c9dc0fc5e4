#include "optnoise/tools/cli/noise/noise_options.h"

#include <algorithm>

#include "optnoise/lib/support/status.h"
#include "optnoise/optimizer/plan.h"
#include "optnoise/tools/cli/tables/table_input.h"

namespace optnoise::cli {
namespace {

constexpr std::string_view kLossTablePrefix = "table:";

std::string FamiliesInHelp() {
  std::string families;
  for (const std::string_view name : FamilyNames()) {
    families += families.empty() ? Concat(name, " (default)") : Concat(", ", name);
  }
  return families;
}

std::string OneUnlessPrivate(std::string_view help, DataRead data) {
  return Concat(help, data == DataRead::kPrivate ? "" : " (default 1)");
}

absl::StatusOr<Sensitivity> ReadSensitivity(const NoiseOptions& options) {
  const bool per_value = options.sensitivity || options.values_per_person;
  if ((options.l1 && options.l2) || (per_value && (options.l1 || options.l2))) {
    return Invalid("give one sensitivity: --sensitivity with --values-per-person, --l1 or --l2");
  }
  if (options.l1) return Sensitivity::L1(*options.l1);
  if (options.l2) return Sensitivity::L2(*options.l2);
  if (options.data == DataRead::kPrivate && !(options.sensitivity && options.values_per_person)) {
    return Invalid(
        "say what one person can change: --sensitivity S (the most in one cell) together with "
        "--values-per-person K (in how many cells), or --l1 S, or --l2 S");
  }
  return Sensitivity::Values(options.values_per_person.value_or(1),
                             options.sensitivity.value_or(1));
}

absl::StatusOr<Loss> ReadLoss(const LossOption& option, std::optional<DecimalMark> decimal) {
  const std::vector<std::string> files = option.FilesRead();
  if (files.empty()) return Loss::Parse(option.value_or("squared"));
  OPTNOISE_ASSIGN_OR_RETURN(TableReader table,
                            OpenTable(files.front(), {"error", "loss"}, {.decimal = decimal}));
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

LossOption::LossOption(Options* group)
    : Single(group,
             {"--loss", "LOSS",
              "What to minimise: squared (default), absolute, power:P, huber:K, exceeds:T, "
              "quantile:Q, "
              "or table:FILE with columns error,loss"},
             AsText()) {}

std::vector<std::string> LossOption::FilesRead() const {
  const std::string text = value_or("");
  if (!text.starts_with(kLossTablePrefix)) return {};
  return {text.substr(kLossTablePrefix.size())};
}

Single<Rational> EpsilonOption(Options* group) {
  return {group, {"--epsilon", "E", "The privacy loss in total, from 1e-9 to 500"}, AsExact()};
}

NoiseOptions::NoiseOptions(Options* parent, DataRead data_read, const TableOptions* table)
    : Options(parent),
      data(data_read),
      delta(this, {"--delta", "D", "Delta in total (default 0)"}, AsExact()),
      sensitivity(this,
                  {"--sensitivity", "S",
                   OneUnlessPrivate("The most that one person changes a value", data)},
                  AsNumber(Rounding::kUp)),
      values_per_person(this,
                        {"--values-per-person", "K",
                         OneUnlessPrivate("How many values one person can change", data)},
                        AsCount()),
      l1(this, {"--l1", "S", "Instead of those two: the most change in L1 norm"},
         AsNumber(Rounding::kUp)),
      l2(this, {"--l2", "S", "Or the most change in L2 norm"}, AsNumber(Rounding::kUp)),
      only_adds(this, "--only-adds",
                "Adding a person lowers no value, so some noise can be shared"),
      mechanism(this, {"--mechanism", "NAME", FamiliesInHelp()}, AsOneOf(FamilyNames())),
      loss(this),
      integer(this, "--integer", "The values are whole numbers, and so is the noise"),
      gamma(this, {"--gamma", "G", "A fixed staircase shape from 0 to 1, instead of the best"},
            AsNumber(Rounding::kNearest)),
      dimension(this,
                {"--dimension", "D",
                 data == DataRead::kPrivate ? "Refuse a table that has not exactly this many values"
                                            : "How many values are released together"},
                AsCount()),
      releases(this, {"--releases", "K", "How many releases share the total (default 1)"},
               AsCount()),
      table_(table) {
  if (table != nullptr) return;
  decimal_.emplace(this, Option::Usage{"--decimal", "MARK", "point or comma, for a loss table"},
                   AsDecimalMark());
}

absl::StatusOr<AskedNoise> NoiseOptions::ReadWithoutEpsilon() const {
  AskedNoise asked;
  Request& request = asked.request;
  asked.family = mechanism.value_or(std::string(FamilyNames().front()));
  asked.type = integer ? ValueType::kInteger : ValueType::kReal;
  OPTNOISE_ASSIGN_OR_RETURN(request.delta, ReadDelta(delta));
  OPTNOISE_ASSIGN_OR_RETURN(request.sensitivity, ReadSensitivity(*this));
  OPTNOISE_RETURN_IF_ERROR(request.sensitivity.Check());
  const Single<DecimalMark>& decimal = decimal_ ? *decimal_ : table_->decimal;
  OPTNOISE_ASSIGN_OR_RETURN(request.loss, ReadLoss(loss, decimal.optional()));
  OPTNOISE_RETURN_IF_ERROR(request.loss.Check());
  request.releases = releases.value_or(1);
  request.dimension = dimension.optional();
  request.gamma = gamma.optional();
  request.only_adds = static_cast<bool>(only_adds);
  return asked;
}

absl::StatusOr<AskedNoise> NoiseOptions::Read(const Single<Rational>& epsilon) const {
  OPTNOISE_ASSIGN_OR_RETURN(const double rounded, ReadEpsilon(epsilon));
  OPTNOISE_ASSIGN_OR_RETURN(AskedNoise asked, ReadWithoutEpsilon());
  asked.request.epsilon = rounded;
  return asked;
}

}  // namespace optnoise::cli
