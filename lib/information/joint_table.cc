#include "optnoise/lib/information/joint_table.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "optnoise/lib/information/internal/uncertainty.h"
#include "optnoise/lib/information/internal/weights.h"
#include "optnoise/lib/support/status.h"

namespace optnoise {

using internal::CheckTotalWeight;
using internal::CheckWeight;
using internal::EntropyTerm;
using internal::SummarizeLeakage;
using internal::Uncertainty;

// What the attacker faces at one moment. A context is everything seen so far, and a cell is a
// context with a value of the secret.
struct JointTable::Stage {
  std::vector<uint32_t> contexts;  // These three: by cell.
  std::vector<int32_t> secrets;
  std::vector<double> weights;
  std::vector<double> context_weights;
  std::vector<uint32_t> cell_of;  // For each cell of the full table, the one that it is part of.

  void SumContexts() {
    context_weights.assign(*std::max_element(contexts.begin(), contexts.end()) + size_t{1}, 0);
    for (size_t cell = 0; cell < weights.size(); ++cell) {
      context_weights[contexts[cell]] += weights[cell];
    }
  }
  double ContextWeight(size_t cell) const { return context_weights[contexts[cell]]; }
  double Surprise(size_t cell) const { return std::log2(ContextWeight(cell) / weights[cell]); }

  void Forget(const Level& release) {
    Level merged;
    std::vector<int32_t> merged_secrets;
    std::vector<double> merged_weights;
    std::vector<uint32_t> moved(weights.size());
    for (size_t cell = 0; cell < weights.size(); ++cell) {
      moved[cell] = merged.Extend(release.parents[contexts[cell]], secrets[cell]);
      if (moved[cell] == merged_weights.size()) {
        merged_secrets.push_back(secrets[cell]);
        merged_weights.push_back(0);
      }
      merged_weights[moved[cell]] += weights[cell];
    }
    for (uint32_t& cell : cell_of) cell = moved[cell];
    contexts = std::move(merged.parents);
    secrets = std::move(merged_secrets);
    weights = std::move(merged_weights);
    SumContexts();
  }

  Uncertainty Measure(double total) const {
    long double entropy = 0;
    std::vector<double> likeliest(context_weights.size());
    for (size_t cell = 0; cell < weights.size(); ++cell) {
      entropy += EntropyTerm(weights[cell] / total, ContextWeight(cell) / total);
      likeliest[contexts[cell]] = std::max(likeliest[contexts[cell]], weights[cell]);
    }
    const long double right = std::accumulate(likeliest.begin(), likeliest.end(), 0.0L);
    return {static_cast<double>(entropy), static_cast<double>(right / total)};
  }

  // The entropy of a sample is low on average. This is by how much, from the jackknife, whose
  // leave-one-out sums have a closed form in the counts.
  double Shortfall(double total) const {
    const auto gain = [](double count) {
      return count > 1 ? -(count - 1) * std::log1p(-1 / count) * M_LOG2E : 0;
    };
    double sum = 0;
    for (size_t cell = 0; cell < weights.size(); ++cell) {
      sum += weights[cell] * (gain(ContextWeight(cell)) - gain(weights[cell]));
    }
    return sum / total;
  }

  // On n draws of m values, the expected shortfall is E KL(sample || truth), which Jensen's
  // inequality bounds by log(1 + E chi^2) = log(1 + (m - 1) / n).
  double MostShortfall(double total, size_t values) const {
    double sum = 0;
    for (const double count : context_weights) {
      sum += count * std::log2(1 + static_cast<double>(values - 1) / count);
    }
    return sum / total;
  }

