// optnoise_exactness [RESULTS [FAMILY|host [SEED]]]
#include <absl/strings/numbers.h>

#include <iostream>
#include <random>

#include "optnoise/tools/audit/exactness/checks.h"

int main(int argc, char** argv) {
  double results = 1e7;
  const std::string_view part = argc > 2 ? argv[2] : "";
  uint64_t seed = std::random_device()();
  if (argc > 4 ||
      (argc > 1 && !(absl::SimpleAtod(argv[1], &results) && results >= 1 && results <= 1e15)) ||
      (argc > 3 && !absl::SimpleAtoi(argv[3], &seed))) {
    std::cerr << "usage: optnoise_exactness [RESULTS [FAMILY|host [SEED]]]\n";
    return 2;
  }
  std::cout << "seed " << seed << '\n';
  absl::Status status;
  if (part != "host") status = optnoise::CheckFilters(static_cast<int64_t>(results), part, seed);
  if (part == "host" || part.empty()) status.Update(optnoise::CheckHostSettings(seed));
  if (!status.ok()) std::cerr << status.message() << '\n';
  return status.ok() ? 0 : 1;
}
