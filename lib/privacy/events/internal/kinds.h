// Every kind of guarantee. A new one is a file in events/, with an Event and the function that
// reads its text, and a line here. dp.cc is the model.
#pragma once

#include <optional>
#include <string_view>

#include "optnoise/lib/privacy/events/internal/event.h"

#define OPTNOISE_FOR_EACH_EVENT_READER(X) \
  X(ReadBoundedRange)                     \
  X(ReadCurve)                            \
  X(ReadDp)                               \
  X(ReadGaussian)                         \
  X(ReadGeometric)                        \
  X(ReadL2KNorm)                          \
  X(ReadLaplace)                          \
  X(ReadResponse)                         \
  X(ReadShaped)                           \
  X(ReadStaircase)                        \
  X(ReadUnaryResponse)                    \
  X(ReadZcdp)

namespace optnoise::internal::accounting {

// Gives nothing, and reads no field, if the name is another kind's.
using EventReader = std::optional<Guarantee>(std::string_view name, FieldReader& fields);

#define OPTNOISE_DECLARE_EVENT_READER(reader) EventReader reader;
OPTNOISE_FOR_EACH_EVENT_READER(OPTNOISE_DECLARE_EVENT_READER)
#undef OPTNOISE_DECLARE_EVENT_READER

}  // namespace optnoise::internal::accounting
