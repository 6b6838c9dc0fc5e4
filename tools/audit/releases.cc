#include "optnoise/tools/audit/releases.h"

#include <algorithm>
#include <cmath>

#include "optnoise/lib/support/interruption.h"
#include "optnoise/lib/support/status.h"

namespace optnoise {
namespace {

// A fixed map is post-processing, so it cannot raise the bound. Sums of these stay finite.
double FiniteOutcome(double value) {
  constexpr double kFar = 1e300 / NeighbourSamples::kMostValues;
  return std::isnan(value) ? -2 * kFar : std::clamp(value, -kFar, kFar);
}

absl::Status AppendDraw(ReleaseDraw draw, int64_t draws, size_t& width, std::vector<double>& side) {
  OPTNOISE_ASSIGN_OR_RETURN(const std::vector<double> values, draw());
  const auto size = static_cast<int64_t>(values.size());
  if (size < 1 || size > NeighbourSamples::kMostWidth) {
    return Invalid("an audit takes from 1 to ", NeighbourSamples::kMostWidth, " values a draw");
  }
  if (draws > NeighbourSamples::kMostValues / size) {
    return Invalid("this audit takes at most ", NeighbourSamples::kMostValues / size, " draws");
  }
  if (width == 0) width = values.size();
  if (values.size() != width) {
    return Invalid("one release gave ", width, " values and another ", size,
                   ": give NaN for each that is left out");
  }
  for (const double value : values) side.push_back(FiniteOutcome(value));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<AuditResult> AuditDraws(ReleaseDraw on_table, ReleaseDraw on_neighbour, double delta,
                                       int64_t draws, double risk) {
  if (draws < NeighbourSamples::kLeastDraws) {
    return Invalid("an audit needs at least ", NeighbourSamples::kLeastDraws, " draws");
  }
  NeighbourSamples samples = {{}, {}, 0};
  for (int64_t i = 0; i < draws; ++i) {
    OPTNOISE_RETURN_IF_ERROR(CheckInterruption());
    OPTNOISE_RETURN_IF_ERROR(AppendDraw(on_table, draws, samples.width, samples.a));
    OPTNOISE_RETURN_IF_ERROR(AppendDraw(on_neighbour, draws, samples.width, samples.b));
  }
  return AuditSamples(std::move(samples), delta, risk);
}

}  // namespace optnoise
