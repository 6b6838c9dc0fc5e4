// Information leakage of tables, channels, events and noise, and the privacy funnel.
#include "optnoise/lib/information/channel.h"
#include "optnoise/lib/information/event_leakage.h"
#include "optnoise/lib/information/funnel.h"
#include "optnoise/lib/information/joint_table.h"
#include "optnoise/lib/information/labelled_rows.h"
#include "optnoise/lib/information/noise_leakage.h"
#include "optnoise/tools/python/bindings/cells.h"
#include "optnoise/tools/python/bindings/numbers.h"
#include "optnoise/tools/python/bindings/table.h"

namespace optnoise::python {
namespace {

using Matrix = std::vector<std::vector<double>>;
using Prior = std::optional<std::vector<double>>;

nb::dict LeakageFields(const Leakage& leakage) {
  nb::dict fields;
  fields["entropy"] = leakage.entropy;
  fields["remaining_entropy"] = leakage.remaining_entropy;
  fields["mutual_information"] = leakage.mutual_information;
  fields["steps"] = leakage.steps;
  fields["prior_guess_success"] = leakage.prior_guess_success;
  fields["best_guess_success"] = leakage.best_guess_success;
  fields["min_entropy_leakage"] = leakage.min_entropy_leakage;
  fields["fano_error"] = leakage.fano_error;
  fields["simple_fano_error"] = leakage.simple_fano_error;
  fields["pooling_error"] = leakage.pooling_error;
  return fields;
}

Distribution PriorOrUniform(const Prior& prior, size_t size) {
  return Take(prior ? Distribution::Make(*prior) : Distribution::Uniform(size));
}

using Variables = std::vector<LabelledColumns::Variable>;

// `how` has the weight's column, the flags, and a function that takes the notices.
LabelledTable ReadLabelled(nb::handle table, const Variables& variables, const nb::dict& how,
                           LabelledRowVisitor visit) {
  const LabelledColumns columns = {variables, nb::cast<std::optional<std::string>>(how["weight"]),
                                   ReadFlag(how["match_case"], "match_case"),
                                   ReadFlag(how["totals_are_rows"], "totals_are_rows")};
  LabelledTable read = ReadTable(
      table, [&](TableSource& source) { return ReadLabelledRows(source, columns, visit); });
  nb::list notices;
  for (const std::string& notice : read.notices) notices.append(ToPythonText(notice));
  CallingPython([&] { how["warn"](notices); });
  return read;
}

// The variables are the secret, then those that are known, then those observed.
nb::dict TableLeakage(nb::handle rows, const Variables& variables, size_t known,
                      const nb::dict& how) {
  if (known >= variables.size()) Raise(Invalid("there must be a secret"));
  JointTable table(known, variables.size() - 1 - known);
  ReadLabelled(rows, variables, how, [&](absl::Span<const int32_t> row, double weight) {
    return table.Add(row, weight);
  });
  if (!how["weight"].is_none())
    return LeakageFields(Take(WithoutGil([&] { return table.Measure(); })));
  const LeakageEstimate estimate = Take(WithoutGil([&] { return table.Estimate(); }));
  nb::dict fields = LeakageFields(estimate.sample);
  fields["bias"] = estimate.bias;
  fields["low"] = estimate.low;
  fields["high"] = estimate.high;
  return fields;
}

struct FunnelRows {
  FunnelRows(nb::handle rows, const Variables& variables, const nb::dict& how) {
    if (variables.size() != 3) Raise(Invalid("a funnel has a secret, data and a useful attribute"));
    const auto add = [this](absl::Span<const int32_t> row, double weight) {
      return table.Add(row[0], row[1], row[2], weight);
    };
    data_values = ReadLabelled(rows, variables, how, add).labels[1].names();
  }

  nb::dict Solve(double keep_bits) const {
    const Funnel funnel = Take(WithoutGil([&] { return SolveFunnel(table, keep_bits); }));
    nb::dict channel;
    for (size_t x = 0; x < funnel.channel.inputs(); ++x) {
      channel[ToPythonText(data_values.at(x))] = funnel.channel[x].probabilities();
    }
    nb::dict fields;
    fields["leaked_bits"] = funnel.leaked_bits;
    fields["useful_bits"] = funnel.useful_bits;
    fields["channel"] = channel;
    fields["data_leaked_bits"] = funnel.data_leaked_bits;
    fields["data_useful_bits"] = funnel.data_useful_bits;
    return fields;
  }

  nb::list Curve(int points) const {
    nb::list curve;
    for (const FunnelPoint& point : Take(WithoutGil([&] { return FunnelCurve(table, points); }))) {
      curve.append(nb::make_tuple(point.useful_bits, point.leaked_bits));
    }
    return curve;
  }

  FunnelTable table;
  std::vector<std::string> data_values;
};

}  // namespace

void BindLeakage(nb::module_& module) {
  module.def("table_leakage", TableLeakage);
  nb::class_<FunnelRows>(module, "FunnelRows")
      .def(nb::init<nb::handle, const Variables&, const nb::dict&>())
      .def("solve", &FunnelRows::Solve)
      .def("curve", &FunnelRows::Curve);
  module.def(
      "event_leakage",
      [](const std::string& event, const Prior& prior) {
        std::optional<Distribution> given;
        if (prior) given = Take(Distribution::Make(*prior));
        return LeakageFields(Take(WithoutGil([&] { return MeasureEventLeakage(event, given); })));
      },
      "event"_a, "prior"_a.none());
  module.def(
      "channel_leakage",
      [](const Matrix& rows, const Prior& prior) {
        return LeakageFields(Take(WithoutGil([&] {
          const Channel channel = Take(Channel::Make(rows));
          return MeasureLeakage(PriorOrUniform(prior, channel.inputs()), channel);
        })));
      },
      "channel"_a, "prior"_a.none());
  module.def(
      "noise_leakage",
      [](const ErrorDistribution& error, const std::vector<double>& values, const Prior& prior) {
        return LeakageFields(Take(WithoutGil(
            [&] { return MeasureLeakage(PriorOrUniform(prior, values.size()), values, error); })));
      },
      "error"_a, "values"_a, "prior"_a.none());
  module.def(
      "channel_capacity",
      [](const Matrix& rows) {
        return WithoutGil([&] { return ChannelCapacity(Take(Channel::Make(rows))).bits; });
      },
      "channel"_a, "The most bits that the channel leaks under any prior.");
  module.def(
      "channel_epsilon",
      [](const Matrix& rows) { return ChannelEpsilon(Take(Channel::Make(rows))); }, "channel"_a,
      ReleasesGil(), "The channel's least epsilon of local differential privacy.");
  module.def(
      "entropy", [](const std::vector<double>& p) { return Entropy(Take(Distribution::Make(p))); },
      "p"_a, "The entropy of a list of probabilities, in bits.");
  module.def(
      "kl_divergence",
      [](const std::vector<double>& p, const std::vector<double>& q) {
        return Take(KlDivergence(Take(Distribution::Make(p)), Take(Distribution::Make(q))));
      },
      "p"_a, "q"_a, "In bits. Infinite if p allows a value that q does not.");
}

}  // namespace optnoise::python
