// libFuzzer's entry point. It is compiled once for each target, which OPTNOISE_FUZZ_TARGET names.
#include <cstdlib>
#include <iostream>

#include "optnoise/tools/fuzz/properties/properties.h"

namespace optnoise::fuzz {
namespace {

absl::Status CheckTarget(std::string_view target, std::string_view bytes) {
  if (target == "table") return CheckTable(bytes);
  if (target == "partial") return CheckPartial(bytes);
  if (target == "plan") return CheckPublicationPlan(bytes);
  const bool deep = StableHash(bytes) % 16 == 0;
  OPTNOISE_RETURN_IF_ERROR(CheckEvent(bytes, deep));
  return CheckLoss(bytes, deep);
}

}  // namespace
}  // namespace optnoise::fuzz

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const absl::Status status = optnoise::fuzz::CheckTarget(OPTNOISE_FUZZ_TARGET, {data, size});
  if (status.ok()) return 0;
  std::cerr << "broken property: " << status << '\n';
  std::abort();
}
