#include "optnoise/optimizer/workloads/internal/factorization.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "optnoise/optimizer/internal/minimize.h"

namespace optnoise::internal {
namespace {

constexpr size_t kMostOptimalSize = 1100;

// `Factor` is a lower-triangular matrix of integers, with At(row, value), and InverseAt(value,
// row). The sensitivity and the errors are derived from those entries, however they were found.
template <class Factor>
class TriangularBasis final : public Basis {
 public:
  TriangularBasis(size_t size, Factor factor) : factor_(std::move(factor)) {
    int64_t longest = 0;  // About 2^(2 kFactorBits), so a double holds it.
    for (size_t i = 0; i < size; ++i) {
      int64_t squares = 0;
      for (size_t row = i; row < size; ++row) squares += factor_.At(row, i) * factor_.At(row, i);
      longest = std::max(longest, squares);
    }
    row_variance_ = static_cast<double>(longest);
    FindErrors(size);
  }

  size_t rows() const override { return size(); }
  double RowVariance(size_t) const override { return row_variance_; }
  double SquaredSensitivity() const override { return 1; }

  void Measure(absl::Span<const absl::int128> values,
               absl::Span<absl::int128> measured) const override {
    std::fill(measured.begin(), measured.end(), 0);
    for (size_t i = 0; i < size(); ++i) {
      for (size_t row = i; row < size(); ++row) measured[row] += values[i] * factor_.At(row, i);
    }
  }

  void Estimate(absl::Span<const double> measured, absl::Span<double> values) const override {
    for (size_t i = 0; i < size(); ++i) values[i] = InverseRowTimes(i, measured);
  }

 private:
  double InverseRowTimes(size_t value, absl::Span<const double> rows) const {
    double sum = 0;
    for (size_t row = 0; row <= value; ++row) sum += factor_.InverseAt(value, row) * rows[row];
    return sum;
  }

  void FindErrors(size_t size) {
    std::vector<double> weights(size);  // Of each row in the running total so far.
    std::vector<double> single(size);
    std::vector<double> running(size);
    for (size_t i = 0; i < size; ++i) {
      for (size_t row = 0; row <= i; ++row) {
        const double weight = factor_.InverseAt(i, row);
        weights[row] += weight;
        single[i] += weight * weight;
        running[i] += weights[row] * weights[row];
      }
    }
    const double total = running.back();
    errors_.total_variance = total * row_variance_;
    const auto split = [&](double share, double squares) {
      return ErrorSplit{share, std::max(0.0, squares - share * share * total) * row_variance_};
    };
    double so_far = 0;
    for (size_t i = 0; i < size; ++i) {
      const double share = InverseRowTimes(i, weights) / total;
      so_far += share;
      errors_.single.push_back(split(share, single[i]));
      errors_.running.push_back(split(so_far, running[i]));
    }
  }

  Factor factor_;
  double row_variance_ = 0;  // The squared length of the longest column.
};

// The Toeplitz matrix of the series of (1 - z)^-power, with its columns scaled.
class RootFactor {
 public:
  RootFactor(size_t size, double power) : series_(size), scales_(size), inverse_(size) {
    constexpr double kFirst = 1 << 13;  // The other bits are the scale's.
    double term = kFirst;
    int64_t squares = 0;
    for (size_t k = 0; k < size; ++k) {
      series_[k] = std::llround(term);
      term *= (static_cast<double>(k) + power) / static_cast<double>(k + 1);
      squares += series_[k] * series_[k];
      scales_[size - 1 - k] = std::llround((1 << kFactorBits) / std::sqrt(squares));
      double rest = k == 0 ? 1 : 0;
      for (size_t i = 0; i < k; ++i) rest -= inverse_[i] * static_cast<double>(series_[k - i]);
      inverse_[k] = rest / kFirst;
    }
  }

  int64_t At(size_t row, size_t value) const { return series_[row - value] * scales_[value]; }
  double InverseAt(size_t value, size_t row) const {
    return inverse_[value - row] / static_cast<double>(scales_[value]);
  }

