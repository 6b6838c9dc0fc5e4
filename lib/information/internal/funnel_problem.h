// The two informations of a funnel as functions of its channel, and local moves that improve them.
#pragma once

#include <absl/status/statusor.h>

#include <cstddef>
#include <cstdint>
#include <vector>

#include "optnoise/lib/information/funnel.h"

namespace optnoise::internal {

// A channel from X, row by row, with its figures in bits.
struct FunnelCandidate {
  size_t outputs = 0;
  std::vector<double> entries;
  double leaked = 0;
  double useful = 0;

  // What the search minimises, where a useful bit is worth `price` leaked ones.
  double Cost(double price) const { return leaked - price * useful; }
};

class FunnelProblem {
 public:
  explicit FunnelProblem(const FunnelTable& table);

  size_t inputs() const { return data_mass_.size(); }
  // Roughly how many arithmetic operations the local searches have used. Unlike time, it repeats.
  double effort() const { return effort_; }

  // Scales each row to sum to 1, and measures the result.
  FunnelCandidate Measure(size_t outputs, std::vector<double> entries) const;
  // Joins the values of X that say the same about Y. It keeps every useful bit, and is a function
  // of any other release that does, so none of those leaks less.
  FunnelCandidate MinimalSufficient() const;
  // A local minimum of the cost, from a start whose rows need not sum to 1.
  absl::StatusOr<FunnelCandidate> Descend(size_t outputs, const std::vector<double>& start,
                                          double price);
  // Joins outputs where that costs under `tolerance`, which also removes those never used.
  FunnelCandidate JoinOutputs(const FunnelCandidate& candidate, double price,
                              double tolerance) const;

 private:
  // The values of S, then those of Y, share one numbering as "targets".
  struct Link {
    uint32_t to;
    double mass;
  };
  struct Descent;

  // sum[z] is the total over the links of mass x rows[to][z], for rows of this width.
  static void AddUpRows(const std::vector<Link>& links, const double* rows, size_t width,
                        double* sum);

  // P(target, output), a row for each target, and last a row of P(output).
  void Joint(size_t outputs, const double* entries, std::vector<double>& joint) const;
  // Sets the candidate's figures, and turns each P(t, z) into log2 P(t | z) / P(t).
  void Inform(std::vector<double>& joint, FunnelCandidate& candidate) const;

  size_t secrets_ = 0;
  std::vector<std::vector<Link>> links_;       // From each value of X to targets.
  std::vector<std::vector<Link>> back_links_;  // From each target, and last from a total, to X.
  size_t link_count_ = 0;
  std::vector<double> data_mass_;
  std::vector<double> target_mass_;
  double effort_ = 0;
};

}  // namespace optnoise::internal
