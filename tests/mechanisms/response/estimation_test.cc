// Simulations here are seeded.
#include "optnoise/mechanisms/response/estimation.h"

#include <boost/random/mersenne_twister.hpp>
#include <cmath>

#include "optnoise/lib/random/insecure_bits.h"
#include "optnoise/mechanisms/response/categories.h"
#include "optnoise/mechanisms/response/randomized_response.h"
#include "optnoise/tests/support/status.h"

namespace optnoise {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;

ReportCounts Simulate(const RandomizedResponse& survey, const std::vector<int32_t>& answers,
                      BitSource& bits) {
  ReportCounts counts(survey.protocol());
  Must(counts.AddAll(Must(survey.InsecureRespond(answers, bits))));
  return counts;
}

TEST(Estimation, ErrorIsThePredictedOneAndProjectionOnlyLowersIt) {
  InsecureBits bits(boost::random::mt19937_64(1));
  std::vector<int32_t> answers(500);
  for (size_t i = 0; i < answers.size(); ++i) answers[i] = static_cast<int32_t>(i % 100);
  const auto error = [](const std::vector<double>& shares) {
    double sum = 0;
    for (const double share : shares) sum += 500 * (share - 0.01) * (share - 0.01);
    return sum;
  };
  for (const auto& [protocol, expected] : {std::pair(Protocol::kSubset, 6.483),
                                           {Protocol::kDirect, 7.140},
                                           {Protocol::kUnary, 8.602}}) {
    const RandomizedResponse survey = Must(MakeRandomizedResponse({4, 100, protocol}));
    double mean = 0;
    for (int trial = 0; trial < 300; ++trial) {
      const ReportCounts counts = Simulate(survey, answers, bits);
      const std::vector<double> shares = Must(UnbiasedShares(counts));
      mean += error(shares) / 300;
      EXPECT_LE(error(Must(ProjectOntoShares(shares))), error(shares));
      EXPECT_TRUE(CountsArePlausible(counts));
    }
    EXPECT_NEAR(mean, expected, 0.03 * expected);
  }
}

TEST(Estimation, IntervalsCoverCommonRareAndAbsentCategories) {
  boost::random::mt19937_64 engine(2);
  InsecureBits bits(boost::random::mt19937_64(3));
  const std::vector<double> truth = {0.7, 0.29, 0.008, 0.002, 0, 0, 0};
  constexpr int kTrials = 1000;
  for (const auto& [protocol, epsilon] : {std::pair(Protocol::kDirect, 1.0),
                                          {Protocol::kDirect, 8.0},
                                          {Protocol::kUnary, 6.0},
                                          {Protocol::kSubset, 0.5}}) {
    const RandomizedResponse survey = Must(MakeRandomizedResponse({epsilon, 7, protocol}));
    std::vector<int> covered(7);
    for (int trial = 0; trial < kTrials; ++trial) {
      std::vector<int32_t> answers(400);
      for (int32_t& answer : answers) {
        const uint64_t place = engine() % 1000;
        answer = (place >= 700) + (place >= 990) + (place >= 998);
      }
      const std::vector<ShareEstimate> rows = Must(EstimateShares(Simulate(survey, answers, bits)));
      for (size_t i = 0; i < 7; ++i)
        covered[i] += rows[i].low <= truth[i] && truth[i] <= rows[i].high;
    }
    for (const int times : covered) EXPECT_GE(times, 0.935 * kTrials);
    EXPECT_LE(covered[0], 0.975 * kTrials);
  }
}

TEST(Estimation, WithoutFlipsTheIntervalIsTheBinomialOne) {
  const ResponseProtocol protocol = Must(ResponseProtocol::Make({500, 3}));
  const std::vector<ShareEstimate> rows =
      Must(EstimateShares(Must(ReportCounts::FromCounts(protocol, 10, {0, 1, 9}))));
  EXPECT_NEAR(rows[0].low, 0, 1e-15);
  EXPECT_NEAR(rows[0].high, 1 - std::pow(0.025, 0.1), 1e-9);
  EXPECT_NEAR(rows[1].low, 1 - std::pow(0.975, 0.1), 1e-9);
  EXPECT_NEAR(rows[2].high, std::pow(0.975, 0.1), 1e-9);
}

TEST(Estimation, RespondentsNeededJustReachTheMargin) {
  const ResponseProtocol protocol = Must(ResponseProtocol::Make({1, 2}));
  for (const double margin : {0.2, 0.02, 1e-5}) {
    const int64_t n = Must(RespondentsNeeded(protocol, margin));
    const ShareEstimate row =
        Must(EstimateShares(Must(ReportCounts::FromCounts(protocol, n, {n / 2, n - n / 2}))))[0];
    EXPECT_LE((row.high - row.low) / 2, margin);
    EXPECT_GE((row.high - row.low) / 2, 0.93 * margin);
  }
  EXPECT_TRUE(FailsWith(RespondentsNeeded(protocol, 0), "margin"));
  EXPECT_TRUE(FailsWith(RespondentsNeeded(protocol, 1e-9), "over"));
  EXPECT_TRUE(FailsWith(RespondentsNeeded(protocol, 0.1, 95), "confidence"));
}

TEST(Estimation, ProjectsOntoTheNearestShares) {
  EXPECT_THAT(Must(ProjectOntoShares({0.9, -0.3, 0.4})),
              ElementsAre(DoubleNear(0.75, 1e-15), 0, DoubleNear(0.25, 1e-15)));
  EXPECT_THAT(Must(ProjectOntoShares({1e18, 1e18, -1e18})), ElementsAre(0.5, 0.5, 0));
  EXPECT_TRUE(FailsWith(ProjectOntoShares({NAN}), "finite"));
}

TEST(ReportCounts, MergeAndRefuseImpossibleReports) {
  const ResponseProtocol pairs = Must(ResponseProtocol::Make({0.1, 4, Protocol::kSubset}));
  ReportCounts counts(pairs);
  EXPECT_TRUE(FailsWith(EstimateShares(counts), "no reports"));
  Must(counts.Add({3, 0}));
  Must(counts.AddRows({0, 1, 0, 2}));
  Must(counts.Merge(Must(ReportCounts::FromCounts(pairs, 1, {0, 1, 1, 0}))));
  EXPECT_TRUE(FailsWith(counts.Add({1}), "holds 2"));
  EXPECT_TRUE(FailsWith(counts.Add({1, 1}), "twice"));
  EXPECT_TRUE(FailsWith(counts.AddRows({0, 1, 2, 4}), "outside"));
  EXPECT_TRUE(FailsWith(counts.AddAll({{0, 1}, {5}}), "ends"));
  EXPECT_TRUE(FailsWith(counts.AddAll({{2, 3, 1, 1}, {2, 4}}), "twice"));
  EXPECT_TRUE(FailsWith(counts.AddAll({{0, 1, 2, 3}, {1, 4}}), "holds 2"));
  EXPECT_TRUE(
      FailsWith(counts.Merge(ReportCounts(Must(ResponseProtocol::Make({0.2, 4})))), "merge"));
  EXPECT_TRUE(FailsWith(ReportCounts::FromCounts(pairs, 1, {1, 0, 0, 0}), "sum"));
  EXPECT_EQ(counts.reports(), 4);
  EXPECT_THAT(counts.counts(), ElementsAre(3, 2, 2, 1));
}

TEST(ReportCounts, AnswersThatWereNeverRandomizedAreImplausible) {
  const auto plausible = [](Protocol protocol, const std::vector<int64_t>& counts) {
    return CountsArePlausible(Must(
        ReportCounts::FromCounts(Must(ResponseProtocol::Make({1, 2, protocol})), 9000, counts)));
  };
  EXPECT_FALSE(plausible(Protocol::kDirect, {8500, 500}));
  EXPECT_TRUE(plausible(Protocol::kDirect, {4500, 4500}));
  EXPECT_FALSE(plausible(Protocol::kUnary, {4500, 4500}));
}

TEST(Categories, ReadAnySpellingAndWriteTheirOwn) {
  const Categories categories = Must(Categories::Make({"Yes", " No", "Égal"}));
  EXPECT_EQ(Must(categories.Find("  nO ")), 1);
  std::vector<int32_t> report;
  Must(categories.ReadReport("YES | égal", report));
  EXPECT_EQ(Must(categories.WriteReport(report)), "Yes|Égal");
  Must(categories.ReadReport(" ", report));
  EXPECT_TRUE(report.empty());
  EXPECT_TRUE(FailsWith(categories.ReadReport("Yes|", report), "not one of"));
  EXPECT_TRUE(FailsWith(categories.Find("maybe"), "not one of"));
  EXPECT_TRUE(FailsWith(categories.WriteReport({3}), "outside"));
  EXPECT_TRUE(FailsWith(Categories::Make({"a", " A"}), "duplicate"));
  EXPECT_TRUE(FailsWith(Categories::Make({"a", " "}), "empty"));
  EXPECT_TRUE(FailsWith(Categories::Make({"a|b"}), "separates"));
}

}  // namespace
}  // namespace optnoise
