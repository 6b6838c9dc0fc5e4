// The audit, of our own noise, of samples and of any release.
#include "optnoise/tools/audit/releases.h"
#include "optnoise/tools/python/bindings/any_mechanism.h"
#include "optnoise/tools/python/bindings/numbers.h"

namespace optnoise::python {
namespace {

nb::dict AuditFields(const AuditResult& result) {
  nb::list findings;
  for (const AuditFinding& one : result.findings) {
    findings.append(
        nb::make_tuple(one.kind, one.event, one.share_a, one.share_b, one.epsilon_lower_bound));
  }
  nb::dict fields;
  fields["epsilon_lower_bound"] = result.epsilon_lower_bound;
  fields["epsilon_ceiling"] = result.epsilon_ceiling;
  fields["confidence"] = 1 - kAuditRisk;
  fields["draws"] = result.draws;
  fields["findings"] = findings;
  return fields;
}

nb::dict AuditOwn(const AnyMechanism& any, nb::handle draws) {
  const int64_t count = draws.is_none() ? 0 : ReadCount(draws, "draws");
  return AuditFields(Take(WithoutGil([&] {
    return any.Visit([&](const auto& mechanism) { return AuditMechanism(mechanism, count); });
  })));
}

nb::dict AuditArrays(const Array<const double>& a, const Array<const double>& b, size_t width,
                     nb::handle delta) {
  if (static_cast<int64_t>(std::max(a.size(), b.size())) > NeighbourSamples::kMostValues) {
    Raise(
        Invalid("an audit takes at most ", NeighbourSamples::kMostValues, " values on each input"));
  }
  NeighbourSamples samples = {
      {a.data(), a.data() + a.size()}, {b.data(), b.data() + b.size()}, width};
  const double claimed = ReadDouble(delta, "delta", Rounding::kUp);
  return AuditFields(Take(WithoutGil([&] { return AuditSamples(std::move(samples), claimed); })));
}

nb::dict AuditCallable(nb::handle release, nb::handle table, nb::handle neighbour, nb::handle delta,
                       nb::handle draws) {
  const double claimed = ReadDouble(delta, "delta", Rounding::kUp);
  const int64_t count = ReadCount(draws, "draws");
  const Callback callback(release);
  const auto draw = [&](nb::handle rows) -> absl::StatusOr<std::vector<double>> {
    std::vector<double> values;
    if (callback.Try([&] { values = nb::cast<std::vector<double>>(release(rows)); })) return values;
    return absl::AbortedError("the release raised an exception");
  };
  return AuditFields(
      Take(callback.Run([&] { return AuditRelease(draw, table, neighbour, claimed, count); })));
}

}  // namespace

void BindAudit(nb::module_& module) {
  module.def("audit_mechanism", AuditOwn, "mechanism"_a, "draws"_a.none());
  module.def("audit_samples", AuditArrays);
  module.def("audit_release", AuditCallable, "release"_a, "table"_a.none(), "neighbour"_a.none(),
             "delta"_a, "draws"_a);
}

}  // namespace optnoise::python
