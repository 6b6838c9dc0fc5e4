// A shared object with its own copy of the library, which a test loads twice.
#include "optnoise/mechanisms/additive/mechanism.h"

// One integer draw, or the largest of seven real ones: what is left of a first block.
extern "C" double NoiseSize(bool integer) {
  const optnoise::Request request = {1, 0, optnoise::Sensitivity::OneValue(1)};
  if (integer) return static_cast<double>(*optnoise::MakeLaplace<int64_t>(request)->AddNoise(0));
  const auto mechanism = optnoise::MakeLaplace(request);
  double largest = 0;
  for (int i = 0; i < 7; ++i) largest = std::max(largest, std::abs(*mechanism->AddNoise(0.0)));
  return largest;
}
