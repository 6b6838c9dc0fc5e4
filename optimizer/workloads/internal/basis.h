// What is measured along one column: an integer matrix A, whose row r gets noise of a variance
// proportional to RowVariance(r). A table of several columns is measured by the Kronecker product.
//
// Least squares along the column gives estimates x with a covariance K. They split into their
// total, and a residual x - spread * total, where spread = K 1 / (1' K 1). The two parts are
// uncorrelated, so tables that share a column can be fitted one part at a time.
#pragma once

#include <absl/numeric/int128.h>
#include <absl/types/span.h>

#include <memory>
#include <vector>

namespace optnoise::internal {

// The error of one figure along a column: a share of the total's error, and an uncorrelated rest.
struct ErrorSplit {
  double share_of_total = 0;
  double residual_variance = 0;
};

struct ColumnErrors {
  double total_variance = 0;
  std::vector<ErrorSplit> single;   // For each value. Their shares are the spread.
  std::vector<ErrorSplit> running;  // For all values up to and including each.

  const std::vector<ErrorSplit>& Of(bool is_running) const { return is_running ? running : single; }
  ErrorSplit MeanSquares(bool is_running) const;  // Its share is the mean of the squared shares.
  double MeanVariance(bool is_running) const;
};

class Basis {
 public:
  // Consecutive rows that hold each value exactly once, with a weight of 1.
  struct Level {
    size_t block;  // Values in a row. The last row may have fewer.
    double precision;
  };

  // The first level has blocks of 1, and each block divides the next.
  static std::shared_ptr<const Basis> Blocks(size_t size, std::vector<Level> levels = {{1, 1}});
  // Helmert's contrasts, which tell the residual of Blocks(size) and nothing of the total.
  static std::shared_ptr<const Basis> Contrasts(size_t size);

  virtual ~Basis() = default;

  virtual size_t rows() const = 0;
  virtual double RowVariance(size_t row) const = 0;
  virtual void Measure(absl::Span<const absl::int128> values,
                       absl::Span<absl::int128> measured) const = 0;
  virtual void Estimate(absl::Span<const double> measured, absl::Span<double> values) const = 0;
  // At least the greatest sum, down a column of A, of entry^2 / RowVariance.
  virtual double SquaredSensitivity() const = 0;

  size_t size() const { return errors_.single.size(); }
  const ColumnErrors& errors() const { return errors_; }
  const std::vector<Level>& levels() const { return levels_; }  // Empty unless it is Blocks.
  size_t RowsOf(const Level& level) const { return (size() + level.block - 1) / level.block; }
  bool is_identity() const { return levels_.size() == 1; }

 protected:
  ColumnErrors errors_;
  std::vector<Level> levels_;
};

}  // namespace optnoise::internal
