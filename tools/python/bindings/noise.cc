// Mechanisms, the optimizer and comparisons.
#include <cmath>

#include "optnoise/optimizer/comparison/comparison.h"
#include "optnoise/optimizer/comparison/optimality.h"
#include "optnoise/optimizer/least_epsilon.h"
#include "optnoise/tools/audit/trials.h"
#include "optnoise/tools/python/bindings/any_mechanism.h"
#include "optnoise/tools/python/bindings/numbers.h"
#include "optnoise/tools/report/comparison_page.h"

namespace optnoise::python {
namespace {

constexpr const char* kAddNoiseDoc =
    R"(Returns the values plus fresh noise, and leaves them as they were.

Takes a number, a NumPy array, a pandas Series or DataFrame, or a list. All that is passed in one
call is one release. The result has the same form, in float64, or int64 if integer=True.
Raises ValueError, and releases nothing, if a value is missing, NaN or infinite.)";

nb::dict PlanFields(const NoisePlan& plan) {
  const ErrorDistribution error = plan.error();
  nb::dict parameters;
  for (const auto& [name, value] : plan.parameters) parameters[name.c_str()] = value;
  nb::dict fields;
  fields["mechanism"] = plan.mechanism;
  fields["epsilon"] = plan.epsilon;
  fields["delta"] = plan.delta;
  fields["expected_loss"] = plan.expected_loss;
  fields["variance"] = error.Variance();
  fields["mean_absolute_error"] = error.MeanAbsoluteError();
  fields["error_95"] = error.ErrorBar(0.95);
  fields["error_bound"] = error.HardBound();
  fields["grid"] = error.spacing();
  fields["parameters"] = parameters;
  fields["shared_variance"] = error.SharedVariance();
  if (!plan.request.scales.empty()) fields["value_index"] = 0;
  const Optimality optimality = OptimalityOf(plan);
  fields["proven_optimal"] = optimality.proven;
  fields["optimality"] = optimality.reason;
  return fields;
}

nb::dict Optimize(const std::string& family, const nb::dict& options) {
  const NoiseRequest asked(options);
  return PlanFields(
      Take(asked.loss_callback.Run([&] { return PlanNoise(family, asked.request, asked.type); })));
}

nb::dict LeastEpsilon(const std::string& family, const nb::dict& options, nb::handle target) {
  const NoiseRequest asked(options);
  const double most = ReadDouble(target, "target_loss", Rounding::kNearest);
  return PlanFields(Take(asked.loss_callback.Run(
      [&] { return PlanLeastEpsilon(family, asked.request, most, asked.type); })));
}

std::vector<double> ReadEpsilons(const nb::list& given) {
  std::vector<double> epsilons;
  for (const nb::handle one : given)
    epsilons.push_back(ReadDouble(one, "epsilon", Rounding::kDown));
  return epsilons;
}

ComparisonRequest ReadComparison(const NoiseRequest& asked, const nb::dict& how) {
  ComparisonRequest request = {asked.request, asked.type, nb::cast<std::string>(how["mechanism"])};
  if (!how["false_alarm"].is_none()) {
    request.false_alarm = ReadDouble(how["false_alarm"], "false_alarm", Rounding::kNearest);
  }
  request.equal_power = ReadFlag(how["equal_power"], "equal_power");
  return request;
}

nb::dict MeasuredFields(const MeasuredError& measured) {
  nb::dict fields;
  fields["expected_loss"] = measured.expected_loss;
  fields["variance"] = measured.variance;
  fields["mean_absolute_error"] = measured.mean_absolute_error;
  fields["error_95"] = measured.error_95;
  return fields;
}

// For each epsilon: its rows, the reasons for the families left out, and the advice.
nb::list CompareFamilies(const nb::list& given, const nb::dict& options, const nb::dict& how) {
  const NoiseRequest asked(options);
  const std::vector<double> epsilons = ReadEpsilons(given);
  const ComparisonRequest request = ReadComparison(asked, how);
  const bool measures = !how["trials"].is_none();
  const int64_t trials = measures ? ReadCount(how["trials"], "trials") : 0;
  nb::list results;
  for (const Comparison& comparison :
       Take(asked.loss_callback.Run([&] { return Compare(request, epsilons); }))) {
    nb::list rows;
    for (size_t i = 0; i < comparison.plans.size(); ++i) {
      const NoisePlan& plan = comparison.plans[i];
      const nb::dict row = PlanFields(plan);
      row["gain"] = comparison.Gain(plan);
      row["best"] = i == comparison.best;
      if (comparison.false_alarm) {
        row["false_alarm"] = *comparison.false_alarm;
        row["attacker_power"] = comparison.attacker_powers[i];
      }
      if (measures) {
        row["measured"] = MeasuredFields(
            Take(asked.loss_callback.Run([&] { return MeasureError(plan, trials); })));
      }
      rows.append(row);
    }
    nb::dict left_out;
    for (const auto& one : comparison.left_out) left_out[one.mechanism.c_str()] = one.reason;
    results.append(nb::make_tuple(rows, left_out, comparison.recommendation));
  }
  return results;
}

// The page, and its plot of the gain.
std::pair<std::string, std::string> Page(const nb::list& given, const nb::dict& options,
                                         const nb::dict& how) {
  const NoiseRequest asked(options);
  const std::vector<double> epsilons = ReadEpsilons(given);
  const ComparisonRequest request = ReadComparison(asked, how);
  const std::string title =
      how["title"].is_none() ? ComparisonPage::kDefaultTitle : nb::cast<std::string>(how["title"]);
  const ComparisonPage page = Take(asked.loss_callback.Run([&]() -> absl::StatusOr<ComparisonPage> {
    OPTNOISE_ASSIGN_OR_RETURN(std::vector<Comparison> comparisons, Compare(request, epsilons));
    return ComparisonPage::Create(request, std::move(comparisons));
  }));
  return WithoutGil([&] { return std::pair(page.Html(title), page.GainSvg()); });
}

double NotNan(double figure, std::string_view rule) {
  if (std::isnan(figure)) Raise(Invalid(rule));
  return figure;
}

void BindErrorDistribution(nb::module_& module) {
  nb::class_<ErrorDistribution>(module, "ErrorDistribution", "The error of one released value.")
      .def("density", &ErrorDistribution::Density, "error"_a,
           "For integer noise, the chance of exactly this error.")
      .def("cdf", &ErrorDistribution::Cdf, "error"_a, "The chance of this error or a lower one.")
      .def("tail", &ErrorDistribution::Tail, "size"_a, "The chance that abs(error) > size.")
      .def_prop_ro("variance", &ErrorDistribution::Variance)
      .def_prop_ro("shared_variance", &ErrorDistribution::SharedVariance,
                   "The covariance of two values of one release, which does not average out.")
      .def(
          "variance_of_sum",
          [](const ErrorDistribution& error, int64_t values) {
            if (values < 1) Raise(Invalid("values must be at least 1"));
            return error.VarianceOfSum(values);
          },
          "values"_a, "The variance of the sum of so many values of one release.")
      .def(
          "quantile",
          [](const ErrorDistribution& error, double probability) {
            return NotNan(error.Quantile(probability), "probability must be from 0 to 1");
          },
          "probability"_a, "The inverse of cdf.")
      .def(
          "error_bar",
          [](const ErrorDistribution& error, double confidence, int64_t values) {
            return NotNan(error.ErrorBar(confidence, values),
                          "confidence must be from 0 to 1, and values at least 1");
          },
          "confidence"_a = 0.95, "values"_a = 1,
          "A bound that the errors of so many values all keep, with this confidence.");
}

}  // namespace

