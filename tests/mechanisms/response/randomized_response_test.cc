// Rates are checked to 7 standard deviations, for a false-alarm rate below 1e-9 on secure bits.
#include "optnoise/mechanisms/response/randomized_response.h"

#include <bit>
#include <cmath>

#include "optnoise/tests/support/status.h"

namespace optnoise {
namespace {

using testing::ElementsAre;

RandomizedResponse Survey(double epsilon, int64_t categories, Protocol protocol) {
  return Must(MakeRandomizedResponse({epsilon, categories, protocol}));
}

void ExpectRate(int64_t count, size_t trials, double rate) {
  const auto n = static_cast<double>(trials);
  EXPECT_NEAR(static_cast<double>(count), n * rate, 7 * std::sqrt(n * rate * (1 - rate)) + 10);
}

class ConstantBits final : public BitSource {
 public:
  explicit ConstantBits(uint64_t word, int working_calls = 1000)
      : word_(word), working_calls_(working_calls) {}
  absl::Status Fill(absl::Span<uint64_t> words) override {
    if (working_calls_-- <= 0) return absl::InternalError("no entropy");
    std::fill(words.begin(), words.end(), word_);
    return absl::OkStatus();
  }

 private:
  uint64_t word_;
  int working_calls_;
};

// The first 63 places of every uniform are `first`, and all later words are `later`.
class TwoPartBits final : public BitSource {
 public:
  TwoPartBits(uint64_t first, uint64_t later) : next_(first), later_(later) {}
  absl::Status Fill(absl::Span<uint64_t> words) override {
    std::fill(words.begin(), words.end(), std::exchange(next_, later_));
    return absl::OkStatus();
  }

