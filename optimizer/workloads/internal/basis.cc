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

// A = T D, where T is the lower-triangular Toeplitz matrix of the series of (1 - z)^-power and D is
// diagonal. Both are rounded to integers first, and all else is derived from what they then are.
class RootBasis final : public Basis {
 public:
  RootBasis(size_t size, double power) : series_(size), scales_(size), inverse_(size) {
    constexpr int kScaleBits = 9;
    constexpr double kFirst = 1 << (kRootBits - kScaleBits);
    double term = kFirst;
    int64_t squares = 0;
    int64_t longest = 0;  // At most 2^(2 kRootBits) and a little, so a double holds it.
    for (size_t k = 0; k < size; ++k) {
      series_[k] = std::llround(term);
      term *= (static_cast<double>(k) + power) / static_cast<double>(k + 1);
      squares += series_[k] * series_[k];
      const int64_t scale = std::llround((1 << kRootBits) / std::sqrt(squares));
      scales_[size - 1 - k] = scale;
      longest = std::max(longest, squares * scale * scale);
    }
    row_variance_ = static_cast<double>(longest);
    for (size_t k = 0; k < size; ++k) {
      double rest = k == 0 ? 1 : 0;
      for (size_t i = 0; i < k; ++i) rest -= inverse_[i] * static_cast<double>(series_[k - i]);
      inverse_[k] = rest / kFirst;
    }
    FindErrors();
  }

  size_t rows() const override { return size(); }
  double RowVariance(size_t) const override { return row_variance_; }
  double SquaredSensitivity() const override { return 1; }

  void Measure(absl::Span<const absl::int128> values,
               absl::Span<absl::int128> measured) const override {
    std::fill(measured.begin(), measured.end(), 0);
    for (size_t i = 0; i < size(); ++i) {
      const absl::int128 scaled = values[i] * scales_[i];
      for (size_t row = i; row < size(); ++row) measured[row] += scaled * series_[row - i];
    }
  }

  void Estimate(absl::Span<const double> measured, absl::Span<double> values) const override {
    for (size_t i = 0; i < size(); ++i) {
      double sum = 0;
      for (size_t row = 0; row <= i; ++row) sum += inverse_[i - row] * measured[row];
      values[i] = sum / static_cast<double>(scales_[i]);
    }
  }

 private:
  void FindErrors() {
    const size_t size = series_.size();
    std::vector<double> weights(size);  // Of each row in the running total so far.
    std::vector<double> single(size);
    std::vector<double> running(size);
    for (size_t i = 0; i < size; ++i) {
      const double unscale = 1 / static_cast<double>(scales_[i]);
      double own_squares = 0;
      double running_squares = 0;
      for (size_t row = 0; row <= i; ++row) {
        const double weight = inverse_[i - row] * unscale;
        weights[row] += weight;
        own_squares += weight * weight;
        running_squares += weights[row] * weights[row];
      }
      single[i] = own_squares * row_variance_;
      running[i] = running_squares * row_variance_;
    }
    const double total = errors_.total_variance = running.back();
    const auto split = [total](double share, double variance) {
      return ErrorSplit{share, std::max(0.0, variance - share * share * total)};
    };
    double so_far = 0;
    for (size_t i = 0; i < size; ++i) {
      double covariance = 0;
      for (size_t row = 0; row <= i; ++row) covariance += inverse_[i - row] * weights[row];
      const double share = covariance / static_cast<double>(scales_[i]) * row_variance_ / total;
      so_far += share;
      errors_.single.push_back(split(share, single[i]));
      errors_.running.push_back(split(so_far, running[i]));
    }
  }

  std::vector<int64_t> series_;
  std::vector<int64_t> scales_;
  std::vector<double> inverse_;  // The series of the inverse of T.
  double row_variance_ = 0;      // The squared length of the longest column.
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

std::shared_ptr<const Basis> Basis::Root(size_t size, double power) {
  return std::make_shared<const RootBasis>(size, power);
}

}  // namespace optnoise::internal
