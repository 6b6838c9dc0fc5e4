// The score is the lesser of a rising and a falling function, so it has one peak. Going outward
// from there, the buckets are cut into blocks in which the weight exp(rate * score) about halves.
// A block is proposed by a power of two above its mass times its greatest weight, and a point in it
// is accepted with the exact ratio. The blocks depend on the rows, but the law does not depend on
// the blocks.
#include "optnoise/mechanisms/statistics/internal/ranks/quantile_draw.h"

#include <array>
#include <bit>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/choice/internal/coin.h"
#include "optnoise/mechanisms/choice/internal/log_weights.h"

namespace optnoise::internal {
namespace {

// Masses are below 2^121, so past this a block is negligible. Gaps below it are rounded by less
// than kGapTolerance.
constexpr int kMostBlockHalvings = 200;
// Proposals of the blocks differ by at most this many bits, so that their sum fits a word.
constexpr int kProposalBits = 48;

int BitsToNumber(absl::uint128 count) {
  const absl::uint128 last = count - 1;
  const uint64_t high = absl::Uint128High64(last);
  return static_cast<int>(high != 0 ? 64 + std::bit_width(high)
                                    : std::bit_width(absl::Uint128Low64(last)));
}

// The first whole number in [low, high) that fails a test which only the first few pass.
template <class Test>
int64_t FirstToFail(int64_t low, int64_t high, const Test& test) {
  while (low < high) {
    const int64_t middle = low + (high - low) / 2;
    if (test(middle)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

struct BucketBlock {
  int64_t first;
  int64_t end;
  absl::uint128 mass;
  int halvings;  // No weight in it is above 2^-halvings of the peak's.

  int Envelope() const { return BitsToNumber(mass) - halvings; }
};

// The domain in pieces of equal score: piece 2i + 1 is entry i, and piece 2i the buckets before it.
class ScoredPieces {
 public:
  ScoredPieces(const RankedWeights& weights, Rank rank, double rate, int64_t low, int64_t high)
      : weights_(weights), rank_(rank), rate_(rate), low_(low), high_(high) {
    const auto entries = static_cast<int64_t>(weights.entries().size());
    count_ = 2 * entries + 1;
    const int64_t spanning = FirstToFail(
        0, entries, [&](int64_t entry) { return Excess(weights.Before(entry + 1)) < 0; });
    peak_ = std::min(2 * spanning + 1, count_ - 1);
    peak_score_ = Score(peak_);
  }

  absl::int128 GapOfBucket(int64_t bucket) const {
    return peak_score_ - ScoreBetween(weights_.Below(bucket), weights_.Below(bucket + 1));
  }

  // On each side of the peak, the last block takes all that is left once that matters little.
  std::vector<BucketBlock> Blocks(const ValuePrior& prior) const {
    std::vector<BucketBlock> blocks;
    int greatest = -kMostBlockHalvings;
    for (const int64_t direction : {1, -1}) {
      const int64_t last = direction > 0 ? count_ : 0;
      const absl::uint128 at_last = prior.MassBelow(Start(last));
      absl::uint128 at_edge = prior.MassBelow(Start(peak_));
      for (int64_t edge = peak_; at_edge != at_last;) {
        const auto piece = [&](int64_t steps) {
          return direction > 0 ? edge + steps : edge - 1 - steps;
        };
        const int halvings = HalvingsOf(piece(0));
        const absl::uint128 rest = direction > 0 ? at_last - at_edge : at_edge - at_last;
        int64_t next = last;
        if (BitsToNumber(rest) - halvings > greatest - 3) {
          next = edge + direction * FirstToFail(1, (last - edge) * direction, [&](int64_t steps) {
                          return HalvingsOf(piece(steps)) <= halvings;
                        });
        }
        const absl::uint128 at_next = prior.MassBelow(Start(next));
        if (at_next != at_edge) {
          blocks.push_back({Start(std::min(edge, next)), Start(std::max(edge, next)),
                            std::max(at_edge, at_next) - std::min(at_edge, at_next), halvings});
          greatest = std::max(greatest, blocks.back().Envelope());
        }
        edge = next;
        at_edge = at_next;
      }
    }
    return blocks;
  }

 private:
  absl::int128 Excess(int64_t below) const { return rank_.Excess(below, weights_.total() - below); }
  absl::int128 ScoreBetween(int64_t below, int64_t up_to) const {
    return std::min(Excess(up_to), -Excess(below));
  }
  absl::int128 Score(int64_t piece) const {
    return ScoreBetween(weights_.Before(piece / 2), weights_.Before((piece + 1) / 2));
  }
  int HalvingsOf(int64_t piece) const {
    return Halvings(rate_ * static_cast<double>(peak_score_ - Score(piece)), kMostBlockHalvings);
  }
  int64_t Start(int64_t piece) const {
    if (piece == 0) return low_;
    if (piece == count_) return high_ + 1;
    return weights_.entries()[(piece - 1) / 2].bucket + (piece + 1) % 2;
  }

  const RankedWeights& weights_;
  Rank rank_;
  double rate_;
  int64_t low_;
  int64_t high_;
  int64_t count_;
  int64_t peak_;
  absl::int128 peak_score_;
};

}  // namespace

RankedWeights::RankedWeights(absl::Span<const BucketWeight> histogram)
    : entries_(histogram), before_(histogram.size() + 1) {
  for (size_t i = 0; i < histogram.size(); ++i) before_[i + 1] = before_[i] + histogram[i].weight;
}

size_t RankedWeights::EntriesBelow(int64_t bucket) const {
  return std::ranges::lower_bound(entries_, bucket, {}, &BucketWeight::bucket) - entries_.begin();
}

double RateForRange(double range, double sensitivity) { return DivideDown(range, 2 * sensitivity); }

absl::StatusOr<int64_t> DrawQuantile(const RankedWeights& weights, Rank rank, double rate,
                                     const ValuePrior& prior, int64_t low, int64_t high,
                                     BitSource& bits) {
  const ScoredPieces pieces(weights, rank, rate, low, high);
  std::vector<BucketBlock> blocks = pieces.Blocks(prior);
  const int least = std::ranges::max(blocks, {}, &BucketBlock::Envelope).Envelope() - kProposalBits;
  std::vector<uint64_t> proposals_up_to;
  uint64_t proposals = 0;
  for (BucketBlock& block : blocks) {
    // Fewer halvings, even below zero, are still a bound.
    block.halvings -= std::max(0, least - block.Envelope());
    proposals_up_to.push_back(proposals += uint64_t{1} << (block.Envelope() - least));
  }
  while (true) {
    uint64_t proposal = 0;
    OPTNOISE_RETURN_IF_ERROR(bits.UniformBelow(proposals, proposal));
    const BucketBlock& block =
        blocks[std::ranges::upper_bound(proposals_up_to, proposal) - proposals_up_to.begin()];
    std::array<uint64_t, 2> words{};
    OPTNOISE_RETURN_IF_ERROR(bits.Fill(absl::MakeSpan(words)));
    const absl::uint128 place = absl::MakeUint128(words[0], words[1]) &
                                ((absl::uint128(1) << BitsToNumber(block.mass)) - 1);
    if (place >= block.mass) continue;
    const int64_t bucket = prior.BucketAt(block.first, block.end, place);
    const absl::int128 gap = pieces.GapOfBucket(bucket);
    const auto exact_gap = [&] { return ToRational(rate) * WholeToRational(gap); };
    OPTNOISE_ASSIGN_OR_RETURN(const bool accepted, FlipRest(rate * static_cast<double>(gap),
                                                            exact_gap, block.halvings, bits));
    if (accepted) return bucket;
  }
}

}  // namespace optnoise::internal
