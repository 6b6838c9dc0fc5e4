// What many releases cost together.
//
//   absl::StatusOr<Accountant> total = Accountant::Create(
//       {Guarantee::Laplace(0.1).Repeated(100), Guarantee::Gaussian(0.5)});
//   absl::StatusOr<Bounds> epsilon = total->Epsilon(1e-6);  // epsilon->upper is the guarantee.
//
// Guaranteed: `upper` and every plain number are never below the truth, with discretisation,
// truncation and round-off included, and `lower` is never above what the events allow. Each release
// may depend on earlier answers.
// Not guaranteed: the list of events must not itself depend on those answers.
//
// An accountant is an immutable value, safe to share between threads.
#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <vector>

#include "optnoise/lib/privacy/bounds.h"
#include "optnoise/lib/privacy/guarantee.h"
#include "optnoise/lib/privacy/trade_off.h"

namespace optnoise {

namespace internal::accounting {
struct Account;
}

// mu-GDP composed with (0, delta)-DP.
struct GdpWithDelta {
  double mu = 0;
  double delta = 0;
};

struct EpsilonAtDelta {
  Bounds epsilon;
  double delta = 0;
};

// The curve is near that of mu-GDP: G_mu(a + error) - error <= f(a) <= G_mu(a - error) + error
// (Dong, Roth and Su, Theorem 3.4). This mu often understates the risk, and is no guarantee.
struct CentralLimitEstimate {
  double approximate_mu = 0;
  double berry_esseen_error = 0;
};

class Accountant {
 public:
  static constexpr size_t kMostEvents = 100'000;  // That differ in more than their counts.
  static constexpr double kDefaultTolerance = 5e-4;

  // Each question is refined until its bounds are within `tolerance` of each other, relatively, or
  // a few seconds' work is spent, or an Interruption asks. Events for different neighbours are an
  // error.
  static absl::StatusOr<Accountant> Create(const std::vector<Guarantee>& events,
                                           double tolerance = kDefaultTolerance);

  absl::StatusOr<Bounds> Epsilon(double delta) const;  // Infinite if no epsilon holds.
  // For a delta that was typed. One that equals the events' own total in decimals can fall short of
  // it in doubles, by up to one part in 10^14. This then answers for that total, and gives it.
  absl::StatusOr<EpsilonAtDelta> EpsilonAtDecimal(double delta) const;
  absl::StatusOr<Bounds> Delta(double epsilon) const;
  // How often the best attacker detects a person, given how often it accuses wrongly.
  absl::StatusOr<Bounds> Power(double false_alarm) const;
  // Gaussian noise that is sampled, or mixed with other noise, has its tail end at a power of about
  // 1e-30.
  TradeOff Curve() const;

  double TotalVariation() const;
  double Kl() const;                                 // In nats.
  absl::StatusOr<double> Renyi(double order) const;  // Any order above 0, and infinity.
  double ZcdpRho() const;
  // The least rho for (rho, omega)-truncated CDP: Rényi(a) <= rho a for a from 1 to omega.
  absl::StatusOr<double> TruncatedCdpRho(double omega) const;
  double GdpMu() const;  // The least mu for which this is mu-GDP: infinite if there is none.
  // Sets aside the outputs that only one neighbour can give, and adds each event's own mu in
  // squares. It takes no convolution, and mu may be well above the least.
  GdpWithDelta SummedGdp() const;
  // Poisson samples are taken as the symmetric curve of fixed-size ones, which the theorem needs.
  absl::StatusOr<CentralLimitEstimate> EstimateCentralLimit() const;

  Neighbours neighbours() const { return neighbours_; }

 private:
  Accountant() = default;

  std::shared_ptr<const internal::accounting::Account> account_;
  Neighbours neighbours_ = Neighbours::kAddRemove;
};

}  // namespace optnoise
