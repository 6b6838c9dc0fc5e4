#include "optnoise/lib/privacy/calibrate.h"

#include "optnoise/lib/privacy/gaussian.h"
#include "optnoise/lib/support/interruption.h"
#include "optnoise/tests/support/status.h"

namespace optnoise {
namespace {

TEST(Calibrate, FindsTheGreatestSafeStrength) {
  for (const int64_t count : {1, 3, 100, 1'000'000}) {
    for (const PrivacyTarget target :
         {PrivacyTarget::Dp(1, 1e-6), PrivacyTarget::Dp(0.005, 0.01), PrivacyTarget::Dp(300, 1e-12),
          PrivacyTarget::Attacker(0.2, 0.05)}) {
      SCOPED_TRACE(testing::Message() << count << " " << target.most);
      const auto releases = [&](double each) { return Guarantee::Laplace(each).Repeated(count); };
      const auto cost = [&](double each) {
        const Accountant total = Must(Accountant::Create({releases(each)}));
        return Must(target.kind == PrivacyTarget::Kind::kDp ? total.Epsilon(target.at)
                                                            : total.Power(target.at));
      };
      const double strength = Must(Calibrate(releases, target));
      EXPECT_LE(cost(strength).lower, target.most);
      EXPECT_GT(cost(strength * 1.001).upper, target.most);
    }
  }
}

TEST(Calibrate, AgreesWithTheGaussianClosedForm) {
  const auto releases = [](double mu) { return Guarantee::Gaussian(mu).Repeated(100); };
  EXPECT_NEAR(10 * Must(Calibrate(releases, PrivacyTarget::Dp(1, 1e-5))),
              Must(GaussianMuFor(1, 1e-5)), 1e-10);
  EXPECT_TRUE(FailsWith(Calibrate(releases, PrivacyTarget::Dp(1, 0)), "no amount"));
  EXPECT_TRUE(FailsWith(Calibrate(releases, PrivacyTarget::Attacker(0.01, 0.05)), "power"));
}

TEST(Calibrate, NeverFallsBelowTheSafeStrength) {
  const auto releases = [](double each) { return Guarantee::Dp(each).Repeated(4); };
  EXPECT_EQ(Must(Calibrate(releases, PrivacyTarget::Dp(1, 0), 0.25)), 0.25);
  EXPECT_GE(Must(Calibrate(releases, PrivacyTarget::Dp(1, 1e-300), 0.25)), 0.25);
}

TEST(Calibrate, StopsWhenInterrupted) {
  const Interruption stop([] { return true; });
  const auto releases = [](double epsilon) { return Guarantee::Laplace(epsilon).Repeated(100); };
  EXPECT_TRUE(absl::IsCancelled(Calibrate(releases, PrivacyTarget::Dp(1, 1e-6)).status()));
  // A question that is cut short still encloses the truth.
  const Bounds epsilon = Must(Must(Accountant::Create({releases(0.1)}, 1e-9)).Epsilon(1e-6));
  EXPECT_TRUE(epsilon.lower < 4.6928 && epsilon.upper > 4.6926);
}

}  // namespace
}  // namespace optnoise
