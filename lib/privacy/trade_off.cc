// Every line kept here bounds the power at every rate, so rounding in the choice between lines can
// cost tightness but never safety.
#include "optnoise/lib/privacy/trade_off.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/privacy/accountant.h"
#include "optnoise/lib/privacy/gaussian.h"
#include "optnoise/lib/privacy/internal/effort.h"
#include "optnoise/lib/privacy/internal/numerics.h"
#include "optnoise/lib/support/status.h"

namespace optnoise {

namespace margin = internal::accounting::margin;

namespace {

using internal::DefaultFloatingPoint;
using internal::DivideUp;
using internal::kInfinity;
using internal::MultiplyUp;

constexpr double kLineMargin = 1 + margin::kOneCall;
constexpr double kPolygonTail = 1e-25;  // Above the power at which polygons end Gaussian tails.

std::vector<TradeOff::Promise> GaussianPromises(double mu) {
  constexpr int kCorners = internal::accounting::effort::kCurveCorners;
  const double reach = mu * (mu / 2 + internal::accounting::NormalTailInverse(std::log(1e-30)));
  std::vector<TradeOff::Promise> promises;
  for (int i = 0; i <= kCorners; ++i) {
    const double epsilon = reach * i / kCorners;
    const double delta = std::exp(GaussianLogDelta(mu, epsilon).upper) * kLineMargin;
    promises.push_back({epsilon, std::min(delta, 1.0)});
  }
  return promises;
}

}  // namespace

double TradeOff::Line::At(double false_alarm) const {
  return std::min(false_alarm == 0 ? intercept : (intercept + slope * false_alarm) * kLineMargin,
                  1.0);
}

TradeOff::TradeOff(std::vector<Line> steep, Neighbours neighbours) : neighbours_(neighbours) {
  constexpr size_t kMostLines = 16384;
  std::erase_if(steep, [](const Line& line) { return !(line.slope >= 1 && line.slope < 1e305); });
  steep.push_back({1, 1});
  std::sort(steep.begin(), steep.end(), [](const Line& a, const Line& b) {
    return std::pair(b.slope, a.intercept) < std::pair(a.slope, b.intercept);
  });
  for (Line line : steep) {
    if (!lines_.empty() && lines_.back().slope == line.slope) continue;
    for (line.start = 0; !lines_.empty(); line.start = 0, lines_.pop_back()) {
      const Line& last = lines_.back();
      line.start = (line.intercept - last.intercept) / (last.slope - line.slope);
      if (line.start > last.start) break;
    }
    lines_.push_back(line);
  }
  while (lines_.size() > 1 && lines_.back().start + lines_.back().At(lines_.back().start) >= 1) {
    lines_.pop_back();
  }
  if (lines_.size() > kMostLines) {
    steep = {lines_.back()};
    for (size_t i = 0; i < lines_.size(); i += 2) steep.push_back(lines_[i]);
    *this = TradeOff(std::move(steep), neighbours);
    return;
  }
  double start = (1 - lines_.back().intercept) / (1 + lines_.back().slope);
  for (size_t i = lines_.size(); i-- > 0;) {
    const Line line = lines_[i];
    lines_.push_back({(line.slope - 1 + line.intercept) / line.slope * kLineMargin,
                      DivideUp(1, line.slope), std::max(start, lines_.back().start)});
    start = 1 - line.At(line.start);
  }
}

TradeOff::TradeOff(double mu, Neighbours neighbours)
    : TradeOff(*FromPromises(GaussianPromises(mu), neighbours)) {
  if (mu <= Guarantee::kMostStrength) mu_ = mu;  // Past that, the polygon promises nothing either.
}

absl::StatusOr<TradeOff> TradeOff::Of(const Guarantee& guarantee) {
  OPTNOISE_ASSIGN_OR_RETURN(const Accountant accountant, Accountant::Create({guarantee}));
  return accountant.Curve();
}

absl::StatusOr<TradeOff> TradeOff::FromPromises(const std::vector<Promise>& promises,
                                                Neighbours neighbours) {
  const DefaultFloatingPoint environment;
  std::vector<Line> lines;
  for (const auto& [epsilon, delta] : promises) {
    if (!(epsilon >= 0 && delta >= 0 && delta <= 1)) {
      return Invalid("a promise needs an epsilon of at least 0 and a delta from 0 to 1");
    }
    lines.push_back({delta, epsilon == 0 ? 1 : std::exp(epsilon) * kLineMargin});
  }
  return TradeOff(std::move(lines), neighbours);
}

double TradeOff::Power(double false_alarm) const {
  const DefaultFloatingPoint environment;
  const double rate = false_alarm < 1 ? std::max(false_alarm, 0.0) : 1;
  return mu_ > 0 ? GaussianPower(mu_, rate).upper : PolygonPower(rate);
}

double TradeOff::PolygonPower(double rate) const {
  const auto after = std::partition_point(lines_.begin(), lines_.end(),
                                          [&](const Line& line) { return line.start <= rate; });
  return std::prev(after)->At(rate);
}

double TradeOff::FalseAlarm(double power) const {
  const DefaultFloatingPoint environment;
  if (mu_ > 0) return power > 0 ? GaussianPower(-mu_, std::min(power, 1.0)).lower : 0;
  double rate = 0;
  for (const Line& line : lines_) {
    rate = std::max(rate, (std::min(power, 1.0) - line.intercept) / line.slope / kLineMargin);
  }
  return rate;
}

std::vector<TradeOff::Corner> TradeOff::Corners() const {
  const DefaultFloatingPoint environment;
  std::vector<Corner> corners;
  for (size_t i = 0; i <= lines_.size() / 2; ++i) {
    // On or above both lines that meet here, so each side of the polygon is above its own line.
    const double start = lines_[i].start;
    const Line& before = lines_[i == 0 ? 0 : i - 1];
    Corner corner = {start, std::max(before.At(start), lines_[i].At(start))};
    if (!corners.empty())
      corner.power = std::max(corner.power, std::nextafter(corners.back().power, 1.0));
    corner.false_alarm = std::min(start, 1 - corner.power);
    while (!corners.empty() && corners.back().false_alarm >= corner.false_alarm) corners.pop_back();
    corners.push_back(corner);
  }
  return corners;
}

Guarantee TradeOff::AsGuarantee() const {
  if (mu_ > 0) return Guarantee::Gaussian(mu_).Under(neighbours_);
  std::vector<double> table;
  for (const Corner& corner : Corners())
    table.insert(table.end(), {corner.false_alarm, corner.power});
  return Guarantee::Curve(std::move(table)).Under(neighbours_);
}

absl::StatusOr<TradeOff::Order> TradeOff::Compare(const TradeOff& other, double tolerance) const {
  if (neighbours_ != other.neighbours_) {
    return Invalid("curves for different neighbours (add/remove and replace) cannot be compared");
  }
  if (!(tolerance >= 0)) return Invalid("the tolerance must be at least 0");
  const DefaultFloatingPoint environment;
  const auto under = [tolerance](const TradeOff& low, const TradeOff& high) {
    if (low.mu_ > 0 && high.mu_ > 0) return low.mu_ <= high.mu_ * (1 + tolerance);
    const double tail = high.PolygonPower(0) > 0 ? kPolygonTail : 0;
    // A polygon is under a concave curve if its corners are.
    return std::all_of(low.lines_.begin(), low.lines_.end(), [&](const Line& line) {
      const double power = high.PolygonPower(line.start);
      const double rounding = margin::kExpOfSum * power;
      return low.PolygonPower(line.start) <=
             power + tolerance * (power - line.start) + rounding + tail;
    });
  };
  if (under(*this, other)) return under(other, *this) ? Order::kEqual : Order::kMorePrivate;
  return under(other, *this) ? Order::kLessPrivate : Order::kIncomparable;
}

// Power(inner.Power(rate)). A line of one, applied to a line of the other, bounds it.
TradeOff TradeOff::After(const TradeOff& inner) const {
  std::vector<Line> lines;
  size_t j = 0;
  for (size_t i = 0; i < inner.lines_.size(); ++i) {
    const Line& first = inner.lines_[i];
    const double reach = first.At(i + 1 < inner.lines_.size() ? inner.lines_[i + 1].start : 1);
    for (;; ++j) {
      const Line& second = lines_[j];
      lines.push_back({second.At(first.intercept), second.slope * first.slope * kLineMargin});
      if (j + 1 == lines_.size() || lines_[j + 1].start >= reach) break;
    }
  }
  return {std::move(lines), neighbours_};
}

absl::StatusOr<TradeOff> TradeOff::ForGroup(int64_t size) const {
  if (size < 1) return Invalid("a group has at least 1 person, not ", size);
  const DefaultFloatingPoint environment;
  if (size == 1) return *this;
  if (mu_ > 0 && size <= Guarantee::kMostCount) {
    return TradeOff(MultiplyUp(mu_, static_cast<double>(size)), neighbours_);
  }
  OPTNOISE_ASSIGN_OR_RETURN(const TradeOff half, ForGroup(size / 2));
  return size % 2 == 0 ? half.After(half) : half.After(half).After(*this);
}

double TradeOff::Divergence(const std::function<double(double)>& f) const {
  const std::vector<Corner> corners = Corners();
  double sum = 0;
  for (size_t i = 1; i < corners.size(); ++i) {
    const double p = corners[i].power - corners[i - 1].power;
    const double q = corners[i].false_alarm - corners[i - 1].false_alarm;
    sum += q * f(p / q) + p * f(q / p);
  }
  if (corners[0].power < kPolygonTail) return sum;
  // Outcomes of one side only count with the limit of f(1 / t) + f(t) / t.
  const auto one_sided = [&f](double t) { return f(1 / t) + f(t) / t; };
  const double limit = one_sided(1e150);
  return limit - one_sided(1e75) < 1e-6 ? sum + corners[0].power * limit : kInfinity;
}

}  // namespace optnoise
