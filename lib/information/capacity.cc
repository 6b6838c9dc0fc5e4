// The Blahut-Arimoto iteration. With q the output distribution under any prior, the capacity lies
// between the mean and the largest of KL(row || q), so every step certifies its own accuracy. Where
// rows are nearly alike it crawls, and an interior-point method proposes the priors instead.
#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "optnoise/lib/information/channel.h"
#include "optnoise/lib/information/internal/uncertainty.h"
#include "optnoise/lib/support/interruption.h"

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

constexpr double kCapacityGap = 1e-10;

class CapacitySearch {
 public:
  explicit CapacitySearch(const Channel& channel) : channel_(channel) {
    for (size_t input = 0; input < channel.inputs(); ++input) {
      row_entropies_.push_back(Entropy(channel[input]));
    }
    best_ = Try(std::vector<double>(channel.inputs(), 1 / static_cast<double>(channel.inputs())));
  }

  // A step of 1 always gains, but crawls on a channel that leaks little: take longer ones while
  // they gain too.
  void Tilt(size_t rounds) {
    double step = 1;
    for (size_t round = 0; round < rounds && !Done(); ++round) {
      CapacityTrial next = Try(TiltedPrior(best_, step));
      if (step == 1 || next.bounds.attained > best_.bounds.attained) {
        best_ = std::move(next);
        step *= 1.5;
      } else {
        step = std::max(step / 4, 1.0);
      }
    }
  }

  // At the optimum each row's divergence is the capacity less a slack, and prior x slack is 0.
  // These are Newton's steps toward equal products that shrink, scaled by the prior.
  void FollowCentralPath(size_t rounds) {
    const auto inputs = static_cast<Eigen::Index>(channel_.inputs());
    const auto outputs = static_cast<Eigen::Index>(channel_.outputs());
    Eigen::MatrixXd rows(inputs, outputs);
    for (Eigen::Index x = 0; x < inputs; ++x) {
      for (Eigen::Index z = 0; z < outputs; ++z) rows(x, z) = channel_[x][z];
    }
    Eigen::VectorXd prior = Eigen::VectorXd::Constant(inputs, 1 / static_cast<double>(inputs));
    Eigen::VectorXd slack = Eigen::VectorXd::Ones(inputs);
    for (size_t round = 0; round < rounds && !Done(); ++round) {
      const CapacityTrial trial = Try({prior.data(), prior.data() + inputs});
      if (trial.bounds.attained > best_.bounds.attained) best_ = trial;
      const Eigen::VectorXd product = prior.cwiseProduct(slack);
      const double aim = 0.2 * product.mean();

      Eigen::MatrixXd joint = prior.asDiagonal() * rows;
      for (Eigen::Index z = 0; z < outputs; ++z) {
        joint.col(z) /= std::sqrt(std::max(joint.col(z).sum(), 1e-300) * std::numbers::ln2);
      }
      Eigen::MatrixXd curvature = joint * joint.transpose();
      curvature.diagonal() += product;
      const Eigen::LLT<Eigen::MatrixXd> factors(curvature);
      if (factors.info() != Eigen::Success) return;
      Eigen::VectorXd pull(inputs);
      for (Eigen::Index x = 0; x < inputs; ++x) {
        pull[x] = prior[x] * (trial.divergences[x] - trial.bounds.attained) + aim;
      }
      Eigen::VectorXd growth = factors.solve(pull);
      const Eigen::VectorXd spread = factors.solve(prior);
      growth -= spread * (prior.dot(growth) / prior.dot(spread));  // The prior still sums to 1.
      if (!growth.allFinite()) return;

      const Eigen::ArrayXd slack_growth = aim / product.array() - 1 - growth.array();
      const double step = 0.99 / std::max({-growth.minCoeff(), -slack_growth.minCoeff(), 0.99});
      prior.array() *= 1 + step * growth.array();
      prior /= prior.sum();
      slack.array() *= 1 + step * slack_growth;
    }
  }

  Capacity Result() const {
    Capacity result = best_.bounds;
    result.bits = std::max(ceiling_, result.attained);
    return result;
  }

 private:
  bool Done() const {
    return ceiling_ - best_.bounds.attained <= kCapacityGap || !CheckInterruption().ok();
  }

  CapacityTrial Try(std::vector<double> prior) {
    CapacityTrial trial = TryPrior(channel_, row_entropies_, std::move(prior));
    ceiling_ = std::min(ceiling_, trial.bounds.bits);
    return trial;
  }

  const Channel& channel_;
  std::vector<double> row_entropies_;
  CapacityTrial best_;
  double ceiling_ = std::numeric_limits<double>::infinity();
};

}  // namespace

Capacity ChannelCapacity(const Channel& channel) {
  constexpr size_t kEffort = 500'000'000;  // In entries visited.
  constexpr size_t kQuickRounds = 50;
  constexpr size_t kNewtonRounds = 60;
  const size_t inputs = channel.inputs();
  const size_t entries = inputs * channel.outputs();
  CapacitySearch search(channel);
  search.Tilt(kQuickRounds);
  // Dense products run some ten times as fast as the entries of a round.
  if (inputs * (entries + inputs * inputs / 3) < 10 * kEffort / kNewtonRounds) {
    search.FollowCentralPath(kNewtonRounds);
  }
  search.Tilt(std::min<size_t>(kEffort / entries, 200'000));
  return search.Result();
}

}  // namespace optnoise
