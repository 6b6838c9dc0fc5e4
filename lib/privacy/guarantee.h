// What a mechanism promises, as a value that the accountant reads.
//
//   Guarantee::Gaussian(0.5).Sampled(0.01).Repeated(1000)
//   Guarantee::Parse("laplace:scale=10,count=100")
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

// How two neighbouring data sets differ: by one person's presence, or by one person's data.
enum class Neighbours { kAddRemove, kReplace };

class Guarantee {
 public:
  enum class Kind {
    kNothing,
    kGaussian,
    kLaplace,
    kGeometric,
    kStaircase,
    kTruncatedLaplace,
    kTruncatedStaircase,
    kDp,
    kResponse,
    kUnaryResponse,
    kSubsetResponse,
    kShaped,
    kCurve,
  };
  // Those that a kind does not use are zero.
  struct Parameters {
    double mu = 0;
    double epsilon = 0;
    double delta = 0;
    double gamma = 0;
    double steps = 0;
    double categories = 0;
    double size = 0;  // Of a subset, or the width of shaped noise.
    // NOLINTNEXTLINE(modernize-use-nullptr): misreads a defaulted comparison.
    friend auto operator<=>(const Parameters&, const Parameters&) = default;
  };
  static constexpr int64_t kMostCount = 1'000'000'000'000'000;
  static constexpr double kMostStrength = 1e6;  // Of one event's epsilon or mu.
  static constexpr size_t kMostSlopes = 64;

  Guarantee() = default;  // Nothing was released.

  // mu = sensitivity / sigma. Rounding the output to integers keeps it.
  static Guarantee Gaussian(double mu) { return {Kind::kGaussian, {.mu = mu}}; }
  // epsilon = sensitivity / scale.
  static Guarantee Laplace(double epsilon) { return {Kind::kLaplace, {.epsilon = epsilon}}; }
  // Two-sided geometric noise for which a whole-number sensitivity of `steps` costs epsilon.
  static Guarantee Geometric(double epsilon, double steps) {
    return {Kind::kGeometric, {.epsilon = epsilon, .steps = steps}};
  }
  // Also the discrete staircase, which is this one rounded, at gamma = (r - 1/2) / sensitivity.
  static Guarantee Staircase(double epsilon, double gamma) {
    return {Kind::kStaircase, {.epsilon = epsilon, .gamma = gamma}};
  }
  // Noise cut where the last sensitivity-wide strip on one side holds mass delta <= 1/2 (or less).
  static Guarantee TruncatedLaplace(double epsilon, double delta) {
    return {Kind::kTruncatedLaplace, {.epsilon = epsilon, .delta = delta}};
  }
  static Guarantee TruncatedStaircase(double epsilon, double gamma, double delta) {
    return {Kind::kTruncatedStaircase, {.epsilon = epsilon, .delta = delta, .gamma = gamma}};
  }
  // Symmetric log-concave noise, in units of the sensitivity: its log density falls at the rate
  // slopes[i] from i * width to (i + 1) * width, and at the last rate from there on.
  // The width is a float so that every knot is an exact double.
  static Guarantee Shaped(float width, std::vector<double> slopes);
  // A symmetric trade-off curve, by the corners of its steep half: false-alarm rate, power,
  // false-alarm rate, power, ... from the rate 0. TradeOff::AsGuarantee makes these.
  static Guarantee Curve(std::vector<double> corners);
  // Any (epsilon, delta)-DP mechanism.
  static Guarantee Dp(double epsilon, double delta = 0) {
    return {Kind::kDp, {.epsilon = epsilon, .delta = delta}};
  }

  // Local protocols, whose neighbours are kReplace: randomized response, optimised unary encoding,
  // and the report of a set of `size` categories.
  static Guarantee Response(double epsilon, int64_t categories);
  static Guarantee UnaryResponse(double epsilon);
  static Guarantee SubsetResponse(double epsilon, int64_t categories, int64_t size);

  // Reads an event such as "gaussian:sigma=2,count=10,sample=0.1", rounding toward less privacy.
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
  std::string ToString() const;  // As Parse reads it.

  // The value is: `per_sample` releases on each of `count` samples. At rate 1, per_sample is 1.
  Kind kind() const { return kind_; }
  const Parameters& parameters() const { return parameters_; }
  const std::vector<double>& table() const;  // Slopes or corners.
  int64_t per_sample() const { return per_sample_; }
  double rate() const { return rate_; }
  int64_t count() const { return count_; }
  Neighbours neighbours() const { return neighbours_; }

  friend bool operator==(const Guarantee& a, const Guarantee& b);

 private:
  Guarantee(Kind kind, Parameters parameters, Neighbours neighbours = Neighbours::kAddRemove)
      : kind_(kind), neighbours_(neighbours), parameters_(parameters) {}
  Guarantee Faulty(const char* fault) const;

  Kind kind_ = Kind::kNothing;
  Neighbours neighbours_ = Neighbours::kAddRemove;
  Parameters parameters_ = {.mu = 0};
  std::shared_ptr<const std::vector<double>> table_;
  int64_t per_sample_ = 1;
  double rate_ = 1;
  int64_t count_ = 1;
  const char* fault_ = nullptr;  // The first misuse of a modifier.
};

}  // namespace optnoise
