#include "optnoise/tools/audit/internal/scores.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "optnoise/lib/support/status.h"
#include "optnoise/tools/audit/internal/bins.h"

namespace optnoise::internal {
namespace {

// The log of the ratio of b's histogram to a's, added up over `parts` histograms. That is the best
// test where the parts are independent. `cell(draw, part)` is below `cells`.
template <class Cell>
Score LogRatio(Score::Kind kind, std::string name, const NeighbourSamples& samples, size_t parts,
               size_t cells, Cell cell) {
  const auto histogram = [&](const std::vector<double>& side) {
    std::vector<double> counts(parts * cells, 1);  // From 1, so that every ratio is finite.
    for (size_t at = 0; at < side.size(); at += samples.width) {
      for (size_t part = 0; part < parts; ++part) ++counts[part * cells + cell(&side[at], part)];
    }
    return counts;
  };
  const std::vector<double> under_a = histogram(samples.a);
  std::vector<double> ratios = histogram(samples.b);
  for (size_t i = 0; i < ratios.size(); ++i) ratios[i] = std::log(ratios[i] / under_a[i]);
  return {kind, std::move(name),
          [ratios = std::move(ratios), parts, cells, cell](const double* draw) {
            double sum = 0;
            for (size_t part = 0; part < parts; ++part)
              sum += ratios[part * cells + cell(draw, part)];
            return sum;
          }};
}

std::vector<double> PooledValues(const NeighbourSamples& samples, size_t index) {
  return PooledScores([index](const double* draw) { return draw[index]; }, samples);
}

std::vector<QuantileBins> BinsOfEachValue(const NeighbourSamples& samples, size_t count) {
  std::vector<QuantileBins> bins;
  for (size_t i = 0; i < samples.width; ++i)
    bins.emplace_back(PooledValues(samples, i), count, false);
  return bins;
}

void AddThresholds(const NeighbourSamples& samples, std::vector<Score>& scores) {
  const size_t width = samples.width;
  for (size_t i = 0; i < width; ++i) {
    scores.push_back({Score::kThreshold, width == 1 ? "value" : Concat("value ", i + 1),
                      [i](const double* draw) { return draw[i]; }});
    if (i == 0) continue;
    // Noise that two values share cancels here.
    scores.push_back({Score::kThreshold, Concat("value ", i + 1, " - value ", i),
                      [i](const double* draw) { return draw[i] - draw[i - 1]; }});
  }
  if (width == 1) return;
  std::vector<double> shift(width);
  for (size_t at = 0; at < std::min(samples.a.size(), samples.b.size()); ++at) {
    shift[at % width] += samples.b[at] - samples.a[at];
  }
  double longest = std::numeric_limits<double>::min();
  for (const double step : shift) longest = std::max(longest, std::abs(step));
  for (double& step : shift) step /= longest;
  scores.push_back({Score::kThreshold, "sum along the mean shift", [shift](const double* draw) {
                      double sum = 0;
                      for (size_t i = 0; i < shift.size(); ++i) sum += shift[i] * draw[i];
                      return std::isnan(sum) ? 0 : sum;
                    }});
}

void AddLikelihoodRatios(const NeighbourSamples& samples, std::vector<Score>& scores) {
  const size_t width = samples.width;
  for (const size_t count : {16, 128, 1024}) {
    if (count > 16 && count * width * 10 > samples.a.size()) break;
    scores.push_back(LogRatio(Score::kLikelihoodRatio, Concat("log ratio in ", count, " bins"),
                              samples, width, count,
                              [bins = BinsOfEachValue(samples, count)](
                                  const double* draw, size_t i) { return bins[i].Of(draw[i]); }));
  }
  // A few values also get one histogram together, which sees how their noise is joined.
  constexpr size_t kJointBits = 12;
  if (width == 1 || width > 4) return;
  const size_t count = size_t{1} << (kJointBits / width);
  scores.push_back(LogRatio(
      Score::kLikelihoodRatio, "log ratio on a joint grid", samples, 1, size_t{1} << kJointBits,
      [bins = BinsOfEachValue(samples, count), count](const double* draw, size_t) {
        size_t cell = 0;
        for (size_t i = 0; i < bins.size(); ++i) {
          cell = cell * count + bins[i].Of(draw[i]);
        }
        return cell;
      }));
}

// A sum in doubles keeps no bits below those of its larger term, so which doubles of a given size
// can come out depends on the input (Mironov 2012). A cell is the sign, the exponent and six bits
// that `feature` takes from the significand.
template <class Feature>
Score LowBits(std::string_view what, const NeighbourSamples& samples, Feature feature) {
  constexpr int kExponents = 32;
  constexpr int kFeatures = 64;
  const auto exponent = [](double value) {
    return static_cast<int>(std::bit_cast<uint64_t>(value) >> 52 & 0x7ff);
  };
  std::vector<int> lowest;  // For each value, the exponent that the cells start from.
  for (size_t i = 0; i < samples.width; ++i) {
    int highest = 0;
    for (const double value : PooledValues(samples, i))
      highest = std::max(highest, exponent(value));
    lowest.push_back(highest + 1 - kExponents);
  }
  return LogRatio(Score::kLowBits, Concat("log ratio of exponent and ", what), samples,
                  samples.width, size_t{2} * kExponents * kFeatures,
                  [lowest, exponent, feature](const double* draw, size_t i) {
                    const auto bits = std::bit_cast<uint64_t>(draw[i]);
                    const int size = std::clamp(exponent(draw[i]) - lowest[i], 0, kExponents - 1);
                    return ((bits >> 63) * kExponents + size) * kFeatures + feature(bits);
                  });
}

}  // namespace

std::vector<double> PooledScores(const std::function<double(const double*)>& score,
                                 const NeighbourSamples& samples) {
  constexpr size_t kMostPooled = 1 << 16;
  std::vector<double> pooled;
  const size_t end = std::min({samples.a.size(), samples.b.size(), kMostPooled * samples.width});
  for (size_t at = 0; at < end; at += samples.width) {
    pooled.insert(pooled.end(), {score(&samples.a[at]), score(&samples.b[at])});
  }
  return pooled;
}

std::vector<Score> LearnScores(const NeighbourSamples& samples) {
  std::vector<Score> scores;
  AddThresholds(samples, scores);
  AddLikelihoodRatios(samples, scores);
  scores.push_back(LowBits("trailing zeros", samples, [](uint64_t bits) -> size_t {
    return std::countr_zero(bits | uint64_t{1} << 52);
  }));
  scores.push_back(LowBits("last six bits", samples, [](uint64_t bits) { return bits % 64; }));
  return scores;
}

}  // namespace optnoise::internal
