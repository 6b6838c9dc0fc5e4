#include "optnoise/lib/information/internal/funnel_problem.h"

#include <nlopt.h>

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>

#include "optnoise/lib/information/internal/uncertainty.h"
#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/support/interruption.h"
#include "optnoise/lib/support/status.h"

namespace optnoise::internal {
namespace {

size_t WidestRow(const FunnelTable::Weights& weights) {
  size_t widest = 0;
  for (const std::vector<double>& row : weights) widest = std::max(widest, row.size());
  return widest;
}

absl::Status SolverFailed(nlopt_result result) {
  return absl::InternalError(
      Concat("the funnel's search failed: NLopt gave ", nlopt_result_to_string(result)));
}

// A row of zeros, which only a value of X that never occurs can have, takes the first output.
void ScaleRows(size_t outputs, std::vector<double>& entries) {
  for (double* row = entries.data(); row != entries.data() + entries.size(); row += outputs) {
    const double total = std::accumulate(row, row + outputs, 0.0);
    for (size_t z = 0; z < outputs; ++z) row[z] = total > 0 ? row[z] / total : z == 0;
  }
}

}  // namespace

FunnelProblem::FunnelProblem(const FunnelTable& table)
    : secrets_(WidestRow(table.secret())),
      links_(table.secret().size()),
      data_mass_(links_.size()),
      target_mass_(secrets_ + WidestRow(table.useful())) {
  back_links_.resize(target_mass_.size() + 1);
  for (size_t x = 0; x < inputs(); ++x) {
    const auto link = [&](const std::vector<double>& weights, size_t first_target) {
      double total = 0;
      for (size_t value = 0; value < weights.size(); ++value) {
        const double mass = weights[value] / table.total();
        if (mass < 1e-100) continue;  // Far too little to show in any figure, and it underflows.
        links_[x].push_back({static_cast<uint32_t>(first_target + value), mass});
        target_mass_[first_target + value] += mass;
        total += mass;
      }
      return total;
    };
    link(table.secret()[x], 0);
    data_mass_[x] = link(table.useful()[x], secrets_);
    if (data_mass_[x] == 0) links_[x].clear();
    link_count_ += links_[x].size();
    const auto input = static_cast<uint32_t>(x);
    for (const Link& one : links_[x]) back_links_[one.to].push_back({input, one.mass});
    back_links_.back().push_back({input, data_mass_[x]});
  }
}

void FunnelProblem::AddUpRows(const std::vector<Link>& links, const double* rows, size_t width,
                              double* sum) {
  size_t z = 0;
  const auto add_blocks = [&]<int kSize>() {  // A block's sums stay in registers.
    using Block = Eigen::Array<double, kSize, 1>;
    for (; z + kSize <= width; z += kSize) {
      Block total = Block::Zero();
      for (const Link& link : links) total += link.mass * Block::Map(rows + link.to * width + z);
      Block::Map(sum + z) = total;
    }
  };
  add_blocks.operator()<16>();
  add_blocks.operator()<4>();
  add_blocks.operator()<1>();
}

void FunnelProblem::Joint(size_t outputs, const double* entries, std::vector<double>& joint) const {
  joint.resize(back_links_.size() * outputs);
  for (size_t target = 0; target < back_links_.size(); ++target) {
    AddUpRows(back_links_[target], entries, outputs, &joint[target * outputs]);
  }
}

void FunnelProblem::Inform(std::vector<double>& joint, FunnelCandidate& candidate) const {
  const size_t outputs = candidate.outputs;
  const double* output_mass = &joint[target_mass_.size() * outputs];
  candidate.leaked = candidate.useful = 0;
  for (size_t target = 0; target < target_mass_.size(); ++target) {
    double bits = 0;
    for (size_t z = 0; z < outputs; ++z) {
      double& cell = joint[target * outputs + z];
      const double mass = cell;
      cell = mass > 0 && output_mass[z] > 0
                 ? std::log2(mass / output_mass[z] / target_mass_[target])
                 : 0;
      bits += mass * cell;
    }
    (target < secrets_ ? candidate.leaked : candidate.useful) += bits;
  }
  candidate.leaked = std::max(candidate.leaked, 0.0);
  candidate.useful = std::max(candidate.useful, 0.0);
}

FunnelCandidate FunnelProblem::Measure(size_t outputs, std::vector<double> entries) const {
  ScaleRows(outputs, entries);
  FunnelCandidate candidate{outputs, std::move(entries)};
  std::vector<double> joint;
  Joint(outputs, candidate.entries.data(), joint);
  Inform(joint, candidate);
  return candidate;
}

FunnelCandidate FunnelProblem::MinimalSufficient() const {
  const auto useful_links = [&](size_t x) {
    return std::partition_point(links_[x].begin(), links_[x].end(),
                                [&](const Link& link) { return link.to < secrets_; });
  };
  const auto say_the_same = [&](size_t a, size_t b) {
    return std::equal(useful_links(a), links_[a].end(), useful_links(b), links_[b].end(),
                      [&](const Link& left, const Link& right) {
                        const double gap = left.mass / data_mass_[a] - right.mass / data_mass_[b];
                        return left.to == right.to && std::abs(gap) < 1e-12;
                      });
  };
  std::vector<size_t> leaders;
  std::vector<size_t> group(inputs());
  for (size_t x = 0; x < inputs(); ++x) {
    if (data_mass_[x] == 0) continue;
    while (group[x] < leaders.size() && !say_the_same(leaders[group[x]], x)) ++group[x];
    if (group[x] == leaders.size()) leaders.push_back(x);
  }
  std::vector<double> entries(inputs() * leaders.size());
  for (size_t x = 0; x < inputs(); ++x) entries[x * leaders.size() + group[x]] = 1;
  return Measure(leaders.size(), std::move(entries));
}

// The cost as a function of unconstrained roots: a row of the channel is its squared roots, scaled.
struct FunnelProblem::Descent {
  const FunnelProblem& problem;
  double price;
  FunnelCandidate trial;
  std::vector<double> joint;
  FunnelCandidate best;