  // How surprising one row of a cell that has not occurred could be. Without it, a sample that
  // happens to hold no exception to a rule would claim to have no sampling error.
  double UnseenSurprise(size_t values) const {
    std::vector<uint32_t> seen(context_weights.size());
    for (const uint32_t context : contexts) ++seen[context];
    double largest = 0;
    for (size_t context = 0; context < seen.size(); ++context) {
      if (seen[context] < values) largest = std::max(largest, context_weights[context]);
    }
    return std::log2(1 + largest);
  }
};

uint32_t JointTable::Level::Extend(uint32_t parent, int32_t value) {
  if (parent >= firsts.size()) firsts.resize(parent + size_t{1});
  First& first = firsts[parent];
  if (first.length == 0)
    first = {static_cast<uint32_t>(value), static_cast<uint32_t>(parents.size())};
  const uint32_t offset = static_cast<uint32_t>(value) - first.value;
  if (offset == first.length && first.number + offset == parents.size()) {
    ++first.length;
    parents.push_back(parent);
  }
  if (offset < first.length) return first.number + offset;
  const auto [entry, added] = numbers.try_emplace({parent, value}, parents.size());
  if (added) parents.push_back(parent);
  return entry->second;
}

absl::Status JointTable::Add(absl::Span<const int32_t> row, double weight) {
  if (row.size() <= known_ || row.size() - known_ - 1 != observed_) {
    return Invalid("a row needs the secret, ", known_, " known and ", observed_,
                   " observed values, but this one has ", row.size(), " in all");
  }
  OPTNOISE_RETURN_IF_ERROR(CheckWeight(weight, total_));
  if (weight == 0) return absl::OkStatus();
  if (combinations_ + row.size() > kMostCombinations) {
    return Invalid("the columns have over ", kMostCombinations, " combinations of values");
  }
  levels_.resize(row.size());
  uint32_t node = 0;
  for (size_t column = 0; column < row.size(); ++column) {
    Level& level = levels_[column];
    const size_t before = level.parents.size();
    node = level.Extend(node, row[column + 1 < row.size() ? column + 1 : 0]);
    combinations_ += level.parents.size() - before;
  }
  if (node == weights_.size()) {
    secrets_.push_back(row[0]);
    weights_.push_back(0);
  }
  weights_[node] += weight;
  total_ += weight;
  whole_weights_ = whole_weights_ && weight == std::floor(weight);
  return absl::OkStatus();
}

JointTable::Stage JointTable::FullStage() const {
  Stage stage{levels_.back().parents, secrets_, weights_, {}, {}};
  stage.SumContexts();
  stage.cell_of.resize(weights_.size());
  std::iota(stage.cell_of.begin(), stage.cell_of.end(), 0);
  return stage;
}

size_t JointTable::SecretValues() const {
  absl::flat_hash_set<int32_t> values;
  for (const int32_t secret : secrets_) values.insert(secret);
  return values.size();
}

Leakage JointTable::ForgetReleases(Stage& stage, size_t values) const {
  // Summed again in long double, so that a long table's shares still add to 1.
  const auto total = static_cast<double>(std::accumulate(weights_.begin(), weights_.end(), 0.0L));
  std::vector<Uncertainty> stages(observed_ + 1);
  stages[observed_] = stage.Measure(total);
  for (size_t release = observed_; release-- > 0;) {
    stage.Forget(levels_[known_ + release]);
    stages[release] = stage.Measure(total);
  }
  return SummarizeLeakage(stages, values);
}

absl::StatusOr<Leakage> JointTable::Measure() const {
  OPTNOISE_RETURN_IF_ERROR(CheckTotalWeight(total_));
  Stage stage = FullStage();
  return ForgetReleases(stage, SecretValues());
}

absl::StatusOr<LeakageEstimate> JointTable::Estimate() const {
  OPTNOISE_RETURN_IF_ERROR(CheckTotalWeight(total_));
  if (!whole_weights_) return Invalid("the weights of a sample must be whole numbers");
  const size_t values = SecretValues();
  const Stage after = FullStage();
  Stage before = after;
  LeakageEstimate estimate{.sample = ForgetReleases(before, values)};
  const double bits = estimate.sample.mutual_information;
  estimate.bias = after.Shortfall(total_) - before.Shortfall(total_);

  // The delta method: the estimate is the mean, over rows, of the surprise that the releases
  // remove.
  double squares = std::pow(after.UnseenSurprise(values), 2);
  for (size_t cell = 0; cell < weights_.size(); ++cell) {
    const double removed = before.Surprise(before.cell_of[cell]) - after.Surprise(cell);
    squares += weights_[cell] * (removed - bits) * (removed - bits);
  }
  constexpr double kNormal95 = 1.959963984540054;
  const double margin = kNormal95 * std::sqrt(squares) / total_;
  // Near independence the error grows with the square root of the truth, so there is more above.
  const double skew = kNormal95 * kNormal95 * M_LOG2E / (2 * total_);
  estimate.low = std::max(bits - after.MostShortfall(total_, values) - margin, 0.0);
  const auto seen = static_cast<double>(values);
  const double among_seen = std::clamp(std::log2(seen), bits,
                                       bits + before.MostShortfall(total_, values) + margin + skew);
  // One more value of the secret, with a share above `rare`, would have occurred 95% of the time.
  // By the chain rule it adds at most the entropy of whether the secret is that value.
  const double rare = std::min(-std::expm1(std::log(0.05) / total_), 0.5);
  estimate.high =
      std::min(among_seen + EntropyTerm(rare, 1) + EntropyTerm(1 - rare, 1), std::log2(seen + 1));
  return estimate;
}

}  // namespace optnoise
