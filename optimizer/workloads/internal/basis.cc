#include "optnoise/optimizer/workloads/internal/basis.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/numbers/rational.h"

namespace optnoise::internal {
namespace {

// Least squares on a tree (Hay, Rastogi, Miklau and Suciu). Going up, a node's estimate weighs its
// own row against the sum of its children. Going down, children share what their parent gained in
// proportion to their variances. The total is a root that has no row.
class BlockBasis final : public Basis {
 public:
  BlockBasis(size_t size, std::vector<Level> levels) {
    levels_ = std::move(levels);
    errors_.single.assign(size, {.share_of_total = 1});
    errors_.running = errors_.single;
    variances_.emplace_back(size, 1 / levels_[0].precision);
    for (size_t level = 0; level < levels_.size(); ++level) AddParents(level);
    errors_.total_variance = variances_.back()[0];
  }

  size_t rows() const override { return starts_.back(); }

  double RowVariance(size_t row) const override {
    const auto level = std::upper_bound(starts_.begin(), starts_.end(), row) - starts_.begin() - 1;
    return 1 / levels_[level].precision;
  }

  void Measure(absl::Span<const absl::int128> values,
               absl::Span<absl::int128> measured) const override {
    std::fill(measured.begin(), measured.end(), 0);
    for (size_t level = 0; level < levels_.size(); ++level) {
      for (size_t i = 0; i < size(); ++i) {
        measured[starts_[level] + i / levels_[level].block] += values[i];
      }
    }
  }

  void Estimate(absl::Span<const double> measured, absl::Span<double> values) const override {
    std::vector<double> nodes(measured.begin(), measured.end());
    std::vector<double> of_children(nodes.size());
    for (size_t level = 1; level < levels_.size(); ++level) {
      for (size_t child = 0; child < variances_[level - 1].size(); ++child) {
        of_children[starts_[level] + child / Fan(level - 1)] += nodes[starts_[level - 1] + child];
      }
      for (size_t node = 0; node < variances_[level].size(); ++node) {
        const size_t row = starts_[level] + node;
        const double trust = variances_[level][node] * levels_[level].precision;
        nodes[row] = of_children[row] + trust * (nodes[row] - of_children[row]);
      }
    }
    for (size_t level = levels_.size() - 1; level > 0; --level) {
      for (size_t child = 0; child < variances_[level - 1].size(); ++child) {
        const size_t parent = child / Fan(level - 1);
        const size_t row = starts_[level] + parent;
        nodes[starts_[level - 1] + child] += (nodes[row] - of_children[row]) *
                                             variances_[level - 1][child] /
                                             sibling_variances_[level - 1][parent];
      }
    }
    std::copy_n(nodes.begin(), size(), values.begin());
  }

  double SquaredSensitivity() const override {
    Rational sum = 0;
    for (const Level& level : levels_) sum += 1 / ToRational(1 / level.precision);
    return ToDouble(sum, Rounding::kUp);
  }

 private:
  // How many nodes of this level share a parent.
  size_t Fan(size_t level) const {
    return level + 1 < levels_.size() ? levels_[level + 1].block / levels_[level].block : size();
  }

  // Restates each figure's error, so far a share of its node's, as a share of the parent's.
  void AddParents(size_t level) {
    const std::vector<double>& children = variances_[level];
    const size_t fan = Fan(level);
    std::vector<double> before(children.size());
    std::vector<double> sums((children.size() + fan - 1) / fan);
    for (size_t child = 0; child < children.size(); ++child) {
      before[child] = sums[child / fan];
      sums[child / fan] += children[child];
    }
    for (size_t i = 0; i < size(); ++i) {
      const size_t child = i / levels_[level].block;
      const auto lift = [&](ErrorSplit& split, double whole_siblings) {
        const double own = split.share_of_total * children[child];
        const double share = (whole_siblings + own) / sums[child / fan];
        split.residual_variance += std::max(
            0.0, whole_siblings + split.share_of_total * own - share * (whole_siblings + own));
        split.share_of_total = share;
      };
      lift(errors_.single[i], 0);
      lift(errors_.running[i], before[child]);
    }
    starts_.push_back(starts_.back() + children.size());
    sibling_variances_.push_back(sums);
    if (level + 1 < levels_.size()) {
      for (double& variance : sums) variance = 1 / (1 / variance + levels_[level + 1].precision);
    }
    variances_.push_back(std::move(sums));
  }

  std::vector<size_t> starts_ = {0};                    // Each level's first row.
  std::vector<std::vector<double>> variances_;          // Of each node, from its subtree alone.
  std::vector<std::vector<double>> sibling_variances_;  // Their sums, by parent.
};

// Row k - 1 is k ones and then -k. The rows are orthogonal to each other and to the total, so with
// their squared lengths as variances they give the projection I - J / size, whose diagonal is the
// squared sensitivity.
class ContrastBasis final : public Basis {
 public:
  explicit ContrastBasis(size_t size) { errors_ = Blocks(size)->errors(); }

  size_t rows() const override { return size() - 1; }
  double RowVariance(size_t row) const override {
    return static_cast<double>((row + 1) * (row + 2));
  }

  void Measure(absl::Span<const absl::int128> values,
               absl::Span<absl::int128> measured) const override {
    absl::int128 before = 0;
    for (size_t k = 1; k < size(); ++k) {
      before += values[k - 1];
      measured[k - 1] = before - values[k] * static_cast<int64_t>(k);
    }
  }

  void Estimate(absl::Span<const double> measured, absl::Span<double> values) const override {
    double later = 0;
    for (size_t k = size() - 1; k > 0; --k) {
      const double coefficient = measured[k - 1] / RowVariance(k - 1);
      values[k] = later - static_cast<double>(k) * coefficient;
      later += coefficient;
    }
    values[0] = later;
  }

  double SquaredSensitivity() const override {
    return DivideUp(static_cast<double>(size() - 1), static_cast<double>(size()));
  }
};

}  // namespace

ErrorSplit ColumnErrors::MeanSquares(bool is_running) const {
  ErrorSplit mean;
  const double each = 1 / static_cast<double>(single.size());
  for (const ErrorSplit& split : Of(is_running)) {
    mean.share_of_total += each * split.share_of_total * split.share_of_total;
    mean.residual_variance += each * split.residual_variance;
  }
  return mean;
}

double ColumnErrors::MeanVariance(bool is_running) const {
  const ErrorSplit mean = MeanSquares(is_running);
  return mean.share_of_total * total_variance + mean.residual_variance;
}

std::shared_ptr<const Basis> Basis::Blocks(size_t size, std::vector<Level> levels) {
  return std::make_shared<const BlockBasis>(size, std::move(levels));
}

std::shared_ptr<const Basis> Basis::Contrasts(size_t size) {
  return std::make_shared<const ContrastBasis>(size);
}

}  // namespace optnoise::internal
