#include "optnoise/tools/audit/trials.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "optnoise/lib/support/interruption.h"
#include "optnoise/tools/audit/repeated_releases.h"

namespace optnoise {
namespace {

double SampleQuantile(std::vector<double>& sizes, double share) {
  const auto rank = static_cast<int64_t>(std::ceil(share * static_cast<double>(sizes.size())));
  const auto place = sizes.begin() + std::max<int64_t>(rank - 1, 0);
  std::nth_element(sizes.begin(), place, sizes.end());
  return *place;
}

template <Releasable T>
absl::StatusOr<MeasuredError> RunTrialsOn(const NoisePlan& plan, int64_t trials,
                                          const std::function<void(double)>& advance) {
  OPTNOISE_ASSIGN_OR_RETURN(const Mechanism<T> mechanism,
                            MakeMechanism<T>(plan.form(), plan.request));
  RepeatedReleases<T> releases(mechanism, 0);
  const Loss& loss = plan.request.loss;
  const bool is_quantile = loss.kind() == Loss::Kind::kQuantile;
  const double weight = 1 / static_cast<double>(trials);
  MeasuredError measured{};
  std::vector<double> sizes;
  sizes.reserve(std::min<size_t>(trials, kMostQuantileTrials));
  for (int64_t left = trials; left > 0;) {
    OPTNOISE_ASSIGN_OR_RETURN(absl::Span<const T> block, releases.Next(left));
    block = block.subspan(0, left);
    for (const T noise : block) {
      const double size = std::abs(static_cast<double>(noise));
      if (!is_quantile) measured.expected_loss += weight * loss.At(size);
      measured.variance += weight * size * size;
      measured.mean_absolute_error += weight * size;
      if (sizes.size() < kMostQuantileTrials) sizes.push_back(size);
    }
    left -= static_cast<int64_t>(block.size());
    OPTNOISE_RETURN_IF_ERROR(CheckInterruption());
    if (advance) advance(static_cast<double>(block.size()));
  }
  measured.error_95 = SampleQuantile(sizes, 0.95);
  if (is_quantile) measured.expected_loss = SampleQuantile(sizes, loss.parameter());
  return measured;
}

}  // namespace

absl::StatusOr<MeasuredError> MeasureError(const NoisePlan& plan, int64_t trials,
                                           const std::function<void(double)>& advance) {
  if (trials < 1 || trials > kMostTrials) return Invalid("trials must be from 1 to ", kMostTrials);
  return plan.type == ValueType::kInteger ? RunTrialsOn<int64_t>(plan, trials, advance)
                                          : RunTrialsOn<double>(plan, trials, advance);
}

}  // namespace optnoise
