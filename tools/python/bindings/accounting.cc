// Guarantees, the accountant, trade-off curves and the calibrator.
#include <array>
#include <cmath>
#include <functional>
#include <limits>
#include <string>

#include "optnoise/lib/privacy/accountant.h"
#include "optnoise/lib/privacy/calibrate.h"
#include "optnoise/lib/privacy/risk.h"
#include "optnoise/tools/python/bindings/callback.h"
#include "optnoise/tools/python/bindings/numbers.h"

namespace optnoise::python {
namespace {

using Ends = std::pair<double, double>;

const char* NeighboursName(Neighbours neighbours) {
  return neighbours == Neighbours::kReplace ? "replace" : "add-remove";
}

// Without a stated relation, each event keeps its own.
Guarantee ReadEvent(nb::handle event, const std::optional<std::string>& relation) {
  const Neighbours neighbours =
      relation == "replace" ? Neighbours::kReplace : Neighbours::kAddRemove;
  if (relation && *relation != NeighboursName(neighbours)) {
    Raise(Invalid("neighbours must be 'add-remove' or 'replace'"));
  }
  Guarantee guarantee;
  if (nb::isinstance<nb::str>(event)) {
    guarantee = Take(Guarantee::Parse(nb::cast<std::string>(event), neighbours));
  } else if (!nb::try_cast(event, guarantee)) {
    Raise(Invalid("an event is a text such as 'laplace:scale=10', or a mechanism's .guarantee"));
  }
  if (!relation || guarantee.neighbours() == neighbours) return guarantee;
  if (neighbours == Neighbours::kAddRemove) {
    Raise(Invalid(guarantee.ToString(), " holds only for neighbours='replace'"));
  }
  return guarantee.Under(neighbours);
}

Guarantee Checked(Guarantee guarantee) {
  Check(guarantee.Check());
  return guarantee;
}

void BindGuarantee(nb::module_& module) {
  nb::class_<Guarantee>(module, "Guarantee", "What a release promises, as account() reads it.")
      .def(
          "__init__",
          [](Guarantee* self, nb::handle event, const std::optional<std::string>& neighbours) {
            new (self) Guarantee(ReadEvent(event, neighbours));
          },
          "event"_a, "neighbours"_a = nb::none())
      .def(
          "repeated",
          [](const Guarantee& self, nb::handle count) {
            return Checked(self.Repeated(ReadCount(count, "count")));
          },
          "count"_a, "All of this, so many times over.")
      .def(
          "sampled",
          [](const Guarantee& self, nb::handle rate) {
            return Checked(self.Sampled(ReadDouble(rate, "rate", Rounding::kUp)));
          },
          "rate"_a, "All of this, run on one secret random sample of the people.")
      .def(
          "__add__",
          [](const Guarantee& self, const Guarantee& other) {
            return Checked(Guarantee::Composed({self, other}));
          },
          "other"_a, nb::is_operator(), "Both releases, on the same people.")
      .def(
          "__eq__", [](const Guarantee& self, const Guarantee& other) { return self == other; },
          "other"_a, nb::is_operator())
      .def("__hash__",
           [](const Guarantee& self) { return std::hash<std::string>()(self.ToString()); })
      .def(
          "describe_risk",
          [](const Guarantee& self) {
            return Take(WithoutGil([&] { return DescribeRisk(self); }));
          },
          "What an attacker can do, in plain words.")
      .def_prop_ro("neighbours",
                   [](const Guarantee& self) { return NeighboursName(self.neighbours()); })
      .def("__str__", &Guarantee::ToString)
      .def("__repr__", [](const Guarantee& self) {
        return Concat("Guarantee('", self.ToString(), "', '", NeighboursName(self.neighbours()),
                      "')");
      });
}

void BindTradeOff(nb::module_& module) {
  nb::class_<TradeOff>(module, "TradeOff", "The best attacker's power at each false-alarm rate.")
      .def("power", &TradeOff::Power, "false_alarm"_a, "Never below the truth.")
      .def("false_alarm", &TradeOff::FalseAlarm, "power"_a, "The least rate with this power.")
      .def(
          "for_group", [](const TradeOff& self, int64_t size) { return Take(self.ForGroup(size)); },
          "size"_a, ReleasesGil(), "The curve for data sets that differ in so many people.")
      .def(
          "compare",
          [](const TradeOff& self, const TradeOff& other) {
            constexpr std::array kNames = {"equal", "more private", "less private", "incomparable"};
            return kNames.at(static_cast<size_t>(Take(self.Compare(other))));
          },
          "other"_a, "'equal', 'more private', 'less private' or 'incomparable'.")
      .def(
          "divergence",
          [](const TradeOff& self, const nb::callable& f) {
            const Callback callback(f);
            const auto at = callback.Returning(ReadFloat, std::numeric_limits<double>::quiet_NaN());
            return callback.Run([&] { return self.Divergence(at); });
          },
          "f"_a, "An estimate of the f-divergence, for a convex f with f(1) = 0.")
      .def_prop_ro("guarantee", &TradeOff::AsGuarantee, "The curve as an event for account().");
}

template <absl::StatusOr<Bounds> (Accountant::*kQuestion)(double) const>
Ends Ask(const Accountant& accountant, double at) {
  const Bounds bounds = Take(WithoutGil([&] { return (accountant.*kQuestion)(at); }));
  return {bounds.lower, bounds.upper};
}

// Questions round as those of the command do: a delta to nearest, like an event's own.
void BindAccountant(nb::module_& module) {
  nb::class_<Accountant>(module, "Accountant")
      .def(
          "__init__",
          [](Accountant* self, const std::vector<Guarantee>& events, double tolerance) {
            new (self) Accountant(Take(Accountant::Create(events, tolerance)));
          },
          ReleasesGil())
      .def(
          "epsilon_bounds",
          [](const Accountant& self, nb::handle delta) {
            const double nearest =
                ToDouble(ReadRational(delta, "delta", Rounding::kDown), Rounding::kNearest);
            const Bounds bounds =
                Take(WithoutGil([&] { return self.EpsilonAtDecimal(nearest); })).epsilon;
            return Ends(bounds.lower, bounds.upper);
          },
          "delta"_a, "(lower, upper) around the least epsilon. The upper end is the guarantee.")
      .def(
          "delta_bounds",
          [](const Accountant& self, nb::handle epsilon) {
            return Ask<&Accountant::Delta>(self, ReadDouble(epsilon, "epsilon", Rounding::kDown));
          },
          "epsilon"_a, "(lower, upper) around the least delta. The upper end is the guarantee.")
      .def(
          "attacker_power",
          [](const Accountant& self, nb::handle rate) {
            return Ask<&Accountant::Power>(self, ReadDouble(rate, "false_alarm", Rounding::kUp))
                .second;
          },
          "false_alarm"_a, "How often, at most, an attacker with this rate detects a person.")
      .def(
          "renyi",
          [](const Accountant& self, nb::handle given) {
            const bool infinite = given.equal(nb::float_(HUGE_VAL));
            const double order = infinite ? HUGE_VAL : ReadDouble(given, "order", Rounding::kUp);
            return Take(WithoutGil([&] { return self.Renyi(order); }));
          },
          "order"_a, "The Rényi divergence, at any order above 0 or at infinity.")
      .def(
          "truncated_cdp_rho",
          [](const Accountant& self, nb::handle given) {
            const double omega = ReadDouble(given, "omega", Rounding::kUp);
            return Take(WithoutGil([&] { return self.TruncatedCdpRho(omega); }));
          },
          "omega"_a, "The least rho for (rho, omega)-truncated CDP.")
      .def("total_variation", &Accountant::TotalVariation, ReleasesGil(), "An upper bound.")
      .def("kl", &Accountant::Kl, ReleasesGil(), "The KL divergence, in nats.")
      .def("zcdp_rho", &Accountant::ZcdpRho, ReleasesGil(), "The least rho for zCDP.")
      .def("gdp_mu", &Accountant::GdpMu, ReleasesGil(), "The least mu for GDP, or infinity.")
      .def("trade_off", &Accountant::Curve, ReleasesGil(), "The whole trade-off curve.")
      .def_prop_ro("neighbours",
                   [](const Accountant& self) { return NeighboursName(self.neighbours()); });
}

double CalibrateWith(nb::handle releases, const PrivacyTarget& target) {
  const Callback callback(releases);
  const auto read = [](nb::handle event) { return ReadEvent(event, std::nullopt); };
  const auto events = callback.Returning<Guarantee>(read, Guarantee::Laplace(-1));
  return Take(callback.Run([&] { return Calibrate(events, target); }));
}

}  // namespace

void BindAccounting(nb::module_& module) {
  BindGuarantee(module);
  BindTradeOff(module);
  BindAccountant(module);
  module.attr("DEFAULT_TOLERANCE") = Accountant::kDefaultTolerance;
  module.def("calibrate", [](nb::handle releases, nb::handle epsilon, nb::handle delta) {
    return CalibrateWith(releases,
                         PrivacyTarget::Dp(ReadDouble(epsilon, "epsilon", Rounding::kDown),
                                           ReadDouble(delta, "delta", Rounding::kDown)));
  });
  module.def("calibrate_to_attacker", [](nb::handle releases, nb::handle power, nb::handle rate) {
    return CalibrateWith(releases,
                         PrivacyTarget::Attacker(ReadDouble(power, "power", Rounding::kDown),
                                                 ReadDouble(rate, "false_alarm", Rounding::kUp)));
  });
}

}  // namespace optnoise::python
