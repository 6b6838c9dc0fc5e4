#include "optnoise/tools/python/bindings/ledger.h"

#include <optional>
#include <string>

#include "optnoise/mechanisms/ledger/ledger.h"
#include "optnoise/tools/python/bindings/cells.h"
#include "optnoise/tools/python/bindings/numbers.h"

namespace optnoise::python {
namespace {

// A float reads as it does for the noise that it pays for. NumPy's other floats have two readings
// that lie far apart, and are charged the greater.
Rational ReadCost(nb::handle amount, std::string_view name) {
  return ReadRational(amount, name, PyFloat_Check(amount.ptr()) ? Rounding::kDown : Rounding::kUp);
}

nb::dict BudgetFields(const Budget& budget) {
  nb::dict fields;
  fields["epsilon"] = ToFraction(budget.epsilon);
  fields["delta"] = ToFraction(budget.delta);
  fields["mu_squared"] = ToFraction(budget.mu_squared);
  return fields;
}

nb::dict BalanceFields(const LedgerBalance& balance) {
  nb::dict fields;
  fields["epsilon_spent"] = ToFraction(balance.spent.epsilon);
  fields["delta_spent"] = ToFraction(balance.spent.delta);
  fields["epsilon_left"] = ToFraction(balance.left().epsilon);
  fields["delta_left"] = ToFraction(balance.left().delta);
  fields["releases"] = balance.releases;
  fields["mu_squared_spent"] = ToFraction(balance.used.mu_squared);
  fields["mu_squared_left"] = ToFraction((balance.allowance - balance.used).mu_squared);
  fields["rule"] = LedgerRuleName(balance.rule());
  fields["guarantee"] = balance.guarantee().ToString();
  return fields;
}

nb::dict StatementFields(const LedgerStatement& statement) {
  nb::list entries;
  for (const LedgerEntry& entry : statement.entries) {
    const nb::dict fields = BudgetFields(entry.cost);
    fields["time"] = entry.time;
    fields["label"] = ToPythonText(entry.label);
    fields["mechanism"] = ToPythonText(entry.mechanism);
    fields["guarantee"] = entry.guarantee;
    entries.append(fields);
  }
  nb::dict fields = BalanceFields(statement);
  fields["entries"] = entries;
  return fields;
}

Budget ShareOf(const Ledger& ledger, const Rational& part) {
  return Take(WithoutGil([&] { return ledger.Share(part); }));
}

}  // namespace

Budget ReadBudget(const nb::dict& amounts) {
  const auto read = [&](const char* name) {
    return ReadRational(amounts[name], name, Rounding::kDown);
  };
  return {read("epsilon"), read("delta"), amounts.contains("mu_squared") ? read("mu_squared") : 0};
}

void BindLedger(nb::module_& module) {
  module.def("budget_event",
             [](const nb::dict& amounts) { return ReadBudget(amounts).guarantee().ToString(); });
  nb::class_<Ledger>(module, "Ledger")
      .def("__init__",
           [](Ledger* self, const nb::bytes& given) {
             const std::string path(given.c_str(), given.size());
             new (self)
                 Ledger(Take(WithoutGil([&] { return Ledger::Open(path, SignalHandlerRaised); })));
           })
      .def_static("_create",
                  [](const nb::bytes& given, const nb::dict& amounts, nb::handle releases) {
                    const std::string path(given.c_str(), given.size());
                    const Budget total = ReadBudget(amounts);
                    const int64_t count = ReadCount(releases, "releases");
                    Take(WithoutGil([&] { return Ledger::Create(path, total, count); }));
                  })
      .def("_share",
           [](const Ledger& self, nb::handle part) {
             const Budget share = ShareOf(self, ReadRational(part, "share", Rounding::kDown));
             return nb::make_tuple(BudgetFields(share), share.MuDown());
           })
      .def(
          "_charge",
          [](const Ledger& self, nb::handle epsilon, nb::handle delta, nb::handle share,
             const std::string& label, const std::string& mechanism,
             const std::optional<Guarantee>& guarantee) {
            const Budget cost = share.is_none()
                                    ? Budget{ReadCost(epsilon, "epsilon"), ReadCost(delta, "delta")}
                                    : ShareOf(self, ReadCost(share, "share"));
            Check(WithoutGil([&] { return self.Charge(cost, label, mechanism, guarantee); }));
          },
          "epsilon"_a.none(), "delta"_a.none(), "share"_a.none(), "label"_a, "mechanism"_a,
          "guarantee"_a.none())
      .def("_balance",
           [](const Ledger& self) {
             return BalanceFields(Take(WithoutGil([&] { return self.Balance(); })));
           })
      .def("_read", [](const Ledger& self) {
        return StatementFields(Take(WithoutGil([&] { return self.Read(); })));
      });
}

}  // namespace optnoise::python
