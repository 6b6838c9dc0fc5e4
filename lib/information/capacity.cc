// The Blahut-Arimoto iteration. With q the output distribution under any prior, the capacity lies
// between the mean and the largest of KL(row || q), so every step certifies its own accuracy.
#include <algorithm>
#include <cmath>
#include <limits>

#include "optnoise/lib/information/channel.h"
#include "optnoise/lib/information/internal/uncertainty.h"

namespace optnoise {
namespace {

struct CapacityTrial {
  Capacity bounds;
  std::vector<double> divergences;
};

CapacityTrial TryPrior(const Channel& channel, const std::vector<double>& row_entropies,
                       std::vector<double> prior) {
  std::vector<double> surprise(channel.outputs());
  for (size_t input = 0; input < prior.size(); ++input) {
    for (size_t z = 0; z < surprise.size(); ++z) surprise[z] += prior[input] * channel[input][z];
  }
  for (double& mass : surprise) {
    mass = -std::log2(std::max(mass, std::numeric_limits<double>::min()));
  }
  CapacityTrial trial;
  for (size_t input = 0; input < prior.size(); ++input) {
    double divergence = -row_entropies[input];
    for (size_t z = 0; z < surprise.size(); ++z) divergence += channel[input][z] * surprise[z];
    divergence = std::max(divergence, 0.0);
    trial.divergences.push_back(divergence);
    trial.bounds.bits = std::max(trial.bounds.bits, divergence);
    trial.bounds.attained += prior[input] * divergence;
  }
  trial.bounds.prior = std::move(prior);
  return trial;
}

std::vector<double> TiltedPrior(const CapacityTrial& trial, double step) {
  constexpr double kLeastMass = 1e-30;  // So that an input dropped too early can come back.
  std::vector<double> prior = trial.bounds.prior;
  double total = 0;
  for (size_t input = 0; input < prior.size(); ++input) {
    const double tilt = std::exp2(step * (trial.divergences[input] - trial.bounds.bits));
    total += prior[input] = std::max(prior[input] * tilt, kLeastMass);
  }
  for (double& mass : prior) mass /= total;
  return prior;
}

}  // namespace

Capacity ChannelCapacity(const Channel& channel) {
  constexpr double kGap = 1e-10;
  constexpr size_t kEffort = 500'000'000;  // In entries visited.
  std::vector<double> row_entropies(channel.inputs());
  for (size_t input = 0; input < channel.inputs(); ++input) {
    row_entropies[input] = Entropy(channel[input]);
  }
  CapacityTrial current =
      TryPrior(channel, row_entropies,
               std::vector<double>(channel.inputs(), 1 / static_cast<double>(channel.inputs())));
  double ceiling = current.bounds.bits;
  // A step of 1 always gains, but crawls on a channel that leaks little: take longer ones while
  // they gain too.
  double step = 1;
  const size_t rounds =
      std::clamp<size_t>(kEffort / (channel.inputs() * channel.outputs()), 50, 200'000);
  for (size_t round = 0; round < rounds && ceiling - current.bounds.attained > kGap; ++round) {
    CapacityTrial next = TryPrior(channel, row_entropies, TiltedPrior(current, step));
    ceiling = std::min(ceiling, next.bounds.bits);
    if (step == 1 || next.bounds.attained > current.bounds.attained) {
      current = std::move(next);
      step *= 1.5;
    } else {
      step = std::max(step / 4, 1.0);
    }
  }
  current.bounds.bits = std::max(ceiling, current.bounds.attained);
  return current.bounds;
}

}  // namespace optnoise