void BindNoise(nb::module_& module) {
  BindErrorDistribution(module);
  nb::class_<AnyMechanism>(module, "Mechanism")
      .def("__init__",
           [](AnyMechanism* self, const std::string& family, const nb::dict& options) {
             new (self) AnyMechanism(family, NoiseRequest(options));
           })
      .def("add_noise", &AnyMechanism::AddNoise, nb::arg().none(), kAddNoiseDoc,
           nb::sig("def add_noise(self, values, /)"))
      .def("_add_noise_into", &AnyMechanism::AddNoiseInto, nb::arg(), nb::arg().noconvert())
      .def("_plan_fields", [](const AnyMechanism& self) { return PlanFields(self.plan()); })
      .def_prop_ro(
          "integer",
          [](const AnyMechanism& self) { return self.plan().type == ValueType::kInteger; },
          "Whether it takes and gives whole numbers.")
      .def_prop_ro(
          "guarantee", [](const AnyMechanism& self) { return self.plan().guarantee; },
          "What one call of add_noise costs, for account().")
      .def(
          "error",
          [](const AnyMechanism& self, size_t index) {
            const size_t scales = self.plan().request.scales.size();
            if (scales > 0 && index >= scales) Raise(Invalid("there are ", scales, " scales"));
            return self.plan().error(index);
          },
          "index"_a = 0, "The distribution of a value's error. The index picks one of the scales.");
  module.def("optimize", Optimize);
  module.def("least_epsilon", LeastEpsilon);
  module.def("compare", CompareFamilies);
  module.def("comparison_page", Page);
}

}  // namespace optnoise::python
