// Tossing a public coin between two channels mixes both informations linearly, so the best curve of
// leaked against useful bits is convex. The search keeps the lower hull of the channels found. The
// slope of the edge over the wanted bits prices a useful bit; minimising at that price finds
// channels under the edge, until none is found. The answer mixes the two ends of that edge.
#include "optnoise/lib/information/funnel.h"

#include <algorithm>
#include <boost/random/mersenne_twister.hpp>
#include <boost/random/uniform_01.hpp>
#include <cmath>

#include "optnoise/lib/information/internal/funnel_problem.h"
#include "optnoise/lib/information/internal/weights.h"
#include "optnoise/lib/support/status.h"

namespace optnoise {
namespace {

using internal::CheckTotalWeight;
using internal::CheckWeight;
using internal::FunnelCandidate;
using internal::FunnelProblem;

constexpr double kBitsTolerance = 1e-9;

class FunnelSearch {
 public:
  explicit FunnelSearch(const FunnelTable& table) : problem_(table) {
    hull_.push_back(problem_.Measure(1, std::vector<double>(problem_.inputs(), 1)));
    hull_.front().useful = hull_.front().leaked = 0;
    hull_.push_back(problem_.MinimalSufficient());
  }

  double most_useful() const { return hull_.back().useful; }

  // Under a second for tens of values of X, and a few for hundreds. Small tables finish far sooner.
  double UsualEffort() const {
    return std::clamp(6e7 * static_cast<double>(problem_.inputs()), 3e9, 1e10);
  }

  // Stops when a round gains less than `tolerance` bits.
  absl::Status Refine(double bits, double tolerance, double effort) {
    if (bits <= 0 || bits >= most_useful()) return absl::OkStatus();  // Both ends are exact.
    const double spent_before = problem_.effort();
    const auto spent = [&] { return (problem_.effort() - spent_before) / effort; };
    for (int round = 0; round < 60 && spent() < 1 && Leaked(bits) > 1e-11; ++round) {
      const size_t edge = EdgeOver(bits);
      const FunnelCandidate left = hull_[edge];
      const FunnelCandidate right = hull_[edge + 1];
      const double price = (right.leaked - left.leaked) / (right.useful - left.useful);
      double gain = 0;
      const auto descend = [&](const FunnelCandidate& start) -> absl::Status {
        OPTNOISE_ASSIGN_OR_RETURN(const FunnelCandidate low,
                                  problem_.Descend(start.outputs, start.entries, price));
        const FunnelCandidate found =
            problem_.JoinOutputs(low, price, 1e-10 * std::min(price, 1.0));
        gain = std::max(gain, left.Cost(price) - found.Cost(price));
        Keep(found);
        return absl::OkStatus();
      };
      for (const FunnelCandidate& start : {Mix(left, right, 0.5), right, left}) {
        if (start.outputs < 2 || start.outputs > 2 * kMostOutputs) continue;
        OPTNOISE_RETURN_IF_ERROR(descend(Shaken(start)));
      }
      // Fresh starts take at most half the effort, and more of them confirm the last round.
      for (int start = 0; start < (gain > tolerance ? 3 : 24); ++start) {
        if (spent() > 1 || (spent() > 0.5 && gain > tolerance)) break;
        OPTNOISE_RETURN_IF_ERROR(descend(RandomStart(start % 2 == 0 ? 8 : 2)));
      }
      if (gain <= tolerance) break;
    }
    return absl::OkStatus();
  }

  double Leaked(double bits) const {
    const size_t edge = EdgeOver(bits);
    return std::lerp(hull_[edge].leaked, hull_[edge + 1].leaked, ShareOfRight(edge, bits));
  }

  FunnelCandidate Best(double bits) const {
    const size_t edge = EdgeOver(bits);
    const double share = ShareOfRight(edge, bits);
    if (share == 0 || share == 1) return hull_[share == 0 ? edge : edge + 1];
    const auto mixed_for = [&](double aim) {
      FunnelCandidate mixed = Mix(hull_[edge], hull_[edge + 1], ShareOfRight(edge, aim));
      return problem_.Measure(mixed.outputs, std::move(mixed.entries));
    };
    double aim = bits + 1e-13;  // So that rounding does not leave the result short.
    FunnelCandidate plain = mixed_for(aim);
    // The two ends often have outputs that say almost the same about Y. Joining them halves the
    // channel, and aiming a little higher makes up for what it loses.
    constexpr double kUsefulAlone = 1e6;  // A price at which leakage does not count.
    for (int attempt = 0; attempt < 4 && plain.outputs <= 4 * kMostOutputs; ++attempt) {
      FunnelCandidate joined =
          problem_.JoinOutputs(mixed_for(aim), kUsefulAlone, kUsefulAlone * 1e-6);
      if (joined.leaked > plain.leaked + 1e-8) break;
      if (joined.useful >= bits) return joined;
      aim += 1.01 * (bits - joined.useful) + 1e-13;
    }
    return plain;
  }

  FunnelCandidate Unchanged() const {
    const size_t inputs = problem_.inputs();
    std::vector<double> entries(inputs * inputs);
    for (size_t x = 0; x < inputs; ++x) entries[x * inputs + x] = 1;
    return problem_.Measure(inputs, std::move(entries));
  }

 private:
  static constexpr size_t kMostOutputs = 48;  // Of a fresh start. |X| + 1 is always enough.

  size_t EdgeOver(double bits) const {
    size_t edge = 0;
    while (edge + 2 < hull_.size() && hull_[edge + 1].useful < bits) ++edge;
    return edge;
  }

  double ShareOfRight(size_t edge, double bits) const {
    if (bits <= hull_[edge].useful) return 0;
    if (bits >= hull_[edge + 1].useful) return 1;
    return (bits - hull_[edge].useful) / (hull_[edge + 1].useful - hull_[edge].useful);
  }

