#include "optnoise/tools/python/bindings/bindings.h"

namespace optnoise::python {

void Raise(const absl::Status& status) {
  if (absl::IsCancelled(status)) {
    const WithGil acquired;
    if (PyErr_Occurred() != nullptr) throw nb::python_error();
  }
  const std::string message(status.message());
  if (absl::IsResourceExhausted(status)) throw BudgetExceeded(message);
  throw nb::value_error(message.c_str());
}

}  // namespace optnoise::python

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param): nanobind's signature.
  using namespace optnoise::python;
  nb::set_leak_warnings(false);  // Daemon threads and notebooks hold objects past the exit.
  module.attr("__version__") = OPTNOISE_VERSION;
  const nb::exception<BudgetExceeded> refusal(module, "BudgetExceededError", PyExc_ValueError);
  refusal.attr("__doc__") = "The ledger has too little left. Nothing was charged or released.";
  StopLongCallsAtExit();
  BindAccounting(module);
  BindNoise(module);
  BindChoice(module);
  BindAudit(module);
  BindSurveys(module);
  BindLeakage(module);
  BindLedger(module);
  BindQueries(module);
  BindPublication(module);
}
