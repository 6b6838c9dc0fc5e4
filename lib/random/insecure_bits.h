// Bits from a seeded engine, for simulation and tests. Whoever knows the seed removes the noise.
//
//   InsecureBits bits(boost::random::mt19937_64(7));
//   mechanism.InsecureAddNoise(absl::MakeSpan(values), bits);
#pragma once

#include <boost/random/uniform_int_distribution.hpp>
#include <limits>
#include <utility>

#include "optnoise/lib/random/bit_source.h"

namespace optnoise {

template <class Engine>
class InsecureBits final : public BitSource {
 public:
  explicit InsecureBits(Engine engine) : engine_(std::move(engine)) {}

  absl::Status Fill(absl::Span<uint64_t> words) override {
    boost::random::uniform_int_distribution<uint64_t> any(0, std::numeric_limits<uint64_t>::max());
    for (uint64_t& word : words) word = any(engine_);
    return absl::OkStatus();
  }

 private:
  Engine engine_;
};

}  // namespace optnoise
