// The privacy funnel: turn data X into a release Z that keeps enough bits about a useful Y, and
// leaks as few as it can about a secret S.
//
//   FunnelTable table;
//   absl::Status added = table.Add(secret, data, useful, weight);
//   absl::StatusOr<Funnel> funnel = SolveFunnel(table, /*keep_bits=*/0.5);
//
// The problem is not convex, so a result is the best found from several starts and not a proven
// optimum. Both of its figures are recomputed from its channel. The channel limits an average
// under this table; it is not differentially private, and is itself derived from the table.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <vector>

#include "optnoise/lib/information/channel.h"

namespace optnoise {

// The joint weights of X with S, and of X with Y. Values are numbered from 0, as by Labels.
class FunnelTable {
 public:
  static constexpr int32_t kMostValues = 2048;       // Of each of S, X and Y.
  using Weights = std::vector<std::vector<double>>;  // By X, then by the other. Rows may end early.

  absl::Status Add(int32_t secret, int32_t data, int32_t useful, double weight = 1);

  const Weights& secret() const { return secret_; }
  const Weights& useful() const { return useful_; }
  double total() const { return total_; }

 private:
  Weights secret_;
  Weights useful_;
  double total_ = 0;
};

struct Funnel {
  double leaked_bits = 0;  // I(S; Z)
  double useful_bits = 0;  // I(Y; Z), at least the bits asked for, to 1e-9.
  Channel channel;         // From X to Z.
  // I(S; X) and I(Y; X): what releasing X itself would leak and keep.
  double data_leaked_bits = 0;
  double data_useful_bits = 0;
};

// The same table and request always give the same channel.
absl::StatusOr<Funnel> SolveFunnel(const FunnelTable& table, double keep_bits);

struct FunnelPoint {
  double useful_bits = 0;
  double leaked_bits = 0;
};
inline constexpr int kMostFunnelPoints = 1001;
// The least leakage found at evenly spaced useful bits, from 0 to I(Y; X).
absl::StatusOr<std::vector<FunnelPoint>> FunnelCurve(const FunnelTable& table, int points);

}  // namespace optnoise
