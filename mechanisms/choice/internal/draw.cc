// Both rules need coins of chance exp(-gap), where the gap is to the heaviest candidate. Each
// candidate gets a tier t with exp(-gap) <= 2^-t, which splits its coin in two: 2^-t, which
// integers give exactly and for a whole tier at once, and the rest, which is near 1/2 or more and
// so is flipped about twice a draw. Any valid tier gives the same law.
#include "optnoise/mechanisms/choice/internal/draw.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <functional>
#include <numeric>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/support/interruption.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/choice/internal/coin.h"

namespace optnoise::internal {
namespace {

// With kMostCandidates, the last tier weighs no more than the heaviest candidate, and the sum of
// 2^(kLastTier - t) over all candidates fits a word.
constexpr int kLastTier = 31;

using PerTier = std::array<uint64_t, kLastTier + 1>;

// The candidates still in play. A position counts through them tier after tier.
struct Tiers {
  size_t CandidateAt(size_t position) const;

  size_t heaviest = 0;
  PerTier sizes = {};
  // One of these two is set.
  absl::Span<const uint32_t> sorted = {};
  std::vector<uint8_t> tier_of = {};
};

size_t Tiers::CandidateAt(size_t position) const {
  if (!sorted.empty()) return sorted[position];
  uint8_t tier = 0;
  while (position >= sizes[tier]) position -= sizes[tier++];
  size_t candidate = 0;
  // Blocks of a fixed size are counted with SIMD.
  for (constexpr size_t kBlock = 128; candidate + kBlock <= tier_of.size(); candidate += kBlock) {
    uint8_t members = 0;
    for (size_t i = 0; i < kBlock; ++i) members += tier_of[candidate + i] == tier;
    if (members > position) break;
    position -= members;
  }
  for (size_t passed = 0; passed <= position; ++candidate) passed += tier_of[candidate] == tier;
  return candidate - 1;
}

int TierOf(const LogWeights& weights, size_t heaviest, size_t candidate) {
  return Halvings(weights.NearGap(heaviest, candidate), kLastTier);
}

// In linear time, for one draw.
Tiers TiersByCounting(const LogWeights& weights) {
  Tiers tiers = {.tier_of = std::vector<uint8_t>(weights.size())};
  const auto fill = [&tiers](const auto& tier_of) {
    for (size_t i = 0; uint8_t & tier : tiers.tier_of) tier = static_cast<uint8_t>(tier_of(i++));
  };
  // The usual case is kept free of branches. Its gap has only two roundings, and at such a rate a
  // difference that overflows is far.
  if (!weights.score.empty() && weights.log_base.empty() && weights.rate > 1e-300) {
    const double* score = weights.score.data();
    double best = score[0];
    for (size_t i = 1; i < weights.score.size(); ++i) {
      if (score[i] > best) [[unlikely]] {
        best = score[i];
        tiers.heaviest = i;
      }
    }
    fill([=, rate = weights.rate](size_t i) {
      return Halvings(rate * (best - score[i]), kLastTier);
    });
  } else {
    for (size_t i = 1; i < weights.size(); ++i) {
      if (weights.Heavier(i, tiers.heaviest)) tiers.heaviest = i;
    }
    fill([&](size_t i) { return TierOf(weights, tiers.heaviest, i); });
  }
  std::array<PerTier, 4>
      sizes{};  // In turn, so that a run of one tier does not wait on one counter.
  for (size_t i = 0; const uint8_t tier : tiers.tier_of) ++sizes[i++ % sizes.size()][tier];
  for (const PerTier& part : sizes) {
    std::ranges::transform(part, tiers.sizes, tiers.sizes.begin(), std::plus());
  }
  return tiers;
}

// In logarithmic time, with the heaviest first in `order`. A tier starts at a candidate that was
// seen to be light enough, and all later ones are lighter, so rounding need not be monotone.
Tiers TiersOfSorted(const LogWeights& weights, absl::Span<const uint32_t> order) {
  Tiers tiers = {.heaviest = order[0], .sorted = order};
  size_t start = 0;
  for (int tier = 0; tier < kLastTier; ++tier) {
    size_t low = start;
    size_t high = order.size();
    while (low < high) {
      const size_t middle = (low + high) / 2;
      if (TierOf(weights, tiers.heaviest, order[middle]) > tier) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    tiers.sizes[tier] = high - start;
    start = high;
  }
  tiers.sizes[kLastTier] = order.size() - start;
  return tiers;
}

absl::StatusOr<bool> FlipRestOf(const LogWeights& weights, const Tiers& tiers, int tier,
                                size_t position, BitSource& bits) {
  const size_t candidate = tiers.CandidateAt(position);
  const auto gap = [&] { return weights.Gap(tiers.heaviest, candidate); };
  return FlipRest(weights.NearGap(tiers.heaviest, candidate), gap, tier, bits);
}

// A tier, in proportion to its mass.
absl::StatusOr<int> DrawTier(const PerTier& masses, BitSource& bits) {
  uint64_t point = 0;
  OPTNOISE_RETURN_IF_ERROR(
      bits.UniformBelow(std::accumulate(masses.begin(), masses.end(), uint64_t{0}), point));
  int tier = 0;
  while (point >= masses[tier]) point -= masses[tier++];
  return tier;
}

// The position of a uniform member of the tier.
absl::StatusOr<size_t> DrawMember(const Tiers& tiers, int tier, BitSource& bits) {
  uint64_t member = 0;
  OPTNOISE_RETURN_IF_ERROR(bits.UniformBelow(tiers.sizes[tier], member));
  return std::accumulate(tiers.sizes.begin(), tiers.sizes.begin() + tier, member);
}

// Rejection: propose in proportion to 2^-t, and accept with the rest of the coin.
absl::StatusOr<size_t> ExponentialPosition(const LogWeights& weights, const Tiers& tiers,
                                           BitSource& bits) {
  PerTier masses{};
  for (int tier = 0; tier <= kLastTier; ++tier) {
    masses[tier] = tiers.sizes[tier] << (kLastTier - tier);
  }
  while (true) {
    OPTNOISE_ASSIGN_OR_RETURN(const int tier, DrawTier(masses, bits));
    OPTNOISE_ASSIGN_OR_RETURN(const size_t position, DrawMember(tiers, tier, bits));
    OPTNOISE_ASSIGN_OR_RETURN(const bool accepted,
                              FlipRestOf(weights, tiers, tier, position, bits));
    if (accepted) return position;
  }
}

// The number of heads among fair coins.
absl::StatusOr<uint64_t> CountHeads(uint64_t coins, BitSource& bits) {
  std::array<uint64_t, 64> words{};
  uint64_t heads = 0;
  while (coins > 0) {
    const size_t used = std::min<uint64_t>(words.size(), (coins + 63) / 64);
    OPTNOISE_RETURN_IF_ERROR(bits.Fill({words.data(), used}));
    for (size_t i = 0; i < used; ++i) {
      const uint64_t taken = std::min<uint64_t>(coins, 64);
      heads += std::popcount(words[i] >> (64 - taken));
      coins -= taken;
    }
  }
  return heads;
}

// The first head in a random order is a uniform one among all the heads. Those who pass the coin
// 2^-t are a uniform subset of their tier, of binomial size, so only that size is drawn at first.
// They are then named in random order until one passes the rest, as the heaviest always does.
absl::StatusOr<size_t> PermuteAndFlipPosition(const LogWeights& weights, const Tiers& tiers,
                                              BitSource& bits) {
  PerTier waiting = tiers.sizes;
  for (int tier = 1; tier <= kLastTier; ++tier) {
    for (int round = 0; round < tier && waiting[tier] > 0; ++round) {
      OPTNOISE_ASSIGN_OR_RETURN(waiting[tier], CountHeads(waiting[tier], bits));
    }
  }
  std::vector<size_t> failed;
  while (true) {
    OPTNOISE_ASSIGN_OR_RETURN(const int tier, DrawTier(waiting, bits));
    size_t position = 0;
    do {
      OPTNOISE_ASSIGN_OR_RETURN(position, DrawMember(tiers, tier, bits));
    } while (std::ranges::find(failed, position) != failed.end());
    OPTNOISE_ASSIGN_OR_RETURN(const bool head, FlipRestOf(weights, tiers, tier, position, bits));
    if (head) return position;
    failed.push_back(position);
    --waiting[tier];
  }
}

}  // namespace

absl::StatusOr<std::vector<size_t>> DrawInTurn(const LogWeights& weights, ChoiceRule rule,
                                               size_t count, BitSource& bits) {
  const DefaultFloatingPoint environment;
  OPTNOISE_RETURN_IF_ERROR(weights.Check());
  if (count > weights.size()) {
    return Invalid("k is ", count, ", above the number of candidates, ", weights.size());
  }
  OPTNOISE_RETURN_IF_ERROR(bits.Prepare());
  const auto draw_position =
      rule == ChoiceRule::kExponential ? ExponentialPosition : PermuteAndFlipPosition;
  if (count == 1) {
    const Tiers tiers = TiersByCounting(weights);
    OPTNOISE_ASSIGN_OR_RETURN(const size_t position, draw_position(weights, tiers, bits));
    return std::vector{tiers.CandidateAt(position)};
  }
  std::vector<uint32_t> order(weights.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](uint32_t a, uint32_t b) { return weights.Heavier(a, b); });
  std::vector<size_t> drawn;
  for (absl::Span<uint32_t> left = absl::MakeSpan(order); drawn.size() < count;
       left.remove_prefix(1)) {
    OPTNOISE_RETURN_IF_ERROR(CheckInterruption());
    OPTNOISE_ASSIGN_OR_RETURN(const size_t position,
                              draw_position(weights, TiersOfSorted(weights, left), bits));
    drawn.push_back(left[position]);
    std::copy_backward(left.begin(), left.begin() + position, left.begin() + position + 1);
  }
  return drawn;
}

absl::StatusOr<size_t> DrawExponential(absl::Span<const double> log_base, double rate,
                                       absl::Span<const double> score, BitSource& bits) {
  OPTNOISE_ASSIGN_OR_RETURN(const std::vector<size_t> drawn,
                            DrawInTurn({log_base, rate, score}, ChoiceRule::kExponential, 1, bits));
  return drawn[0];
}

}  // namespace optnoise::internal
