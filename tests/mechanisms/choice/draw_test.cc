#include "optnoise/mechanisms/choice/internal/draw.h"

#include <boost/random/mersenne_twister.hpp>
#include <cmath>
#include <map>
#include <numeric>
#include <vector>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/random/insecure_bits.h"
#include "optnoise/tests/support/status.h"

namespace optnoise::internal {
namespace {

using Ranking = std::vector<size_t>;

// The chances of one draw among `left`, from the rules' definitions.
std::vector<double> ChancesByDefinition(const std::vector<double>& logs, Ranking left,
                                        ChoiceRule rule) {
  double best = -kInfinity;
  for (const size_t i : left) best = std::max(best, logs[i]);
  std::vector<double> chances(logs.size());
  if (rule == ChoiceRule::kExponential) {
    for (const size_t i : left) chances[i] = std::exp(logs[i] - best);
  } else {
    do {
      double reached = 1;
      for (const size_t i : left) {
        chances[i] += reached * std::exp(logs[i] - best);
        reached *= 1 - std::exp(logs[i] - best);
      }
    } while (std::ranges::next_permutation(left).found);
  }
  const double total = std::accumulate(chances.begin(), chances.end(), 0.0);
  for (double& chance : chances) chance /= total;
  return chances;
}

// `logs` are the log-weights up to a constant.
void ExpectLaw(const LogWeights& weights, const std::vector<double>& logs, size_t count = 1) {
  constexpr int kDraws = 10'000;
  InsecureBits bits(boost::random::mt19937_64(1));
  for (const ChoiceRule rule : {ChoiceRule::kExponential, ChoiceRule::kPermuteAndFlip}) {
    std::map<Ranking, int> seen;
    for (int i = 0; i < kDraws; ++i) ++seen[Must(DrawInTurn(weights, rule, count, bits))];
    double covered = 0;
    for (const auto& [ranking, times] : seen) {
      Ranking left(logs.size());
      std::iota(left.begin(), left.end(), 0);
      double chance = 1;
      for (const size_t i : ranking) {
        chance *= ChancesByDefinition(logs, left, rule)[i];
        std::erase(left, i);
      }
      EXPECT_NEAR(times, kDraws * chance, 4.5 * std::sqrt(kDraws * chance * (1 - chance)) + 1);
      covered += chance;
    }
    EXPECT_GT(covered, 0.995);
  }
}

TEST(Draw, FollowsBothRules) {
  const std::vector<double> logs = {-0.3, -2.5, 0, -0.8, -1.2, -0.8};
  ExpectLaw({{}, 1, logs}, logs);
}

TEST(Draw, TakesSeveralInTurn) {
  const std::vector<double> logs = {-1, 0, -100, -0.2, -101.5};
  ExpectLaw({{}, 1, logs}, logs, 4);
}

TEST(Draw, AddsTheBaseAndTakesANegativeRate) {
  ExpectLaw({std::vector<double>{1, 0, 3}, -0.5, std::vector<double>{2, 2, 9}}, {0, -1, -1.5});
}

TEST(Draw, KeepsWhatDoublesWouldRoundAway) {
  // The second product is 2^60 + 2^31 + 1, and the last 1 is lost in a double.
  const double factor = 0x1p30 + 1;
  ExpectLaw({std::vector<double>{0x1p60 + 0x1p31, 0}, factor, std::vector<double>{0, factor}},
            {0, 1});
}

TEST(Draw, TakesScoresWhoseDifferenceOverflows) {
  ExpectLaw({{}, 0x1p-1024, std::vector<double>{-0x1p1023, 0x1p1023}}, {-0.5, 0.5});
}

TEST(Draw, PermuteAndFlipThinsALargeTier) {
  // The best wins with chance (1 - (1 - p)^n) / (n p), where the others' coins have chance p.
  std::vector<double> scores(300, -5);
  scores[17] = 0;
  const double p = std::exp(-5);
  InsecureBits bits(boost::random::mt19937_64(2));
  int wins = 0;
  for (int i = 0; i < 10'000; ++i) {
    wins += Must(DrawInTurn({{}, 1, scores}, ChoiceRule::kPermuteAndFlip, 1, bits))[0] == 17;
  }
  EXPECT_NEAR(wins / 1e4, (1 - std::pow(1 - p, 300)) / (300 * p), 0.02);
}

TEST(Draw, FindsEveryMemberOfATierInALongList) {
  std::vector<double> scores(700, -1000);
  const Ranking tied = {0, 127, 128, 255, 400, 401, 639, 640, 699};
  for (const size_t i : tied) scores[i] = 0;
  InsecureBits bits(boost::random::mt19937_64(4));
  std::map<size_t, int> seen;
  for (int i = 0; i < 900; ++i) ++seen[Must(DrawExponential({}, 1, scores, bits))];
  EXPECT_EQ(seen.size(), tied.size());
  for (const size_t i : tied) EXPECT_NEAR(seen[i], 100, 40);
}

// Gives runs of equal words, and then random ones.
class BitsInRuns final : public BitSource {
 public:
  explicit BitsInRuns(const std::vector<std::pair<int, uint64_t>>& runs) {
    for (const auto& [length, word] : runs) script_.insert(script_.end(), length, word);
  }
  absl::Status Fill(absl::Span<uint64_t> words) override {
    for (uint64_t& word : words) word = next_ < script_.size() ? script_[next_++] : engine_();
    return absl::OkStatus();
  }

 private:
  std::vector<uint64_t> script_;
  size_t next_ = 0;
  boost::random::mt19937_64 engine_;
};

TEST(Draw, ReachesALogWeightOfMinus800) {
  // Ones propose the light candidate. The rest of its coin is 2^31 e^-800, or 2^-1123.2: a uniform
  // is below that after 18 words of zeros, and not after 17.
  const std::vector<double> scores = {0, -800};
  for (const auto& [rule, ones] :
       {std::pair{ChoiceRule::kExponential, 2}, std::pair{ChoiceRule::kPermuteAndFlip, 33}}) {
    BitsInRuns enough({{ones, UINT64_MAX}, {18, 0}});
    EXPECT_EQ(Must(DrawInTurn({{}, 1, scores}, rule, 1, enough))[0], 1U);
    BitsInRuns too_few({{ones, UINT64_MAX}, {17, 0}});
    EXPECT_EQ(Must(DrawInTurn({{}, 1, scores}, rule, 1, too_few))[0], 0U);
  }
}

TEST(Draw, DecidesACoinAtItsLastDigit) {
  const auto edge = static_cast<uint64_t>(0x9b4597e37cb04ff3);  // The floor of 2^64 e^-0.5.
  const std::vector<double> scores = {0, -0.5};
  BitsInRuns below({{2, UINT64_MAX}, {1, edge - 1}, {3, 1}});
  EXPECT_EQ(Must(DrawExponential({}, 1, scores, below)), 1U);
  BitsInRuns above({{2, UINT64_MAX}, {1, edge + 1}, {3, 1}});
  EXPECT_EQ(Must(DrawExponential({}, 1, scores, above)), 0U);
}

}  // namespace
}  // namespace optnoise::internal
