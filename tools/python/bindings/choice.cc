// Private choice among candidates, and above-threshold.
#include "optnoise/mechanisms/choice/above_threshold.h"
#include "optnoise/mechanisms/choice/chooser.h"
#include "optnoise/tools/python/bindings/numbers.h"

namespace optnoise::python {
namespace {

ChoiceRule ReadChoiceRule(std::string_view name) {
  if (name == "permute-and-flip") return ChoiceRule::kPermuteAndFlip;
  if (name == "exponential") return ChoiceRule::kExponential;
  Raise(Invalid("the rule must be 'permute-and-flip' or 'exponential', not '", name, "'"));
}

// Nothing unless doubles hold every item.
std::optional<std::vector<double>> ScoresAsDoubles(const nb::tuple& items) {
  std::vector<double> scores;
  scores.reserve(items.size());
  for (const nb::handle item : items) {
    if (PyFloat_Check(item.ptr())) {
      scores.push_back(PyFloat_AS_DOUBLE(item.ptr()));
    } else if (const std::optional<int64_t> whole = AsInt64(item); whole && FitsDouble(*whole)) {
      scores.push_back(static_cast<double>(*whole));
    } else {
      return std::nullopt;
    }
  }
  return scores;
}

// The scores are a list, or an array of float64 or int64.
std::vector<size_t> ChooseTop(const Chooser& chooser, nb::handle given) {
  const auto choose = [&](const auto& scores) {
    return Take(WithoutGilIfLong(scores.size(), [&] { return chooser.ChooseTop(scores); }));
  };
  if (nb::isinstance<nb::list>(given)) {
    const nb::tuple items(given);
    if (const auto reals = ScoresAsDoubles(items)) return choose(*reals);
    std::vector<ExactValue> exact;
    for (const nb::handle item : items) exact.push_back(ReadExactValue(item));
    return choose(exact);
  }
  const auto array = nb::cast<Array<nb::ro>>(given, /*convert=*/false);
  if (const auto reals = Items<const double>(array)) return choose(*reals);
  return choose(Items<const int64_t>(array).value());
}

}  // namespace

void BindChoice(nb::module_& module) {
  nb::class_<Chooser>(module, "Chooser")
      .def(
          "__init__",
          [](Chooser* self, nb::handle epsilon, nb::handle sensitivity, nb::handle k,
             nb::handle monotone, std::string_view rule) {
            new (self) Chooser(Take(MakeChooser(
                {ReadDouble(epsilon, "epsilon", Rounding::kDown),
                 ReadDouble(sensitivity, "sensitivity", Rounding::kUp), ReadCount(k, "k"),
                 ReadFlag(monotone, "monotone"), ReadChoiceRule(rule)})));
          },
          "epsilon"_a.none(), "sensitivity"_a.none(), "k"_a.none(), "monotone"_a.none(), "rule"_a)
      .def("_choose_top", ChooseTop)
      .def_prop_ro(
          "guarantee", [](const Chooser& self) { return self.guarantee(); },
          "What one call of choose() costs.");

  // The GIL stays held, so threads take turns.
  nb::class_<AboveThreshold>(module, "AboveThreshold")
      .def(
          "__init__",
          [](AboveThreshold* self, nb::handle epsilon, nb::handle sensitivity, nb::handle threshold,
             nb::handle k, nb::handle monotone) {
            new (self) AboveThreshold(
                Take(MakeAboveThreshold({ReadDouble(epsilon, "epsilon", Rounding::kDown),
                                         ReadDouble(sensitivity, "sensitivity", Rounding::kUp),
                                         ReadDouble(threshold, "threshold", Rounding::kNearest),
                                         ReadCount(k, "k"), ReadFlag(monotone, "monotone")})));
          },
          "epsilon"_a.none(), "sensitivity"_a.none(), "threshold"_a.none(), "k"_a.none(),
          "monotone"_a.none())
      .def(
          "test",
          [](AboveThreshold& self, nb::handle value) {
            return Take(self.Test(ReadExactValue(value)));
          },
          "value"_a.none(), "Whether the value is above the threshold, give or take the noise.")
      .def_prop_ro("left", &AboveThreshold::left, "How many more times it may answer True.")
      .def_prop_ro(
          "guarantee", [](const AboveThreshold& self) { return self.guarantee(); },
          "What all its answers cost together.");
}

}  // namespace optnoise::python
