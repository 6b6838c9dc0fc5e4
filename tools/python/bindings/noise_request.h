// A request for noise, from the keyword arguments that the Python package was given.
#pragma once

#include "optnoise/optimizer/request.h"
#include "optnoise/tools/python/bindings/callback.h"

namespace optnoise::python {

struct NoiseRequest {
  // An option that is absent or None keeps Request's default. `options` must outlive this.
  explicit NoiseRequest(const nb::dict& options);

  Callback loss_callback;  // Plan inside its Run.
  Request request;
  ValueType type = ValueType::kReal;
};

}  // namespace optnoise::python
