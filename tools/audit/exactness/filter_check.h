// Checks the SIMD filter against the fallback, on every target that this machine runs. The tests
// and the long exactness run share it.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <random>
#include <vector>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/random/insecure_bits.h"
#include "optnoise/lib/sampling/internal/fallback.h"
#include "optnoise/lib/sampling/internal/rounding.h"
#include "optnoise/lib/sampling/internal/targets.h"

namespace optnoise {

struct FilterFindings {
  int64_t decided = 0;     // Outputs that the filter gave, over all targets.
  int64_t undecided = 0;   // And that it left to the fallback.
  int64_t mismatches = 0;  // Outputs that differ from the fallback's.
  // The furthest that a middle lay outside the fallback's enclosure, as a share of its radius.
  double worst_error_share = 0;
};

class FilterCheck {
 public:
  // `narrowing` multiplies the filter's radii, to show that the check can fail.
  FilterCheck(internal::Transform transform, internal::Grid grid, bool integers,
              double narrowing = 1)
      : transform_(std::move(transform)), grid_(grid), integers_(integers), narrowing_(narrowing) {}

  // `words` holds whole groups of draws. With `aim`, reals get inputs that put the sum on, or
  // within a few radii of, the boundary of a cell; otherwise inputs are random.
  void Run(const std::vector<uint64_t>& words, bool aim) {
    std::vector<Filtered> by_target;
    internal::ForEachSimdTarget([&](const char*) { by_target.push_back(Filter(words)); });
    for (size_t draw = 0; draw < words.size() / transform_.uniforms; ++draw) {
      std::vector<uint64_t> own(transform_.uniforms);
      for (size_t i = 0; i < own.size(); ++i) {
        own[i] = words[internal::GroupedIndex(draw, own.size()) + i * internal::kGroup];
      }
      internal::RefinedDraw exact(own);
      exact.Refine(transform_, bits_).IgnoreError();  // The first one draws no bits.
      for (size_t output = 0; output < transform_.outputs; ++output) {
        for (const Filtered& filtered : by_target) {
          MeasureError(filtered.At(draw * transform_.outputs + output), exact.outputs()[output]);
        }
      }
      for (size_t output = 0; output < transform_.outputs; ++output) {
        const size_t at = draw * transform_.outputs + output;
        if (integers_) {
          const auto value = static_cast<int64_t>(engine_()) >> (engine_() % 64);
          const uint64_t low = engine_();
          Expect(integer_cases_, value, low,
                 exact.Integer(transform_, output, 1, grid_, value, low, bits_));
        } else {
          const double value = aim ? AimedInput(by_target[0].At(at)) : RandomInput();
          Expect(real_cases_, value, 0,
                 exact.Real(transform_, output, 1, grid_, ToRational(value), bits_));
        }
      }
    }
    size_t target = 0;
    internal::ForEachSimdTarget([&](const char*) {
      Filtered& filtered = by_target[target++];
      integers_ ? Compare(filtered, integer_cases_) : Compare(filtered, real_cases_);
    });
    real_cases_ = {};
    integer_cases_ = {};
  }

  const FilterFindings& findings() const { return findings_; }

 private:
  struct Filtered {
    internal::Enclosure At(size_t i) const { return {middles[i], radii[i]}; }
    std::vector<double> middles;
    std::vector<double> radii;
  };
  template <class T>
  struct Cases {
    std::vector<T> inputs;
    std::vector<uint64_t> low_bits;
    std::vector<T> outputs;
  };

  Filtered Filter(const std::vector<uint64_t>& words) const {
    const size_t draws = words.size() / transform_.uniforms;
    Filtered result;
    result.middles = result.radii = std::vector<double>(draws * transform_.outputs);
    std::vector<double> scratch(internal::kGroup * transform_.outputs);
    transform_.formula.filter({constants_, transform_.uniforms, transform_.outputs,
                               draws / internal::kGroup, words.data(), result.middles.data(),
                               result.radii.data(), scratch.data()});
    for (double& radius : result.radii) radius *= narrowing_;
    return result;
  }

  void MeasureError(internal::Enclosure filtered, const internal::Interval& exact) {
    const internal::Interval error = exact - filtered.middle;
    const double outside = std::max({0.0, error.Lower(), -error.Upper()});
    if (outside > 0 && filtered.radius < internal::kInfinity) {
      findings_.worst_error_share =
          std::max(findings_.worst_error_share, outside / filtered.radius);
    }
  }

  double RandomInput() {
    const int exponent = static_cast<int>(engine_() % 80) - 10 + grid_.exponent;
    return std::ldexp(std::uniform_real_distribution<double>(-1, 1)(engine_), exponent);
  }

  double AimedInput(internal::Enclosure noise) {
    if (!std::isfinite(noise.middle + noise.radius)) return RandomInput();
    const double miss = std::ldexp(noise.radius / narrowing_, 2 - static_cast<int>(engine_() % 12));
    const double offset = 0.5 - (noise.middle - std::floor(noise.middle));
    return std::ldexp(engine_() % 2 == 0 ? offset + miss : offset - miss, grid_.exponent);
  }

  template <class T>
  void Expect(Cases<T>& cases, T input, uint64_t low_bits, const absl::StatusOr<T>& output) {
    findings_.mismatches += output.ok() ? 0 : 1;
    cases.inputs.push_back(input);
    cases.low_bits.push_back(low_bits);
    cases.outputs.push_back(output.value_or(0));
  }

  template <class T>
  void Compare(Filtered& filtered, const Cases<T>& cases) {
    std::vector<T> values = cases.inputs;
    for (size_t at = 0; at < values.size(); ++at) {
      const internal::Variates noise = {&filtered.middles[at], &filtered.radii[at]};
      size_t end = at;
      if constexpr (std::is_integral_v<T>) {
        end += internal::RoundWhileCertain(noise, grid_, &cases.low_bits[at],
                                           absl::MakeSpan(values).subspan(at));
      } else {
        end += internal::RoundWhileCertain(noise, grid_, absl::MakeSpan(values).subspan(at));
      }
      for (; at < end; ++at) {
        ++findings_.decided;
        findings_.mismatches +=
            std::bit_cast<uint64_t>(values[at]) == std::bit_cast<uint64_t>(cases.outputs[at]) ? 0
                                                                                              : 1;
      }
      findings_.undecided += at < values.size() ? 1 : 0;
    }
  }

  internal::Transform transform_;
  internal::Grid grid_;
  bool integers_;
  double narrowing_;
  std::vector<internal::Enclosure> constants_ = transform_.FilterConstants();
  std::mt19937_64 engine_{1};
  InsecureBits<std::mt19937_64> bits_{std::mt19937_64(2)};
  Cases<double> real_cases_;
  Cases<int64_t> integer_cases_;
  FilterFindings findings_;
};

}  // namespace optnoise
