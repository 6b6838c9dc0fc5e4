// A category with share f is in a report at the rate false_rate + f * rate_gap. Estimates and
// intervals are those of that rate, mapped back.
#include "optnoise/mechanisms/response/estimation.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "optnoise/lib/noise/internal/quiet_math.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/response/internal/binomial.h"

namespace optnoise {
namespace {

using internal::HighestRate;
using internal::InverseErfc;

absl::Status CheckSurveyConfidence(double confidence) {
  if (confidence >= 0.5 && confidence <= 1 - 1e-9) return absl::OkStatus();
  return Invalid("the confidence must be from 0.5 to 0.999999999, not ", confidence);
}

double ShareAtRate(const ResponseProtocol& protocol, double rate) {
  return (rate - protocol.false_rate()) / protocol.rate_gap();
}

// Bernstein's bound on how far a sum of independent coins strays, but for a chance of `tail`.
double MostStray(double variance, double tail) {
  return std::sqrt(-2 * variance * std::log(tail)) - std::log(tail) * 2 / 3;
}

}  // namespace

absl::StatusOr<std::vector<double>> UnbiasedShares(const ReportCounts& counts) {
  if (counts.reports() == 0) return Invalid("there are no reports to estimate from");
  std::vector<double> shares(counts.counts().begin(), counts.counts().end());
  for (double& share : shares) {
    share = ShareAtRate(counts.protocol(), share / static_cast<double>(counts.reports()));
  }
  return shares;
}

absl::StatusOr<std::vector<double>> ProjectOntoShares(absl::Span<const double> shares) {
  const auto finite = [](double share) { return std::isfinite(share); };
  if (shares.empty() || !std::all_of(shares.begin(), shares.end(), finite)) {
    return Invalid("the shares must be one or more finite numbers");
  }
  // The projection lowers all by one amount and stops at 0. Measuring from the largest keeps it
  // accurate when a small epsilon makes the shares huge.
  std::vector<double> projected(shares.begin(), shares.end());
  const double largest = *std::max_element(shares.begin(), shares.end());
  for (double& share : projected) share -= largest;
  std::vector<double> falling = projected;
  std::sort(falling.begin(), falling.end(), std::greater<>());
  double sum = 0;
  double cut = -1;
  for (size_t kept = 0; kept < falling.size() && falling[kept] > cut; ++kept) {
    sum += falling[kept];
    cut = (sum - 1) / static_cast<double>(kept + 1);
  }
  for (double& share : projected) share = std::max(share - cut, 0.0);
  return projected;
}

absl::StatusOr<std::vector<ShareEstimate>> EstimateShares(const ReportCounts& counts,
                                                          double confidence) {
  OPTNOISE_RETURN_IF_ERROR(CheckSurveyConfidence(confidence));
  OPTNOISE_ASSIGN_OR_RETURN(const std::vector<double> shares, UnbiasedShares(counts));
  OPTNOISE_ASSIGN_OR_RETURN(const std::vector<double> projected, ProjectOntoShares(shares));
  const auto reports = static_cast<double>(counts.reports());
  const double tail = (1 - confidence) / 2;
  // Among many categories, most share their count with another.
  absl::flat_hash_map<int64_t, ShareEstimate> by_count;
  std::vector<ShareEstimate> estimates;
  for (size_t category = 0; category < shares.size(); ++category) {
    const auto [entry, added] = by_count.try_emplace(counts.counts()[category]);
    if (added) {
      const auto count = static_cast<double>(entry->first);
      entry->second = {
          .share = shares[category],
          .low = ShareAtRate(counts.protocol(), 1 - HighestRate(reports - count, reports, tail)),
          .high = ShareAtRate(counts.protocol(), HighestRate(count, reports, tail)),
          .projected = projected[category]};
    }
    estimates.push_back(entry->second);
  }
  return estimates;
}

absl::StatusOr<int64_t> RespondentsNeeded(const ResponseProtocol& protocol, double margin,
                                          double confidence) {
  OPTNOISE_RETURN_IF_ERROR(CheckSurveyConfidence(confidence));
  if (!(margin > 0 && margin < 1)) return Invalid("the margin must be a share between 0 and 1");
  // The half-width is z sqrt(r (1 - r) / n) + 1 / 2n, widest at the possible rate r nearest 1/2.
  const double rate = std::clamp(0.5, protocol.false_rate(), protocol.true_rate());
  const double spread = InverseErfc(1 - confidence) * std::sqrt(2 * rate * (1 - rate));
  const double width = margin * protocol.rate_gap();
  const double root = (spread + std::sqrt(spread * spread + 4 * width)) / (2 * width);
  const double people = std::ceil(root * root);  // With 1 / n for 1 / 2n, to cover small counts.
  if (people > ReportCounts::kMostReports) {
    return Invalid("that margin needs over ", ReportCounts::kMostReports, " respondents");
  }
  return static_cast<int64_t>(people);
}

bool CountsArePlausible(const ReportCounts& counts) {
  const ResponseProtocol& protocol = counts.protocol();
  const auto reports = static_cast<double>(counts.reports());
  const double tail = 1e-9 / (2.0 * protocol.categories() + 2);
  // Having the answer can only raise a count, so the two extremes bound it.
  const auto variance = [&](double rate) { return reports * rate * (1 - rate); };
  const double least =
      reports * protocol.false_rate() - MostStray(variance(protocol.false_rate()), tail);
  const double most =
      reports * protocol.true_rate() + MostStray(variance(protocol.true_rate()), tail);
  double members = 0;
  for (const int64_t count : counts.counts()) {
    if (static_cast<double>(count) < least || static_cast<double>(count) > most) return false;
    members += static_cast<double>(count);
  }
  const double expected = reports * protocol.mean_set_size();
  return std::abs(members - expected) <= MostStray(expected, tail);
}

}  // namespace optnoise