 private:
  uint64_t next_;
  uint64_t later_;
};

TEST(ResponseProtocol, HasThePublishedRatesAndVariances) {
  EXPECT_NEAR(Survey(1, 4, Protocol::kDirect).protocol().true_rate(), 0.475367, 5e-7);
  EXPECT_NEAR(Survey(4, 100, Protocol::kSubset).protocol().TotalVariance(), 6.483, 5e-4);
  EXPECT_NEAR(Survey(4, 100, Protocol::kDirect).protocol().TotalVariance(), 7.140, 5e-4);
  EXPECT_NEAR(Survey(4, 100, Protocol::kUnary).protocol().TotalVariance(), 8.602, 5e-4);
}

TEST(ResponseProtocol, AutoBeatsEverySetSizeAndUnary) {
  for (const double epsilon : {0.01, 0.5, 1.0, 2.0, 4.0, 9.0}) {
    for (const int k : {2, 3, 4, 7, 16, 100, 1000}) {
      const double chosen = Must(ResponseProtocol::Make({epsilon, k})).TotalVariance();
      EXPECT_LE(chosen,
                Must(ResponseProtocol::Make({epsilon, k, Protocol::kUnary})).TotalVariance());
      for (int d = 1; d < k; ++d) {
        const double p = d * std::exp(epsilon) / (d * std::exp(epsilon) + k - d);
        const double q = (d - p) / (k - 1);
        EXPECT_LE(chosen * (1 - 1e-8), (p * (1 - p) + (k - 1) * q * (1 - q)) / std::pow(p - q, 2));
      }
    }
  }
  EXPECT_EQ(Must(ResponseProtocol::Make({1, 2})).kind(), Protocol::kDirect);
  EXPECT_EQ(Must(ResponseProtocol::Make({4, 100})).set_size(), 2);
}

TEST(ResponseProtocol, DescribesItselfToTheAccountant) {
  EXPECT_EQ(Survey(1, 4, Protocol::kDirect).guarantee(), Guarantee::Response(1, 4));
  EXPECT_EQ(Survey(1, 4, Protocol::kUnary).guarantee(), Guarantee::UnaryResponse(1));
  EXPECT_EQ(Survey(4, 100, Protocol::kAuto).guarantee(), Guarantee::SubsetResponse(4, 100, 2));
}

// The whole distribution of reports, and not only each category's rate: privacy rests on it.
TEST(RandomizedResponse, EveryReportHasItsIdealProbability) {
  constexpr size_t kPeople = 100'000;
  constexpr double kEpsilon = 0.7;
  const double e = std::exp(kEpsilon);
  for (const Protocol protocol : {Protocol::kDirect, Protocol::kSubset, Protocol::kUnary}) {
    for (const int32_t answer : {0, 2, 5}) {
      const RandomizedResponse survey = Survey(kEpsilon, 6, protocol);
      const Reports reports = Must(survey.Respond(std::vector<int32_t>(kPeople, answer)));
      ASSERT_EQ(reports.size(), kPeople);
      std::vector<int64_t> seen(64);
      for (size_t person = 0; person < kPeople; ++person) {
        ASSERT_TRUE(std::is_sorted(reports[person].begin(), reports[person].end()));
        unsigned set = 0;
        for (const int32_t category : reports[person]) set += 1U << category;
        ++seen[set];
      }
      for (unsigned set = 0; set < 64; ++set) {
        const int size = std::popcount(set);
        const int holds = static_cast<int>(set >> answer & 1);
        double rate = std::pow(e, 5 - size + holds) / std::pow(e + 1, 5) / 2;
        if (protocol == Protocol::kDirect) rate = (size == 1) * std::pow(e, holds) / (e + 5);
        if (protocol == Protocol::kSubset) rate = (size == 2) * std::pow(e, holds) / (5 * e + 10);
        if (rate == 0) {
          EXPECT_EQ(seen[set], 0);
        }
        ExpectRate(seen[set], kPeople, rate);
      }
    }
  }
}

TEST(RandomizedResponse, EveryPositionOfAWideReportHasItsRate) {
  constexpr size_t kPeople = 4000;
  constexpr int32_t kWidth = 1031;  // Over a batch of coins, and no multiple of a word.
  for (const Protocol protocol : {Protocol::kUnary, Protocol::kSubset}) {
    for (const int32_t answer : {0, kWidth - 1}) {
      const RandomizedResponse survey = Survey(2, kWidth, protocol);
      std::vector<int64_t> seen(kWidth);
      const Reports reports = Must(survey.Respond(std::vector<int32_t>(kPeople, answer)));
      for (const int32_t category : reports.members) ++seen[category];
      for (int32_t category = 0; category < kWidth; ++category) {
        ExpectRate(
            seen[category], kPeople,
            category == answer ? survey.protocol().true_rate() : survey.protocol().false_rate());
      }
    }
  }
}

TEST(RandomizedResponse, SingleAnswersAndSpansInPlaceKeepAtTheRate) {
  const RandomizedResponse survey = Survey(1, 4, Protocol::kDirect);
  std::vector<int32_t> answers(100'001, 3);
  Must(survey.RespondInPlace(absl::MakeSpan(answers)));
  ExpectRate(std::count(answers.begin(), answers.end(), 3), answers.size(), 0.475367);
  for (const Protocol protocol : {Protocol::kDirect, Protocol::kUnary, Protocol::kSubset}) {
    const RandomizedResponse single = Survey(1, 9, protocol);
    int64_t kept = 0;
    for (int i = 0; i < 20'000; ++i) {
      const std::vector<int32_t> report = Must(single.Respond(8));
      kept += !report.empty() && report.back() == 8;
    }
    ExpectRate(kept, 20'000, single.protocol().true_rate());
  }
}

// At epsilon 40 a flip has a chance of 39.184 / 2^63, and at 50 of 0.0018 / 2^63. The keep rate
// rounds to 1 as a double, and the later bits of the uniform decide.
TEST(RandomizedResponse, FlipsAtExactlyTheIdealThreshold) {
  const auto report = [](double epsilon, uint64_t first, double later) {
    TwoPartBits bits(first, static_cast<uint64_t>(later * 0x1p64));
    return Must(Survey(epsilon, 2, Protocol::kDirect).InsecureRespond({0}, bits)).members;
  };
  EXPECT_THAT(report(40, 38, 0.9), ElementsAre(1));
  EXPECT_THAT(report(40, 39, 0.184), ElementsAre(1));
  EXPECT_THAT(report(40, 39, 0.185), ElementsAre(0));
  EXPECT_THAT(report(40, 40, 0.1), ElementsAre(0));
  EXPECT_THAT(report(50, 0, 0.0017), ElementsAre(1));
  EXPECT_THAT(report(50, 0, 0.0018), ElementsAre(0));
  EXPECT_THAT(report(500, 0, 0), ElementsAre(1));
}

TEST(RandomizedResponse, FailsWithItsBits) {
  const std::vector<int32_t> answers(5000, 1);
  for (const Protocol protocol : {Protocol::kDirect, Protocol::kUnary, Protocol::kSubset}) {
    ConstantBits failing(uint64_t{12345} << 45, 1);
    EXPECT_TRUE(FailsWith(Survey(1, 20, protocol).InsecureRespond(answers, failing), "entropy"));
  }
  ConstantBits stuck(uint64_t{12345} << 45);
  EXPECT_TRUE(
      FailsWith(Survey(1, 20, Protocol::kSubset).InsecureRespond(answers, stuck), "random"));
}

TEST(RandomizedResponse, NamesWhatIsWrong) {
  EXPECT_TRUE(FailsWith(MakeRandomizedResponse({.categories = 2}), "epsilon"));
  EXPECT_TRUE(FailsWith(MakeRandomizedResponse({1, 1}), "categories"));
  EXPECT_TRUE(FailsWith(MakeRandomizedResponse({1, int64_t{1} << 32 | 2}), "categories"));
  EXPECT_TRUE(FailsWith(ParseProtocol("rappor"), "protocol"));
  EXPECT_TRUE(FailsWith(Survey(1, 4, Protocol::kUnary).Respond(-1), "outside"));
  std::vector<int32_t> answers = {0, 1, 4};
  EXPECT_TRUE(FailsWith(Survey(1, 4, Protocol::kDirect).RespondInPlace(absl::MakeSpan(answers)),
                        "outside"));
  EXPECT_TRUE(
      FailsWith(Survey(1, 5, Protocol::kUnary).RespondInPlace(absl::MakeSpan(answers)), "a set"));
  EXPECT_THAT(answers, ElementsAre(0, 1, 4));
  EXPECT_TRUE(FailsWith(Survey(1, 1 << 20, Protocol::kUnary).Respond(std::vector<int32_t>(10'000)),
                        "fewer answers"));
  EXPECT_EQ(Must(Survey(1, 9, Protocol::kSubset).Respond(std::vector<int32_t>())).size(), 0);
}

}  // namespace
}  // namespace optnoise
