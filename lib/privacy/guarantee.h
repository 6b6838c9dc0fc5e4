// What a mechanism promises, as a value that the accountant reads.
//
//   Guarantee::Gaussian(0.5).Sampled(0.01).Repeated(1000)
//   Guarantee::Parse("laplace:scale=10,count=100")
//   Guarantee::Composed({Guarantee::BoundedRange(0.1), Guarantee::Gaussian(0.2)})
//
// Each one names a pair of distributions that is at least as easy to tell apart as the mechanism's
// outputs on any two neighbouring data sets. A bad parameter is reported by Check, and so by the
// accountant.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace optnoise {

namespace internal::accounting {
class Event;
}

// How two neighbouring data sets differ: by one person's presence, or by one person's data.
enum class Neighbours { kAddRemove, kReplace };

class Guarantee {
 public:
  static constexpr int64_t kMostCount = 1'000'000'000'000'000;
  static constexpr double kMostStrength = 1e6;  // Of one event's epsilon, mu or rho.
  static constexpr size_t kMostSlopes = 64;
  static constexpr int kMostDepth = 8;  // Of sampled compositions within each other.

  Guarantee() = default;  // Nothing was released.

  // mu = sensitivity / sigma. Rounding the output to integers keeps it.
  static Guarantee Gaussian(double mu);
  // epsilon = sensitivity / scale.
  static Guarantee Laplace(double epsilon);
  // Two-sided geometric noise for which a whole-number sensitivity of `steps` costs epsilon.
  static Guarantee Geometric(double epsilon, double steps);
  // Also the discrete staircase, which is this one rounded, at gamma = (r - 1/2) / sensitivity.
  static Guarantee Staircase(double epsilon, double gamma);
  // Noise cut where the last sensitivity-wide strip on one side holds mass delta <= 1/2 (or less).
  static Guarantee TruncatedLaplace(double epsilon, double delta);
  static Guarantee TruncatedStaircase(double epsilon, double gamma, double delta);
  // Symmetric log-concave noise, in units of the sensitivity: its log density falls at the rate
  // slopes[i] from i * width to (i + 1) * width, and at the last rate from there on.
  // The width is a float so that every knot is an exact double.
  static Guarantee Shaped(float width, std::vector<double> slopes);
  // Noise on `dimension` values with density exp(-epsilon |x| / sensitivity), both in the L2 norm.
  static Guarantee L2KNorm(double epsilon, int64_t dimension);
  // A symmetric trade-off curve, by the corners of its steep half: false-alarm rate, power,
  // false-alarm rate, power, ... from the rate 0. TradeOff::AsGuarantee makes these.
  static Guarantee Curve(std::vector<double> corners);
  // Any (epsilon, delta)-DP mechanism.
  static Guarantee Dp(double epsilon, double delta = 0);
  // Any mechanism whose losses lie in an interval of this width, such as a draw with the weights
  // e^(epsilon score), if a person moves all scores the same way by at most 1.
  static Guarantee BoundedRange(double epsilon);
  // Any rho-zCDP mechanism.
  static Guarantee Zcdp(double rho);

  // Local protocols, whose neighbours are kReplace: randomized response, optimised unary encoding,
  // and the report of a set of `size` categories.
  static Guarantee Response(double epsilon, int64_t categories);
  static Guarantee UnaryResponse(double epsilon);
  static Guarantee SubsetResponse(double epsilon, int64_t categories, int64_t size);

  // All of these, on the same people. Each release may depend on the ones before. Gaussian noise
  // with a delta set aside is Composed({Gaussian(mu), Dp(0, delta)}).
  static Guarantee Composed(const std::vector<Guarantee>& parts);

  // Reads an event such as "gaussian:sigma=2,count=10,sample=0.1", rounding toward less privacy.
  // Events joined by "+" are composed, and "(a + b),sample=0.1" runs both on one sample.
  // A response event is kReplace whatever `neighbours` says. Errors quote the event.
  static absl::StatusOr<Guarantee> Parse(std::string_view event,
                                         Neighbours neighbours = Neighbours::kAddRemove);

  // All of this, `count` times over. Each release may depend on the ones before.
  Guarantee Repeated(int64_t count) const;
  // All of this, run on one secret random sample: each person is in it with this chance
  // (kAddRemove), or it is this share of the people (kReplace).
  Guarantee Sampled(double rate) const;
  // States the relation under which the mechanism's sensitivity was worked out. It converts
  // nothing.
  Guarantee Under(Neighbours neighbours) const;

  absl::Status Check() const;
  std::string ToString() const;  // Parse gives back an equal value, given neighbours().

  bool IsNothing() const { return !event_ && !parts_; }
  Neighbours neighbours() const { return neighbours_; }

  // The value is: `per_sample` releases of one event, or one of each part, on each of `count`
  // samples. At rate 1, per_sample is 1, and the parts of a composition hold its count.
  const std::vector<Guarantee>& parts() const;  // Empty, or at least two.
  int64_t per_sample() const { return per_sample_; }
  double rate() const { return rate_; }
  int64_t count() const { return count_; }

  // For the library's own use.
  explicit Guarantee(std::shared_ptr<const internal::accounting::Event> event);
  const std::shared_ptr<const internal::accounting::Event>& event() const { return event_; }

  friend bool operator==(const Guarantee& a, const Guarantee& b);

 private:
  Guarantee Faulty(const char* fault) const;
  template <class Change>
  Guarantee WithEachPart(const Change& change) const;

  std::shared_ptr<const internal::accounting::Event> event_;
  std::shared_ptr<const std::vector<Guarantee>> parts_;
  Neighbours neighbours_ = Neighbours::kAddRemove;
  int depth_ = 0;
  int64_t per_sample_ = 1;
  double rate_ = 1;
  int64_t count_ = 1;
  const char* fault_ = nullptr;  // The first misuse of a modifier.
};

}  // namespace optnoise
