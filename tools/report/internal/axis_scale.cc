#include "optnoise/tools/report/internal/axis_scale.h"

#include <absl/strings/str_format.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <cmath>

namespace optnoise::internal {
namespace {

constexpr double kMostTickGaps = 6;
constexpr double kTickSlack = 1e-9;

// The multiples of 1, 2 or 5 times a power of ten that lie in the range.
std::vector<double> RoundNumbers(double from, double to, double least_step) {
  const double rough = std::max((to - from) / kMostTickGaps, least_step);
  const double unit = std::pow(10, std::floor(std::log10(rough)));
  const double step = unit * (rough <= unit       ? 1
                              : rough <= 2 * unit ? 2
                              : rough <= 5 * unit ? 5
                                                  : 10);
  const double first = std::ceil(from / step - kTickSlack);
  std::vector<double> numbers;
  for (int i = 0; i <= kMostTickGaps && first + i <= to / step + kTickSlack; ++i) {
    numbers.push_back((first + i) * step);
  }
  return numbers;
}

}  // namespace

AxisScale::AxisScale(double least, double most, bool logarithmic)
    : logarithmic_(logarithmic),
      from_(logarithmic ? std::log10(least) : least),
      to_(logarithmic ? std::log10(most) : most) {
  const double size = logarithmic || to_ == 0 ? 1 : std::abs(to_);
  if (to_ - from_ > 1e-3 * size) return;
  from_ -= 0.1 * size;
  to_ += 0.1 * size;
}

AxisScale AxisScale::Padded(double below, double above) const {
  AxisScale padded = *this;
  padded.from_ -= below * (to_ - from_);
  padded.to_ += above * (to_ - from_);
  return padded;
}

double AxisScale::Share(double value) const {
  return ((logarithmic_ ? std::log10(value) : value) - from_) / (to_ - from_);
}

std::vector<double> AxisScale::Ticks() const {
  if (!logarithmic_) return RoundNumbers(from_, to_, 0);
  if (to_ - from_ < 0.9) return RoundNumbers(std::pow(10, from_), std::pow(10, to_), 0);
  std::vector<double> ticks;
  if (to_ - from_ > 2.7) {
    for (const double power : RoundNumbers(from_, to_, 1)) ticks.push_back(std::pow(10, power));
    return ticks;
  }
  for (int power = static_cast<int>(std::floor(from_)); power <= to_; ++power) {
    for (const double digit : {1, 2, 5}) {
      const double tick = digit * std::pow(10, power);
      if (std::abs(Share(tick) - 0.5) <= 0.5 + kTickSlack) ticks.push_back(tick);
    }
  }
  return ticks;
}

std::string AxisScale::Label(double tick) {
  return absl::StrReplaceAll(absl::StrFormat("%.5g", tick == 0 ? 0 : tick),
                             {{"e+0", "e"}, {"e+", "e"}, {"e-0", "e-"}});
}

}  // namespace optnoise::internal
