// Seeded synthetic distributions and channels, with zeros among their entries.
#pragma once

#include <boost/random/mersenne_twister.hpp>
#include <boost/random/uniform_01.hpp>
#include <cmath>
#include <vector>

#include "optnoise/lib/information/channel.h"
#include "optnoise/tests/support/status.h"

namespace optnoise {

class RandomTables {
 public:
  double Uniform() { return boost::random::uniform_01<double>()(engine_); }
  size_t Size() { return 2 + engine_() % 5; }

  Distribution Prior(size_t size) {
    std::vector<double> weights(size);
    for (double& weight : weights) weight = Uniform() < 0.2 ? 0 : std::pow(Uniform(), 3);
    weights[engine_() % size] += 0.1;
    return Must(Distribution::FromWeights(weights));
  }

  Channel Between(size_t inputs, size_t outputs) {
    std::vector<std::vector<double>> rows(inputs);
    for (std::vector<double>& row : rows) row = Prior(outputs).probabilities();
    return Must(Channel::Make(rows));
  }

  int32_t Draw(const Distribution& distribution) {
    double rest = Uniform();
    size_t value = 0;
    while (value + 1 < distribution.size() && (rest -= distribution[value]) >= 0) ++value;
    return static_cast<int32_t>(value);
  }

 private:
  boost::random::mt19937_64 engine_{7};
};

inline Channel Flip(double rate) {
  return Must(Channel::Make({{1 - rate, rate}, {rate, 1 - rate}}));
}
inline Distribution FairBit() { return Must(Distribution::Uniform(2)); }
inline double BitEntropy(double p) { return Entropy(Must(Distribution::Make({p, 1 - p}))); }

}  // namespace optnoise
