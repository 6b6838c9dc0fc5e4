// A real or an integer mechanism, on Python's values. No value is rounded before its noise.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "optnoise/mechanisms/additive/mechanism.h"
#include "optnoise/tools/python/bindings/noise_request.h"

namespace optnoise::python {

class AnyMechanism {
 public:
  AnyMechanism(std::string_view family, const NoiseRequest& asked);

  const NoisePlan& plan() const { return real_ ? real_->plan() : integer_->plan(); }

  template <class Visitor>
  auto Visit(const Visitor& visitor) const {
    return real_ ? visitor(*real_) : visitor(*integer_);
  }

  // A float, an int or an array of the right type is answered here. The package unpacks the rest.
  nb::object AddNoise(nb::handle value) const;
  // One release. `values` is a list, or a contiguous array of float64, int64 or uint64, and `noisy`
  // is as long, and of the mechanism's type.
  void AddNoiseInto(nb::handle values, const WritableArray& noisy) const;

 private:
  std::optional<Mechanism<double>> real_;  // Exactly one of these two is set.
  std::optional<Mechanism<int64_t>> integer_;
};

}  // namespace optnoise::python
