#include <algorithm>
#include <cmath>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/support/interruption.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/tools/audit/audit.h"

namespace optnoise {
namespace {

using internal::DivideDown;
using internal::SqrtUp;

// The neighbours of zero to try. Under a norm, the change may be in one value or spread over many,
// and which leaks more depends on the noise. Each rounds inward, so it is a true neighbour.
std::vector<std::vector<double>> FurthestNeighbours(const NoisePlan& plan, int64_t dimension) {
  const Sensitivity& sensitivity = plan.request.sensitivity;
  const bool integers = plan.type == ValueType::kInteger;
  const double bound = sensitivity.bound();
  const auto neighbour = [&](int64_t moved, double step) {
    std::vector<double> values(dimension);
    for (int64_t i = 0; i < moved; ++i) {
      const double scale = plan.request.scales.empty() ? 1 : plan.request.scales[i];
      const double value = ToDouble(ToRational(step) * ToRational(scale), Rounding::kDown);
      values[i] = integers ? std::floor(std::min(value, 0x1p62)) : value;
    }
    return values;
  };
  if (sensitivity.kind() == Sensitivity::Kind::kValues) {
    return {neighbour(std::min(sensitivity.count(), dimension), bound)};
  }
  const bool l1 = sensitivity.kind() == Sensitivity::Kind::kL1;
  auto moved = static_cast<double>(dimension);
  if (integers) moved = std::min(moved, std::floor(l1 ? bound : bound * bound));
  if (moved < 2) return {neighbour(1, bound)};
  const double step = DivideDown(bound, l1 ? moved : SqrtUp(moved));
  return {neighbour(1, bound), neighbour(static_cast<int64_t>(moved), step)};
}

// Making doubles of integers is post-processing, so it cannot raise the bound.
template <Releasable T>
absl::StatusOr<std::vector<double>> DrawReleases(const Mechanism<T>& mechanism,
                                                 const std::vector<double>& input, int64_t releases,
                                                 BitSource& bits) {
  OPTNOISE_RETURN_IF_ERROR(CheckInterruption());
  std::vector<T> values(releases * input.size());
  for (size_t at = 0; at < values.size(); at += input.size()) {
    std::copy(input.begin(), input.end(), &values[at]);
  }
  OPTNOISE_RETURN_IF_ERROR(mechanism.InsecureAddNoise(absl::MakeSpan(values), bits));
  if constexpr (std::is_integral_v<T>) {
    return std::vector<double>(values.begin(), values.end());
  } else {
    return values;
  }
}

}  // namespace

template <Releasable T>
absl::StatusOr<AuditResult> AuditMechanism(const Mechanism<T>& mechanism, int64_t draws,
                                           BitSource& bits) {
  constexpr int64_t kUsualValues = 10'000'000;
  const Request& request = mechanism.plan().request;
  const bool is_norm = request.sensitivity.kind() != Sensitivity::Kind::kValues;
  const int64_t dimension = request.dimension.value_or(is_norm ? 2 : request.sensitivity.count());
  if (dimension > NeighbourSamples::kMostWidth / request.releases) {
    return Invalid("an audit takes at most ", NeighbourSamples::kMostWidth,
                   " values a draw, counted over all releases");
  }
  const int64_t width = dimension * request.releases;
  const int64_t most_draws = NeighbourSamples::kMostValues / width;
  if (draws == 0) draws = kUsualValues / width;
  if (draws < NeighbourSamples::kLeastDraws || draws > most_draws) {
    return Invalid("this audit takes from ", NeighbourSamples::kLeastDraws, " to ", most_draws,
                   " draws");
  }
  const std::vector<double> zeros(dimension);
  const std::vector<std::vector<double>> neighbours =
      FurthestNeighbours(mechanism.plan(), dimension);
  const double risk = kAuditRisk / static_cast<double>(neighbours.size());
  AuditResult worst;
  for (const std::vector<double>& neighbour : neighbours) {
    NeighbourSamples samples = {{}, {}, static_cast<size_t>(width)};
    const int64_t releases = draws * request.releases;
    OPTNOISE_ASSIGN_OR_RETURN(samples.a, DrawReleases(mechanism, zeros, releases, bits));
    OPTNOISE_ASSIGN_OR_RETURN(samples.b, DrawReleases(mechanism, neighbour, releases, bits));
    OPTNOISE_ASSIGN_OR_RETURN(AuditResult result,
                              AuditSamples(std::move(samples), request.delta, risk));
    if (result.epsilon_lower_bound >= worst.epsilon_lower_bound) worst = std::move(result);
  }
  return worst;
}

template absl::StatusOr<AuditResult> AuditMechanism(const Mechanism<double>&, int64_t, BitSource&);
template absl::StatusOr<AuditResult> AuditMechanism(const Mechanism<int64_t>&, int64_t, BitSource&);

}  // namespace optnoise