  static double Evaluate(unsigned size, const double* roots, double* gradient, void* context) {
    Descent& self = *static_cast<Descent*>(context);
    FunnelCandidate& trial = self.trial;
    for (size_t i = 0; i < size; ++i) trial.entries[i] = roots[i] * roots[i];
    ScaleRows(trial.outputs, trial.entries);
    self.problem.Joint(trial.outputs, trial.entries.data(), self.joint);
    self.problem.Inform(self.joint, trial);
    if (trial.Cost(self.price) < self.best.Cost(self.price)) self.best = trial;
    // The cost's slope in each P(target, output).
    for (size_t i = self.problem.secrets_ * trial.outputs; i < self.joint.size(); ++i)
      self.joint[i] *= -self.price;
    for (size_t x = 0; gradient != nullptr && x < self.problem.inputs(); ++x) {
      self.RowGradient(x, roots + x * trial.outputs, gradient + x * trial.outputs);
    }
    return trial.Cost(self.price);
  }

  void RowGradient(size_t x, const double* roots, double* gradient) const {
    const size_t outputs = trial.outputs;
    AddUpRows(problem.links_[x], joint.data(), outputs, gradient);
    const double mean =
        std::inner_product(gradient, gradient + outputs, &trial.entries[x * outputs], 0.0);
    const double norm = std::inner_product(roots, roots + outputs, roots, 0.0);
    const double scale = norm > 0 ? 2 / norm : 0;
    for (size_t z = 0; z < outputs; ++z) gradient[z] = scale * roots[z] * (gradient[z] - mean);
  }
};

absl::StatusOr<FunnelCandidate> FunnelProblem::Descend(size_t outputs,
                                                       const std::vector<double>& start,
                                                       double price) {
  OPTNOISE_RETURN_IF_ERROR(CheckInterruption());
  const FunnelCandidate first = Measure(outputs, start);
  Descent descent{*this, price, first, {}, first};
  // With rows of length sqrt(P(x)), rare and common values have the same curvature.
  std::vector<double> roots = first.entries;
  for (size_t i = 0; i < roots.size(); ++i)
    roots[i] = std::sqrt(roots[i] * data_mass_[i / outputs]);

  const std::unique_ptr<nlopt_opt_s, decltype(&nlopt_destroy)> solver(
      nlopt_create(NLOPT_LD_LBFGS, roots.size()), nlopt_destroy);
  if (solver == nullptr) return SolverFailed(NLOPT_OUT_OF_MEMORY);
  for (const nlopt_result set :
       {nlopt_set_min_objective(solver.get(), Descent::Evaluate, &descent),
        nlopt_set_vector_storage(solver.get(), 3), nlopt_set_ftol_abs(solver.get(), 1e-12),
        nlopt_set_maxeval(solver.get(), 100)}) {
    if (set < 0) return SolverFailed(set);
  }
  double cost = kInfinity;
  const nlopt_result ended = nlopt_optimize(solver.get(), roots.data(), &cost);
  // A line search that stalls ends in one of these two, and `best` is then as good as it gets.
  const bool stalled = ended == NLOPT_ROUNDOFF_LIMITED || ended == NLOPT_FAILURE;
  if (ended < 0 && !(stalled && nlopt_get_numevals(solver.get()) > 0)) return SolverFailed(ended);
  const size_t operations = outputs * (2 * link_count_ + 40 * inputs() + 12 * target_mass_.size());
  effort_ += static_cast<double>(operations) * (nlopt_get_numevals(solver.get()) + 1);

  for (double& entry : descent.best.entries) entry = entry < 1e-6 ? 0 : entry;
  return Measure(outputs, std::move(descent.best.entries));
}

FunnelCandidate FunnelProblem::JoinOutputs(const FunnelCandidate& candidate, double price,
                                           double tolerance) const {
  const size_t outputs = candidate.outputs;
  const size_t targets = target_mass_.size();
  std::vector<double> joint;
  Joint(outputs, candidate.entries.data(), joint);
  // The cost, up to a constant, of outputs a and b as one. With b = a, twice that of a.
  const auto cost = [&](size_t a, size_t b) {
    const auto mass = [&](size_t t) { return joint[t * outputs + a] + joint[t * outputs + b]; };
    double sum = 0;
    for (size_t t = 0; t < targets; ++t) {
      sum += (t < secrets_ ? -1 : price) * EntropyTerm(mass(t), mass(targets));
    }
    return sum;
  };
  std::vector<size_t> leaders;
  std::vector<size_t> group(outputs);
  for (size_t z = 0; z < outputs; ++z) {
    const double alone = cost(z, z) / 2;
    const auto joins = [&](size_t other) {
      return cost(other, z) - cost(other, other) / 2 - alone < tolerance;
    };
    group[z] = std::find_if(leaders.begin(), leaders.end(), joins) - leaders.begin();
    if (group[z] == leaders.size()) {
      leaders.push_back(z);
      continue;
    }
    for (size_t t = 0; t <= targets; ++t) {
      joint[t * outputs + leaders[group[z]]] += joint[t * outputs + z];
    }
  }
  std::vector<double> entries(inputs() * leaders.size());
  for (size_t i = 0; i < candidate.entries.size(); ++i) {
    entries[i / outputs * leaders.size() + group[i % outputs]] += candidate.entries[i];
  }
  return Measure(leaders.size(), std::move(entries));
}

}  // namespace optnoise::internal
