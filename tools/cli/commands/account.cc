#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <cmath>

#include "optnoise/lib/privacy/accountant.h"
#include "optnoise/lib/privacy/risk.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/tools/cli/files/file.h"
#include "optnoise/tools/cli/options/command.h"
#include "optnoise/tools/cli/options/parsers.h"
#include "optnoise/tools/cli/output/report.h"

namespace optnoise::cli {
namespace {

absl::StatusOr<double> ParseOrder(std::string_view name, std::string_view text) {
  if (absl::AsciiStrToLower(std::string(text)) == "inf") return HUGE_VAL;
  return AsNumber(Rounding::kUp)(name, text);
}

struct AccountOptions : Options {
  Repeated<std::string> event{
      this, {"event", "EVENT", "A release, or a run of equal ones"}, AsText()};
  InputFiles events{this, "--events", "More events, one a line; # starts a comment"};
  Single<Neighbours> neighbours{this,
                                {"--neighbours", "KIND", "add-remove (the default) or replace"},
                                AsChoice<Neighbours>({{"add-remove", Neighbours::kAddRemove},
                                                      {"replace", Neighbours::kReplace}})};
  // The nearest double, as for an event's delta, so that equal texts are equal.
  Single<double> delta{
      this, {"--delta", "D", "Give the least epsilon at this delta"}, AsNumber(Rounding::kNearest)};
  Single<Rational> epsilon{
      this, {"--epsilon", "E", "Give the least delta at this epsilon"}, AsExact()};
  Single<double> false_alarm{
      this,
      {"--false-alarm", "A", "Give the best attacker's power at this false-alarm rate"},
      AsNumber(Rounding::kNearest)};
  Single<double> renyi{
      this, {"--renyi", "ORDER", "Give the Rényi divergence of this order, or of inf"}, ParseOrder};
  Flag divergences{this, "--divergences", "Give total variation, KL, the GDP mu and the zCDP rho"};
  ReportOptions report{this};
};

constexpr size_t kMostEventFileBytes = size_t{16} << 20;
constexpr double kUsualFalseAlarm = 0.05;
constexpr double kUsualDelta = 1e-6;

absl::Status ReadEventFile(const std::string& path, Neighbours neighbours,
                           std::vector<Guarantee>& events) {
  OPTNOISE_ASSIGN_OR_RETURN(const std::string text, ReadWholeFile(path, kMostEventFileBytes));
  int number = 0;
  for (absl::string_view line : absl::StrSplit(absl::StripPrefix(text, "\xEF\xBB\xBF"), '\n')) {
    ++number;
    line = absl::StripAsciiWhitespace(line.substr(0, line.find('#')));
    // A spreadsheet quotes a cell that holds commas.
    if (absl::ConsumePrefix(&line, "\"")) absl::ConsumeSuffix(&line, "\"");
    if (line.empty()) continue;
    const absl::StatusOr<Guarantee> event = Guarantee::Parse(std::string(line), neighbours);
    if (!event.ok()) return Invalid(path, ", line ", number, ": ", event.status().message());
    events.push_back(*event);
  }
  return absl::OkStatus();
}

absl::StatusOr<Accountant> ReadEvents(const AccountOptions& options) {
  const Neighbours neighbours = options.neighbours.value_or(Neighbours::kAddRemove);
  std::vector<Guarantee> events;
  for (const std::string& text : *options.event) {
    OPTNOISE_ASSIGN_OR_RETURN(events.emplace_back(), Guarantee::Parse(text, neighbours));
  }
  for (const std::string& path : *options.events) {
    OPTNOISE_RETURN_IF_ERROR(ReadEventFile(path, neighbours, events));
  }
  if (events.empty()) return Invalid("give at least one event, such as laplace:scale=10,count=100");
  // Sensitivity 1 means something else under each relation, so only the user can say which holds.
  const auto differs = [&](const Guarantee& event) { return event.neighbours() != neighbours; };
  if (std::any_of(events.begin(), events.end(), differs) &&
      (options.neighbours || !std::all_of(events.begin(), events.end(), differs))) {
    return Invalid(
        "a response event is for neighbours that replace one person's data: give "
        "--neighbours replace if every event holds for those");
  }
  // Several questions share the time: twice the tolerance is half the work for each.
  int questions = options.divergences ? 2 : 0;
  questions += (options.delta ? 1 : 0) + (options.epsilon ? 1 : 0);
  if (options.false_alarm || !options.report.json.given()) ++questions;
  return Accountant::Create(events, Accountant::kDefaultTolerance * (questions > 2 ? 2 : 1));
}

// Readable reports show 10 digits, which must not move a bound to the wrong side of the truth.
double Shown(double bound, Rounding rounding, const AccountOptions& options) {
  if (options.report.json.given() || !std::isfinite(bound)) return bound;
  const std::string text = absl::StrFormat("%.9e", bound);
  double nearest = 0;
  int exponent = 0;
  if (!absl::SimpleAtod(text, &nearest) ||
      !absl::SimpleAtoi(text.substr(text.find('e') + 1), &exponent)) {
    return bound;
  }
  const double unit = std::pow(10, exponent - 9);
  if (rounding == Rounding::kUp) return nearest < bound ? nearest + unit : nearest;
  return nearest > bound ? nearest - unit : nearest;
}

void AddUpper(const std::string& key, double upper, const AccountOptions& options, Report& report) {
  report.Set(key, Shown(upper, Rounding::kUp, options));
}

void AddBounds(const std::string& key, Bounds bounds, const AccountOptions& options,
               Report& report) {
  AddUpper(key, bounds.upper, options, report);
  report.Set(key + "_lower", Shown(bounds.lower, Rounding::kDown, options));
}

absl::Status AddEpsilon(const Accountant& total, double delta, const AccountOptions& options,
                        Report& report) {
  OPTNOISE_ASSIGN_OR_RETURN(EpsilonAtDelta found, total.EpsilonAtDecimal(delta));
  const double shown = found.delta > delta ? Shown(found.delta, Rounding::kUp, options) : delta;
  // Epsilon falls steeply here, so the lower bound must be for the delta as it is shown.
  if (shown > found.delta) found.epsilon.lower = total.Epsilon(shown).value_or(Bounds()).lower;
  report.Set("at_delta", shown);
  AddBounds("epsilon", found.epsilon, options, report);
  return absl::OkStatus();
}

absl::Status AddEpsilonAndDelta(const Accountant& total, const AccountOptions& options,
                                Report& report) {
  if (options.epsilon) {
    const double epsilon = ToDouble(*options.epsilon, Rounding::kDown);
    OPTNOISE_ASSIGN_OR_RETURN(const Bounds delta, total.Delta(epsilon));
    report.Set("at_epsilon", ToDouble(*options.epsilon, Rounding::kNearest));
    AddBounds("delta", delta, options, report);
  }
  const bool asked_nothing =
      !options.epsilon && !options.false_alarm && !options.renyi && !options.divergences;
  if (options.delta || asked_nothing) {
    return AddEpsilon(total, options.delta.value_or(kUsualDelta), options, report);
  }
  return absl::OkStatus();
}

absl::Status AddDivergences(const Accountant& total, const AccountOptions& options,
                            Report& report) {
  if (options.renyi) {
    const double order = *options.renyi;
    OPTNOISE_ASSIGN_OR_RETURN(const double renyi, total.Renyi(order));
    report.Set("renyi_order", order);
    AddUpper("renyi", renyi, options, report);
  }
  if (options.divergences) {
    AddUpper("total_variation", total.TotalVariation(), options, report);
    AddUpper("kl", total.Kl(), options, report);
    AddUpper("gdp_mu", total.GdpMu(), options, report);
    AddUpper("zcdp_rho", total.ZcdpRho(), options, report);
  }
  return absl::OkStatus();
}

absl::Status RunAccount(const AccountOptions& options) {
  OPTNOISE_ASSIGN_OR_RETURN(Output output, Output::Open(options.report.output));
  OPTNOISE_ASSIGN_OR_RETURN(const Accountant total, ReadEvents(options));
  Report report;
  report.Set("neighbours", total.neighbours() == Neighbours::kReplace ? "replace" : "add-remove");
  OPTNOISE_RETURN_IF_ERROR(AddEpsilonAndDelta(total, options, report));
  OPTNOISE_RETURN_IF_ERROR(AddDivergences(total, options, report));
  const bool readable = !options.report.json.given();
  if (readable || options.false_alarm) {
    const double rate = options.false_alarm.value_or(kUsualFalseAlarm);
    OPTNOISE_ASSIGN_OR_RETURN(const Bounds power, total.Power(rate));
    report.Set("false_alarm", rate);
    AddUpper("attacker_power", power.upper, options, report);
    if (readable)
      output.Write(DescribeDetections({{rate, power.upper}}, total.neighbours()) + "\n\n");
  }
  return PrintReport(report, options.report, output);
}

}  // namespace

Command AccountCommand() {
  return {
      .name = "account",
      .summary = "Work out what several releases cost together, and what an attacker can do",
      .details =
          "An event is gaussian:sigma=S, laplace:scale=B or staircase:epsilon=E,gamma=G (each at "
          "sensitivity 1), gdp:mu=M, zcdp:rho=R, dp:epsilon=E,delta=D or "
          "response:epsilon=E,categories=K. Add "
          ",count=N for repeats, and ,sample=Q if each repeat sees its own secret random "
          "sample.\n\n"
          "Every figure is an upper bound, except those named lower. With no question, it gives "
          "epsilon at delta 1e-6.",
      .examples = {"optnoise account laplace:scale=10,count=100 gaussian:sigma=5 --delta 1e-6",
                   "optnoise account gaussian:sigma=1,sample=0.01,count=10000 --false-alarm 0.01"},
      .run = RunAccount};
}

}  // namespace optnoise::cli
