#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <cmath>

#include "optnoise/lib/privacy/accountant.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/tools/cli/files/file.h"
#include "optnoise/tools/cli/output/report.h"

namespace optnoise::cli {
namespace {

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

absl::StatusOr<Accountant> ReadEvents(const Arguments& arguments) {
  OPTNOISE_ASSIGN_OR_RETURN(const std::string relation,
                            arguments.Choice("--neighbours", {"add-remove", "replace"}));
  const Neighbours neighbours =
      relation == "replace" ? Neighbours::kReplace : Neighbours::kAddRemove;
  std::vector<Guarantee> events;
  for (const std::string& text : arguments.Texts("event")) {
    OPTNOISE_ASSIGN_OR_RETURN(events.emplace_back(), Guarantee::Parse(text, neighbours));
  }
  for (const std::string& path : arguments.Texts("--events")) {
    OPTNOISE_RETURN_IF_ERROR(ReadEventFile(path, neighbours, events));
  }
  if (events.empty()) return Invalid("give at least one event, such as laplace:scale=10,count=100");
  // Sensitivity 1 means something else under each relation, so only the user can say which holds.
  const auto differs = [&](const Guarantee& event) { return event.neighbours() != neighbours; };
  if (std::any_of(events.begin(), events.end(), differs) &&
      (arguments.Has("--neighbours") || !std::all_of(events.begin(), events.end(), differs))) {
    return Invalid(
        "a response event is for neighbours that replace one person's data: give "
        "--neighbours replace if every event holds for those");
  }
  // Several questions share the time: twice the tolerance is half the work for each.
  int questions = arguments.Has("--divergences") ? 2 : 0;
  for (const char* option : {"--delta", "--epsilon"}) questions += arguments.Has(option) ? 1 : 0;
  if (arguments.Has("--false-alarm") || !arguments.Has("--json")) ++questions;
  return Accountant::Create(events, Accountant::kDefaultTolerance * (questions > 2 ? 2 : 1));
}

// Rounded up, and never to 100% unless it is.
std::string PercentAtMost(double share) {
  const double percent = 100 * share;
  if (percent == 0) return "0%";
  const double unit =
      std::pow(10, std::floor(std::log10(std::min(percent, 100 - percent) + 1e-300)) - 1);
  return absl::StrFormat("%.10g%%", std::min(std::ceil(percent / unit - 1e-7) * unit, 100.0));
}

std::string RiskSentence(double false_alarm, double power, Neighbours neighbours) {
  const char* secret = neighbours == Neighbours::kReplace
                           ? "tell which of two records is a person's"
                           : "detect that a person is in the data";
  const std::string alarms = absl::StrFormat("%.10g%%", 100 * false_alarm);
  if (power > 1 - 1e-9) {
    return Concat("These releases promise no protection: at ", alarms,
                  " false alarms, an attacker may be able to ", secret, " every time.\n");
  }
  return Concat("At ", alarms, " false alarms, no attacker can ", secret, " more than ",
                PercentAtMost(power), " of the time. A blind guess succeeds ", alarms,
                " of the time.\n");
}

// Readable reports show 10 digits, which must not move a bound to the wrong side of the truth.
double Shown(double bound, Rounding rounding, const Arguments& arguments) {
  if (arguments.Has("--json") || !std::isfinite(bound)) return bound;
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

void AddUpper(const std::string& key, double upper, const Arguments& arguments, Report& report) {
  report.Set(key, Shown(upper, Rounding::kUp, arguments));
}

void AddBounds(const std::string& key, Bounds bounds, const Arguments& arguments, Report& report) {
  AddUpper(key, bounds.upper, arguments, report);
  report.Set(key + "_lower", Shown(bounds.lower, Rounding::kDown, arguments));
}

// A delta that equals the events' own total in decimals can fall just short of it in doubles: the
// two deltas, the rate and two products are rounded by 2^-52 at most, and so is each sum. Where
// only that makes epsilon infinite, the report is for the total, and says so in `at_delta`.
absl::Status AddEpsilon(const Accountant& total, double delta, const Arguments& arguments,
                        Report& report) {
  constexpr double kDecimalAllowance = 1e-14;  // Those five roundings, and forty sums.
  OPTNOISE_ASSIGN_OR_RETURN(Bounds epsilon, total.Epsilon(delta));
  if (std::isinf(epsilon.upper) && std::isfinite(epsilon.lower) && delta > 0) {
    OPTNOISE_ASSIGN_OR_RETURN(const Bounds own, total.Delta(HUGE_VAL));
    if (own.upper > delta && own.upper < 1 && own.upper <= delta * (1 + kDecimalAllowance)) {
      delta = Shown(own.upper, Rounding::kUp, arguments);
      OPTNOISE_ASSIGN_OR_RETURN(epsilon, total.Epsilon(own.upper));
      // Epsilon falls steeply here, so the lower bound must be for the delta as it is shown.
      if (delta > own.upper) epsilon.lower = total.Epsilon(delta).value_or(Bounds()).lower;
    }
  }
  report.Set("at_delta", delta);
  AddBounds("epsilon", epsilon, arguments, report);
  return absl::OkStatus();
}

absl::Status AddEpsilonAndDelta(const Accountant& total, const Arguments& arguments,
                                Report& report) {
  if (arguments.Has("--epsilon")) {
    OPTNOISE_ASSIGN_OR_RETURN(const double epsilon, arguments.Number("--epsilon", Rounding::kDown));
    OPTNOISE_ASSIGN_OR_RETURN(const Bounds delta, total.Delta(epsilon));
    report.Set("at_epsilon", *arguments.Number("--epsilon", Rounding::kNearest));
    AddBounds("delta", delta, arguments, report);
  }
  const bool asked_nothing = !arguments.Has("--epsilon") && !arguments.Has("--false-alarm") &&
                             !arguments.Has("--renyi") && !arguments.Has("--divergences");
  if (arguments.Has("--delta") || asked_nothing) {
    // The nearest double, as for an event's delta, so that equal texts are equal.
    OPTNOISE_ASSIGN_OR_RETURN(const double delta,
                              arguments.Number("--delta", Rounding::kNearest, kUsualDelta));
    return AddEpsilon(total, delta, arguments, report);
  }
  return absl::OkStatus();
}

absl::Status AddDivergences(const Accountant& total, const Arguments& arguments, Report& report) {
  if (arguments.Has("--renyi")) {
    double order = HUGE_VAL;
    if (absl::AsciiStrToLower(arguments.Text("--renyi")) != "inf") {
      OPTNOISE_ASSIGN_OR_RETURN(order, arguments.Number("--renyi", Rounding::kUp));
    }
    OPTNOISE_ASSIGN_OR_RETURN(const double renyi, total.Renyi(order));
    report.Set("renyi_order", order);
    AddUpper("renyi", renyi, arguments, report);
  }
  if (arguments.Has("--divergences")) {
    AddUpper("total_variation", total.TotalVariation(), arguments, report);
    AddUpper("kl", total.Kl(), arguments, report);
    AddUpper("gdp_mu", total.GdpMu(), arguments, report);
    AddUpper("zcdp_rho", total.ZcdpRho(), arguments, report);
  }
  return absl::OkStatus();
}

absl::Status RunAccount(const Arguments& arguments) {
  OPTNOISE_ASSIGN_OR_RETURN(Output output, Output::Open(arguments));
  OPTNOISE_ASSIGN_OR_RETURN(const Accountant total, ReadEvents(arguments));
  Report report;
  report.Set("neighbours", total.neighbours() == Neighbours::kReplace ? "replace" : "add-remove");
  OPTNOISE_RETURN_IF_ERROR(AddEpsilonAndDelta(total, arguments, report));
  OPTNOISE_RETURN_IF_ERROR(AddDivergences(total, arguments, report));
  const bool readable = !arguments.Has("--json");
  if (readable || arguments.Has("--false-alarm")) {
    OPTNOISE_ASSIGN_OR_RETURN(
        const double rate, arguments.Number("--false-alarm", Rounding::kNearest, kUsualFalseAlarm));
    OPTNOISE_ASSIGN_OR_RETURN(const Bounds power, total.Power(rate));
    report.Set("false_alarm", rate);
    AddUpper("attacker_power", power.upper, arguments, report);
    if (readable) output.Write(RiskSentence(rate, power.upper, total.neighbours()) + "\n");
  }
  return PrintReport(report, arguments, output);
}

}  // namespace

Command AccountCommand() {
  return {
      .name = "account",
      .summary = "Work out what several releases cost together, and what an attacker can do",
      .details =
          "An event is gaussian:sigma=S, laplace:scale=B or staircase:epsilon=E,gamma=G (each at "
          "sensitivity 1), gdp:mu=M, dp:epsilon=E,delta=D or response:epsilon=E,categories=K. Add "
          ",count=N for repeats, and ,sample=Q if each repeat sees its own secret random "
          "sample.\n\n"
          "Every figure is an upper bound, except those named lower. With no question, it gives "
          "epsilon at delta 1e-6.",
      .examples = {"optnoise account laplace:scale=10,count=100 gaussian:sigma=5 --delta 1e-6",
                   "optnoise account gaussian:sigma=1,sample=0.01,count=10000 --false-alarm 0.01"},
      .options = Join(
          {{{"event", "EVENT", "A release, or a run of equal ones", Option::kRepeated},
            {"--events", "FILE", "More events, one a line; # starts a comment", Option::kRepeated},
            {"--neighbours", "KIND", "add-remove (the default) or replace"},
            {"--delta", "D", "Give the least epsilon at this delta"},
            {"--epsilon", "E", "Give the least delta at this epsilon"},
            {"--false-alarm", "A", "Give the best attacker's power at this false-alarm rate"},
            {"--renyi", "ORDER", "Give the Rényi divergence of this order, or of inf"},
            {"--divergences", "", "Give total variation, KL, the GDP mu and the zCDP rho"}},
           ReportOptions()}),
      .run = RunAccount};
}

}  // namespace optnoise::cli
