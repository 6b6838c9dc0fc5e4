#include "optnoise/tools/python/bindings/noise_request.h"

#include <limits>

#include "optnoise/tools/python/bindings/numbers.h"

namespace optnoise::python {
namespace {

nb::handle OptionOf(const nb::dict& options, const char* name) {
  const nb::handle value = PyDict_GetItemString(options.ptr(), name);
  return value.is_valid() && !value.is_none() ? value : nb::handle();
}

Sensitivity ReadSensitivityOptions(const nb::dict& options) {
  const nb::handle bound = OptionOf(options, "sensitivity");
  const nb::handle count = OptionOf(options, "values_per_person");
  const nb::handle l1 = OptionOf(options, "l1");
  const nb::handle l2 = OptionOf(options, "l2");
  if (bound && count && !l1 && !l2) {
    return Sensitivity::Values(ReadCount(count, "values_per_person"),
                               ReadDouble(bound, "sensitivity", Rounding::kUp));
  }
  if (bound || count || l1.is_valid() == l2.is_valid()) {
    Raise(Invalid("say in one way what a person can change: sensitivity (the most in one value) ",
                  "together with values_per_person (in how many values), or l1, or l2"));
  }
  return l1 ? Sensitivity::L1(ReadDouble(l1, "l1", Rounding::kUp))
            : Sensitivity::L2(ReadDouble(l2, "l2", Rounding::kUp));
}

Loss ReadLossOption(nb::handle loss, const Callback& callback) {
  if (nb::isinstance<nb::str>(loss)) return Take(Loss::Parse(nb::cast<std::string>(loss)));
  if (PyCallable_Check(loss.ptr()) != 0) {
    return Loss::Custom(callback.Returning(ReadFloat, std::numeric_limits<double>::quiet_NaN()));
  }
  std::vector<std::pair<double, double>> pairs;
  if (!nb::try_cast(loss, pairs)) {
    Raise(Invalid("loss must be a name, a function of the error, or (error, loss) pairs"));
  }
  std::vector<Loss::Point> points;
  points.reserve(pairs.size());
  for (const auto& [error, cost] : pairs) points.push_back({error, cost});
  return Loss::Table(std::move(points));
}

}  // namespace

NoiseRequest::NoiseRequest(const nb::dict& options) : loss_callback(OptionOf(options, "loss")) {
  const auto option = [&](const char* name) { return OptionOf(options, name); };
  if (option("epsilon"))
    request.epsilon = ReadDouble(option("epsilon"), "epsilon", Rounding::kDown);
  if (option("delta")) request.delta = ReadDouble(option("delta"), "delta", Rounding::kDown);
  if (option("mu")) request.mu = ReadDouble(option("mu"), "mu", Rounding::kDown);
  request.sensitivity = ReadSensitivityOptions(options);
  if (option("loss")) request.loss = ReadLossOption(option("loss"), loss_callback);
  if (option("dimension")) request.dimension = ReadCount(option("dimension"), "dimension");
  if (option("releases")) request.releases = ReadCount(option("releases"), "releases");
  if (option("gamma")) request.gamma = ReadDouble(option("gamma"), "gamma", Rounding::kNearest);
  if (option("only_adds")) request.only_adds = ReadFlag(option("only_adds"), "only_adds");
  if (option("scales")) {
    for (const nb::handle scale : option("scales")) {
      request.scales.push_back(ReadDouble(scale, "a scale", Rounding::kUp));
    }
  }
  if (option("integer") && ReadFlag(option("integer"), "integer")) type = ValueType::kInteger;
}

}  // namespace optnoise::python
