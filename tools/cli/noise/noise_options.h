// The options that say which noise is wanted, shared by the commands that plan or draw it.
#pragma once

#include <absl/status/statusor.h>

#include <string>

#include "optnoise/optimizer/request.h"
#include "optnoise/tools/cli/arguments/arguments.h"

namespace optnoise::cli {

// Where private data is read, the sensitivity has no default.
enum class Data { kNone, kPrivate };

struct NoiseChoice {
  std::string family;
  Request request;
  ValueType type = ValueType::kReal;
};

Options NoiseOptions(Data data);
absl::StatusOr<NoiseChoice> ReadNoiseChoice(const Arguments& arguments, Data data);
// For commands that find epsilon in another way.
absl::StatusOr<NoiseChoice> ReadNoiseChoiceWithoutEpsilon(const Arguments& arguments, Data data);

}  // namespace optnoise::cli
