// For the same bits, a mechanism must give the same outputs under any floating-point setting as
// under the default one, which the filter's check ties to the fallback.
#include <absl/strings/str_format.h>

#include <bit>
#include <cfenv>
#include <iostream>
#include <random>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/numbers/internal/flush_to_zero.h"
#include "optnoise/lib/random/insecure_bits.h"
#include "optnoise/lib/sampling/internal/targets.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/additive/mechanism.h"
#include "optnoise/tools/audit/exactness/checks.h"
#include "optnoise/tools/audit/noise_cases.h"

namespace optnoise {
namespace {

using internal::DefaultFloatingPoint;

using internal::ForEachSimdTarget;

constexpr int kRoundingModes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
// Each mode, without and with flush-to-zero.
constexpr int kHostSettings = internal::kCanFlushToZero ? 8 : 4;

template <class Work>
auto UnderSetting(int setting, const Work& work) {
  const DefaultFloatingPoint restores_afterward;
  std::fesetround(kRoundingModes[setting % 4]);
  if (setting >= 4) internal::FlushToZero();
  return work();
}

template <Releasable T>
class SettingsCheck {
 public:
  explicit SettingsCheck(uint64_t seed) : engine_(seed) {}

  absl::Status Run(const NoiseCase& test) {
    mechanisms_.clear();
    for (int setting = 0; setting < kHostSettings; ++setting) {
      OPTNOISE_ASSIGN_OR_RETURN(const Mechanism<T> mechanism, UnderSetting(setting, [&] {
                                  return MakeMechanism<T>(test.form, test.request);
                                }));
      mechanisms_.push_back(mechanism);
      const NoisePlan& usual = mechanisms_[0].plan();
      mismatches += mechanism.plan().parameters != usual.parameters ||
                    !(mechanism.guarantee() == usual.guarantee);
    }
    const size_t width = test.request.dimension.value_or(1);
    OPTNOISE_RETURN_IF_ERROR(Compare(AnyInputs(100'000 / width * width), engine_()).status());
    if constexpr (std::is_floating_point_v<T>) return ApproachEdges(width * (width > 8 ? 8 : 32));
    return absl::OkStatus();
  }

  int64_t compared = 0;
  int64_t mismatches = 0;

 private:
  // Half of the reals are near the grid's size, and the rest of any size, subnormals included.
  std::vector<T> AnyInputs(size_t count) {
    std::vector<T> inputs(count);
    const int grid = std::ilogb(mechanisms_[0].error().spacing());
    for (T& input : inputs) {
      const auto digits = static_cast<int64_t>(engine_());
      if constexpr (std::is_integral_v<T>) {
        input = digits >> (engine_() % 64);
      } else {
        const int exponent = engine_() % 2 == 0 ? grid - 70 + static_cast<int>(engine_() % 70)
                                                : static_cast<int>(engine_() % 2100) - 1140;
        input = std::ldexp(static_cast<double>(digits), exponent);
      }
    }
    return inputs;
  }

  // Random inputs almost never show a rounding error. With the bits fixed, this bisects each input
  // toward the point where its output jumps, to well inside the filter's margin of doubt.
  absl::Status ApproachEdges(size_t count) {
    const uint64_t seed = engine_();
    std::vector<double> low(count, 0);
    OPTNOISE_ASSIGN_OR_RETURN(const std::vector<double> start, Compare(low, seed));
    double step = mechanisms_[0].error().spacing();
    for (int halving = 0; halving < 38; ++halving) {
      step /= 2;
      std::vector<double> middle = low;
      for (double& input : middle) input += step;
      OPTNOISE_ASSIGN_OR_RETURN(const std::vector<double> outputs, Compare(middle, seed));
      for (size_t i = 0; i < count; ++i) low[i] = outputs[i] == start[i] ? middle[i] : low[i];
    }
    return absl::OkStatus();
  }

  // Returns the outputs under the default setting.
  absl::StatusOr<std::vector<T>> Compare(const std::vector<T>& inputs, uint64_t seed) {
    std::vector<T> usual;
    for (int setting = 0; setting < kHostSettings; ++setting) {
      std::vector<T> outputs = inputs;
      InsecureBits bits{std::mt19937_64(seed)};
      OPTNOISE_RETURN_IF_ERROR(UnderSetting(setting, [&] {
        return mechanisms_[setting].InsecureAddNoise(absl::MakeSpan(outputs), bits);
      }));
      if (setting == 0) usual = outputs;
      for (size_t i = 0; setting > 0 && i < outputs.size(); ++i) {
        ++compared;
        mismatches += std::bit_cast<uint64_t>(outputs[i]) != std::bit_cast<uint64_t>(usual[i]);
      }
    }
    return usual;
  }

  std::mt19937_64 engine_;
  std::vector<Mechanism<T>> mechanisms_;  // One made under each setting.
};

}  // namespace

absl::Status CheckHostSettings(uint64_t seed) {
  absl::Status status;
  std::cout << kHostSettings - 1 << " other floating-point settings\n"
            << "target       outputs_compared  mismatches\n";
  ForEachSimdTarget([&](const char* target) {
    SettingsCheck<double> reals(seed);
    SettingsCheck<int64_t> integers(seed);
    for (const NoiseCase& test : NoiseCases()) {
      status.Update(test.type == ValueType::kReal ? reals.Run(test) : integers.Run(test));
    }
    const int64_t mismatches = reals.mismatches + integers.mismatches;
    std::cout << absl::StrFormat("%-12s %16d %11d", target, reals.compared + integers.compared,
                                 mismatches)
              << std::endl;
    if (mismatches > 0) status.Update(absl::InternalError("a host's setting changes the output"));
  });
  return status;
}

}  // namespace optnoise