  void Keep(const FunnelCandidate& found) {
    const bool inside = found.useful > kBitsTolerance && found.useful < most_useful() - 1e-12;
    if (!inside || found.leaked > Leaked(found.useful) - 1e-12) return;
    hull_.insert(hull_.begin() + static_cast<ptrdiff_t>(EdgeOver(found.useful)) + 1, found);
    for (size_t i = 1; i + 1 < hull_.size();) {
      const FunnelCandidate& left = hull_[i - 1];
      const FunnelCandidate& right = hull_[i + 1];
      if ((hull_[i].leaked - left.leaked) * (right.useful - left.useful) <
          (right.leaked - left.leaked) * (hull_[i].useful - left.useful)) {
        ++i;
      } else {
        hull_.erase(hull_.begin() + static_cast<ptrdiff_t>(i));
        i = std::max<size_t>(i - 1, 1);
      }
    }
  }

  // These three leave the figures unset.
  FunnelCandidate Mix(const FunnelCandidate& a, const FunnelCandidate& b, double share_of_b) const {
    FunnelCandidate mixed{a.outputs + b.outputs, {}};
    for (size_t x = 0; x < problem_.inputs(); ++x) {
      for (size_t z = 0; z < a.outputs; ++z) {
        mixed.entries.push_back((1 - share_of_b) * a.entries[x * a.outputs + z]);
      }
      for (size_t z = 0; z < b.outputs; ++z) {
        mixed.entries.push_back(share_of_b * b.entries[x * b.outputs + z]);
      }
    }
    return mixed;
  }

  // An entry that is exactly 0 has no gradient, and would never move.
  FunnelCandidate Shaken(FunnelCandidate start) {
    for (double& entry : start.entries) {
      entry += 0.02 * Uniform() / static_cast<double>(start.outputs);
    }
    return start;
  }

  FunnelCandidate RandomStart(int sharpness) {
    const size_t outputs = std::min(problem_.inputs() + 1, kMostOutputs);
    FunnelCandidate start{outputs, std::vector<double>(problem_.inputs() * outputs)};
    for (double& entry : start.entries) entry = std::pow(Uniform(), sharpness);
    return start;
  }

  double Uniform() { return boost::random::uniform_01<double>()(engine_); }

  FunnelProblem problem_;
  std::vector<FunnelCandidate> hull_;  // By useful bits, from none to all.
  boost::random::mt19937_64 engine_;   // Picks starts, and nothing secret.
};

void AddFunnelWeight(FunnelTable::Weights& weights, size_t data, size_t other, double weight) {
  if (weights.size() <= data) weights.resize(data + 1);
  if (weights[data].size() <= other) weights[data].resize(other + 1);
  weights[data][other] += weight;
}

}  // namespace

absl::Status FunnelTable::Add(int32_t secret, int32_t data, int32_t useful, double weight) {
  for (const auto& [value, role] :
       {std::pair(secret, "secret"), {data, "data"}, {useful, "useful attribute"}}) {
    if (value < 0) return Invalid("the values of the ", role, " are numbered from 0");
    if (value >= kMostValues) {
      return Invalid("the ", role, " has over ", kMostValues, " values: group them first");
    }
  }
  OPTNOISE_RETURN_IF_ERROR(CheckWeight(weight, total_));
  AddFunnelWeight(secret_, data, secret, weight);
  AddFunnelWeight(useful_, data, useful, weight);
  total_ += weight;
  return absl::OkStatus();
}

absl::StatusOr<Funnel> SolveFunnel(const FunnelTable& table, double keep_bits) {
  OPTNOISE_RETURN_IF_ERROR(CheckTotalWeight(table.total()));
  if (!(keep_bits >= 0)) return Invalid("the useful bits to keep must be 0 or more");
  FunnelSearch search(table);
  if (keep_bits > search.most_useful() + kBitsTolerance) {
    return Invalid("cannot keep ", keep_bits,
                   " useful bits: the data holds only I(X;Y) = ", search.most_useful(),
                   " bits about the useful attribute");
  }
  OPTNOISE_RETURN_IF_ERROR(search.Refine(keep_bits, 1e-8, search.UsualEffort()));
  const FunnelCandidate best = search.Best(keep_bits);
  std::vector<std::vector<double>> rows;
  for (size_t start = 0; start < best.entries.size(); start += best.outputs) {
    rows.emplace_back(&best.entries[start], &best.entries[start] + best.outputs);
  }
  OPTNOISE_ASSIGN_OR_RETURN(Channel channel, Channel::Make(std::move(rows)));
  const FunnelCandidate data = search.Unchanged();
  return Funnel{best.leaked, best.useful, std::move(channel), data.leaked, data.useful};
}

absl::StatusOr<std::vector<FunnelPoint>> FunnelCurve(const FunnelTable& table, int points) {
  OPTNOISE_RETURN_IF_ERROR(CheckTotalWeight(table.total()));
  if (points < 2 || points > kMostFunnelPoints) {
    return Invalid("a curve has from 2 to ", kMostFunnelPoints, " points");
  }
  FunnelSearch search(table);
  // Past this many, points are read off the hull, which is by then dense.
  const int searches = std::min(points, 41) - 1;
  for (int i = 1; i < searches; ++i) {
    OPTNOISE_RETURN_IF_ERROR(search.Refine(search.most_useful() * i / searches, 1e-6,
                                           2 * search.UsualEffort() / searches));
  }
  std::vector<FunnelPoint> curve;
  for (int i = 0; i < points; ++i) {
    const double bits = search.most_useful() * (i / (points - 1.0));
    curve.push_back({bits, search.Leaked(bits)});
  }
  return curve;
}

}  // namespace optnoise
