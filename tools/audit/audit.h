// Tests a privacy claim on samples that a mechanism gave for two neighbouring inputs.
// Link optnoise::audit.
//
//   absl::StatusOr<AuditResult> audit = AuditSamples({.a = on_zero, .b = on_one}, /*delta=*/0);
//   if (audit->epsilon_lower_bound > claimed_epsilon) ...  // The claim is false.
//
// Guaranteed: if each side's draws are independent and from one distribution, and the mechanism is
// (epsilon, delta)-private, the bound exceeds epsilon with a chance of at most `risk`.
// Not guaranteed: a low bound proves no privacy. Other inputs or rarer events may leak more.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <string>
#include <vector>

#include "optnoise/lib/random/bit_source.h"
#include "optnoise/mechanisms/additive/mechanism.h"

namespace optnoise {

inline constexpr double kAuditRisk = 1e-6;

// Consecutive draws of `width` finite values each.
struct NeighbourSamples {
  static constexpr int64_t kLeastDraws = 100;
  static constexpr int64_t kMostWidth = 1000;
  static constexpr int64_t kMostValues = 100'000'000;  // On each side.

  std::vector<double> a;
  std::vector<double> b;
  size_t width = 1;
};

// The most telling event of one kind.
struct AuditFinding {
  std::string kind;  // "threshold", "likelihood-ratio" or "low-bits"
  std::string event;
  double share_a = 0;  // Of the draws kept for measuring, those in the event.
  double share_b = 0;
  double epsilon_lower_bound = 0;
};

struct AuditResult {
  double epsilon_lower_bound = 0;  // The largest of the findings', and never negative.
  double epsilon_ceiling = 0;      // The bound if the two sides had nothing in common.
  int64_t draws = 0;               // On each side.
  std::vector<AuditFinding> findings;
};

absl::StatusOr<AuditResult> AuditSamples(NeighbourSamples samples, double delta,
                                         double risk = kAuditRisk);

// Draws on zeros and on the furthest neighbours that the request allows. One draw is all of the
// request's releases, and `draws` of 0 means as many as make 10^7 values.
template <Releasable T>
absl::StatusOr<AuditResult> AuditMechanism(const Mechanism<T>& mechanism, int64_t draws = 0,
                                           BitSource& bits = SecureBits());

}  // namespace optnoise