 private:
  std::vector<int64_t> series_;
  std::vector<int64_t> scales_;
  std::vector<double> inverse_;
};

// The X = A'A with a unit diagonal that minimises trace(W X^-1) is proportional to the integral
// over t > 0 of (V + t^2 W^-1)^-1, for the diagonal V of its Lagrange multipliers. Here W = p L^-1
// + q I, where L is the second difference, so with D = q V + t^2 the integrand is q D^-1 + p t^2
// D^-1 (L + p V D^-1)^-1 D^-1, whose inner matrix is tridiagonal.
class OptimalGram {
 public:
  explicit OptimalGram(const OrderedColumn& column)
      : size_(static_cast<Eigen::Index>(column.size)),
        p_(column.running_weight / (column.running_weight + column.single_weight)),
        multipliers_(Eigen::ArrayXd::Ones(size_)) {
    for (int round = 0; round < 40; ++round) {
      Eigen::MatrixXd diagonal = Integral(1);
      multipliers_ *= diagonal.row(0).transpose().array() / diagonal.mean();
    }
  }

  // Only its lower triangle is set.
  Eigen::MatrixXd Matrix() const {
    const Eigen::MatrixXd bands = Integral(size_);
    Eigen::MatrixXd gram = Eigen::MatrixXd::Zero(size_, size_);
    for (Eigen::Index j = 0; j < size_; ++j) {
      for (Eigen::Index i = j; i < size_; ++i)
        gram(i, j) = bands(i - j, j) / std::sqrt(bands(0, i) * bands(0, j));
    }
    return gram;
  }

 private:
  // Entry (k, j) is that of row j + k and column j. The trapezoid rule in log t converges quickly.
  Eigen::MatrixXd Integral(Eigen::Index bands) const {
    Eigen::MatrixXd sum = Eigen::MatrixXd::Zero(bands, size_);
    for (int log_t = -9; log_t < 9 + std::log(size_); ++log_t) {
      const double t = std::exp(log_t);
      const Eigen::ArrayXd d = (1 - p_) * multipliers_ + t * t;
      Eigen::ArrayXd inner = 2 + p_ * multipliers_ / d;
      inner[0] -= 1;
      // The pivots of elimination from each end.
      Eigen::ArrayXd down = inner;
      Eigen::ArrayXd up = inner;
      for (Eigen::Index i = 1; i < size_; ++i) down[i] -= 1 / down[i - 1];
      for (Eigen::Index i = size_ - 1; i > 0; --i) up[i - 1] -= 1 / up[i];
      for (Eigen::Index j = 0; j < size_; ++j) {
        sum(0, j) += t * (1 - p_) / d[j];
        double entry = p_ * t * t * t / d[j] / (down[j] + up[j] - inner[j]);
        for (Eigen::Index k = 0; k < bands && j + k < size_ && entry > 1e-100; ++k) {
          if (k > 0) entry /= up[j + k];
          sum(k, j) += entry / d[j + k];
        }
      }
    }
    return sum;
  }

  Eigen::Index size_;
  double p_;
  Eigen::ArrayXd multipliers_;
};

class OptimalFactor {
 public:
  // Cholesky's factor, taken from the last value back, is lower triangular.
  explicit OptimalFactor(const OrderedColumn& column) {
    const Eigen::MatrixXd reversed = OptimalGram(column).Matrix().reverse().transpose();
    const Eigen::MatrixXd upper = reversed.llt().matrixU();
    entries_ = (upper.reverse() * (1 << kFactorBits)).array().round();
    inverse_ = entries_.triangularView<Eigen::Lower>()
                   .solve(Eigen::MatrixXd::Identity(upper.rows(), upper.cols()))
                   .transpose();
  }

  int64_t At(size_t row, size_t value) const {
    return static_cast<int64_t>(Entry(entries_, row, value));
  }
  double InverseAt(size_t value, size_t row) const { return Entry(inverse_, row, value); }

 private:
  static double Entry(const Eigen::MatrixXd& matrix, size_t row, size_t column) {
    return matrix.data()[column * static_cast<size_t>(matrix.rows()) + row];
  }

  Eigen::MatrixXd entries_;
  Eigen::MatrixXd inverse_;  // Transposed, so that its rows are contiguous.
};

}  // namespace

std::shared_ptr<const Basis> BestFactor(const OrderedColumn& column) {
  const size_t size = column.size;
  if (size <= kMostOptimalSize) {
    return std::make_shared<const TriangularBasis<OptimalFactor>>(size, OptimalFactor(column));
  }
  const auto root = [size](double power) {
    return std::make_shared<const TriangularBasis<RootFactor>>(size, RootFactor(size, power));
  };
  const auto loss = [&](absl::Span<const double> power) { return column.Loss(*root(power[0])); };
  return root(Minimize(loss, {{0, 0.4, 0.5}}, 0.005, 10)[0]);
}

}  // namespace optnoise::internal
