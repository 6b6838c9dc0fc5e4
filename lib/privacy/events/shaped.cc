// Symmetric noise whose log density is concave and piecewise linear. Being log-concave, it has the
// full sensitivity as its worst shift.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>
#include <vector>

#include "optnoise/lib/privacy/events/internal/kinds.h"
#include "optnoise/lib/privacy/internal/numerics.h"
#include "optnoise/lib/support/status.h"

namespace optnoise::internal::accounting {
namespace {

// P is the noise, and Q the noise plus 1. From x = 1/2 down, the loss is the rise of the potential
// -log density from |x| to 1 - x; the other half of the line is its mirror image.
LossDistribution ShapedPair(double width, const std::vector<double>& slopes) {
  const size_t last = slopes.size() - 1;
  const auto slope_at = [&](double x) {
    return slopes[static_cast<size_t>(std::min(std::abs(x) / width, static_cast<double>(last)))];
  };
  const auto rise = [&](double from, double to) {
    double sum = 0;
    for (size_t i = 0; i <= last; ++i) {
      const double start = static_cast<double>(i) * width;
      const double length = std::min(to, i == last ? to : start + width) - std::max(from, start);
      sum += slopes[i] * std::max(length, 0.0);
    }
    return sum;
  };
  const auto log_mass = [&](double near, double length) {  // Of [near, near + length].
    const double slope = slope_at(near + length / 2);
    return std::log(-std::expm1(-slope * length) / slope) - rise(0, near);
  };
  std::vector<double> cuts = {-kInfinity, 0.5};
  double log_total = -kInfinity;
  for (size_t i = 0; i <= last; ++i) {
    const double knot = static_cast<double>(i) * width;
    // NOLINTNEXTLINE(bugprone-narrowing-conversions): misreads an infinite constant.
    log_total = LogAdd(log_total, std::numbers::ln2 + log_mass(knot, i < last ? width : kInfinity));
    cuts.push_back(-knot);
    cuts.push_back(knot < 0.5 ? knot : 1 - knot);
  }
  std::sort(cuts.begin(), cuts.end());
  cuts.erase(std::unique(cuts.begin(), cuts.end()), cuts.end());

  LossDistribution pair;
  for (size_t i = 0; i + 1 < cuts.size(); ++i) {
    const double from = cuts[i];
    const double length = cuts[i + 1] - from;
    const double middle = from + (i == 0 ? 0 : length / 2);
    const double decay = std::copysign(slope_at(middle), middle);
    const double fall = slope_at(1 - middle) + decay;
    if (fall == 0) {
      AddMirroredAtoms(pair, -decay, log_mass(-cuts[i + 1], length) - log_total);
      continue;
    }
    const double top = rise(std::abs(from), 1 - from);
    const double bottom = rise(std::abs(cuts[i + 1]), 1 - cuts[i + 1]);
    const double log_scale = std::log(length) - log_total;
    pair.ramps.push_back({top, fall * length, log_scale - rise(0, std::abs(from)), decay * length});
    pair.ramps.push_back({-bottom, fall * length, log_scale - rise(0, 1 - cuts[i + 1]),
                          slope_at(1 - middle) * length});
  }
  return pair;
}

class ShapedEvent final : public Event {
 public:
  ShapedEvent(double width, std::vector<double> slopes)
      : width_(width), slopes_(std::move(slopes)) {}

  absl::Status Check() const override {
    OPTNOISE_RETURN_IF_ERROR(CheckWithin("width", width_, 0x1p-10, 0x1p40));
    if (slopes_.empty() || slopes_.size() > Guarantee::kMostSlopes) {
      return Invalid("shaped noise needs from 1 to ", Guarantee::kMostSlopes, " slopes");
    }
    for (const double slope : slopes_) {
      OPTNOISE_RETURN_IF_ERROR(CheckWithin("a slope", slope, 1e-40, Guarantee::kMostStrength));
    }
    if (!std::is_sorted(slopes_.begin(), slopes_.end())) return Invalid("slopes must never fall");
    return absl::OkStatus();
  }
  EventText Text() const override {
    return {"shaped", {Field::Nearest("width", width_), Field::List("slopes", slopes_)}};
  }
  LossDistribution Losses() const override { return ShapedPair(width_, slopes_); }

 private:
  double width_;
  std::vector<double> slopes_;
};

}  // namespace

std::optional<Guarantee> ReadShaped(std::string_view name, FieldReader& fields) {
  if (name != "shaped") return std::nullopt;
  const auto width = static_cast<float>(std::min(fields.Nearest("width"), 1e30));
  return Guarantee::Shaped(width, fields.List("slopes"));
}

}  // namespace optnoise::internal::accounting

namespace optnoise {

Guarantee Guarantee::Shaped(float width, std::vector<double> slopes) {
  return internal::accounting::GuaranteeOf<internal::accounting::ShapedEvent>(width,
                                                                              std::move(slopes));
}

}  // namespace optnoise
