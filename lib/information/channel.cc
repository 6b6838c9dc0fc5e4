#include "optnoise/lib/information/channel.h"

#include <algorithm>
#include <cmath>

#include "optnoise/lib/information/internal/uncertainty.h"
#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/support/status.h"

namespace optnoise {
namespace {

using internal::DefaultFloatingPoint;
using internal::kInfinity;
using internal::SummarizeLeakage;
using internal::Uncertainty;

absl::StatusOr<std::vector<std::vector<double>>> ZeroRows(size_t inputs, size_t outputs) {
  if (outputs > Channel::kMostEntries / inputs) {
    return Invalid("the channel would have over ", Channel::kMostEntries, " entries");
  }
  return std::vector<std::vector<double>>(inputs, std::vector<double>(outputs));
}

}  // namespace

absl::StatusOr<Channel> Channel::Make(std::vector<std::vector<double>> rows) {
  if (rows.empty()) return Invalid("a channel needs at least one input");
  const size_t outputs = rows.front().size();
  std::vector<Distribution> checked;
  for (std::vector<double>& row : rows) {
    if (row.size() != outputs) return Invalid("the channel's rows have different lengths");
    absl::StatusOr<Distribution> distribution = Distribution::Make(std::move(row));
    if (!distribution.ok()) {
      return Invalid("channel row ", checked.size(), ": ", distribution.status().message());
    }
    checked.push_back(*std::move(distribution));
  }
  return Channel(std::move(checked));
}

absl::StatusOr<Channel> Compose(const Channel& first, const Channel& second) {
  if (first.outputs() != second.inputs()) {
    return Invalid("the first channel has ", first.outputs(), " outputs, but the second has ",
                   second.inputs(), " inputs");
  }
  OPTNOISE_ASSIGN_OR_RETURN(auto rows, ZeroRows(first.inputs(), second.outputs()));
  for (size_t input = 0; input < first.inputs(); ++input) {
    for (size_t middle = 0; middle < second.inputs(); ++middle) {
      for (size_t output = 0; output < second.outputs(); ++output) {
        rows[input][output] += first[input][middle] * second[middle][output];
      }
    }
  }
  return Channel::Make(std::move(rows));
}

absl::StatusOr<Channel> SideBySide(const Channel& first, const Channel& second) {
  if (first.inputs() != second.inputs()) {
    return Invalid("the channels have ", first.inputs(), " and ", second.inputs(), " inputs");
  }
  OPTNOISE_ASSIGN_OR_RETURN(auto rows,
                            ZeroRows(first.inputs(), first.outputs() * second.outputs()));
  for (size_t input = 0; input < first.inputs(); ++input) {
    size_t output = 0;
    for (const double a : first[input].probabilities()) {
      for (const double b : second[input].probabilities()) rows[input][output++] = a * b;
    }
  }
  return Channel::Make(std::move(rows));
}

absl::StatusOr<Leakage> MeasureLeakage(const Distribution& prior, const Channel& channel) {
  if (prior.size() != channel.inputs()) {
    return Invalid("the prior has ", prior.size(), " values, but the channel has ",
                   channel.inputs(), " inputs");
  }
  Uncertainty after;
  std::vector<double> joint(prior.size());
  for (size_t output = 0; output < channel.outputs(); ++output) {
    for (size_t input = 0; input < prior.size(); ++input) {
      joint[input] = prior[input] * channel[input][output];
    }
    after += Uncertainty::Of(joint);
  }
  return SummarizeLeakage(prior, {after});
}

absl::StatusOr<double> MutualInformation(const Distribution& prior, const Channel& channel) {
  OPTNOISE_ASSIGN_OR_RETURN(const Leakage leakage, MeasureLeakage(prior, channel));
  return leakage.mutual_information;
}

absl::StatusOr<double> ConditionalEntropy(const Distribution& prior, const Channel& channel) {
  OPTNOISE_ASSIGN_OR_RETURN(const Leakage leakage, MeasureLeakage(prior, channel));
  return leakage.remaining_entropy;
}

double ChannelEpsilon(const Channel& channel) {
  const DefaultFloatingPoint floating_point;
  double epsilon = 0;
  for (size_t output = 0; output < channel.outputs(); ++output) {
    double least = 1;
    double most = 0;
    for (size_t input = 0; input < channel.inputs(); ++input) {
      least = std::min(least, channel[input][output]);
      most = std::max(most, channel[input][output]);
    }
    if (most == 0) continue;
    if (least == 0) return kInfinity;
    const double ratio = most / least;
    epsilon =
        std::max(epsilon, std::isinf(ratio) ? std::log(most) - std::log(least) : std::log(ratio));
  }
  return epsilon;
}

}  // namespace optnoise
