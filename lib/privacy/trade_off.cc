// Every line kept here bounds the power at every rate, so rounding in the choice between lines can
// cost tightness but never safety.
#include "optnoise/lib/privacy/trade_off.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "optnoise/lib/numbers/floating_point.h"
#include "optnoise/lib/privacy/accountant.h"
#include "optnoise/lib/support/status.h"

namespace optnoise {
namespace {

constexpr double kLineMargin = 1 + 0x1p-49;  // Covers a few roundings of positive terms.

}  // namespace

double TradeOff::Line::At(double false_alarm) const {
  return false_alarm == 0 ? intercept
                          : std::min((intercept + slope * false_alarm) * kLineMargin, 1.0);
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
  const auto after = std::partition_point(lines_.begin(), lines_.end(),
                                          [&](const Line& line) { return line.start <= rate; });
  return std::min(std::prev(after)->At(rate), 1.0);
}

double TradeOff::FalseAlarm(double power) const {
  const DefaultFloatingPoint environment;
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
  // A polygon is under a concave curve if its corners are.
  const auto under = [tolerance](const TradeOff& low, const TradeOff& high) {
    return std::all_of(low.lines_.begin(), low.lines_.end(), [&](const Line& line) {
      return low.Power(line.start) <= high.Power(line.start) + tolerance;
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
  if (corners[0].power < 1e-25) return sum;
  // Outcomes of one side only count with the limit of f(1 / t) + f(t) / t.
  const auto one_sided = [&f](double t) { return f(1 / t) + f(t) / t; };
  const double limit = one_sided(1e150);
  return limit - one_sided(1e75) < 1e-6 ? sum + corners[0].power * limit : kInfinity;
}

}  // namespace optnoise
