#include "optnoise/optimizer/loss.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "optnoise/lib/noise/internal/quadrature.h"
#include "optnoise/lib/numbers/rational.h"
#include "optnoise/lib/support/status.h"

namespace optnoise {
namespace {

using internal::Integrate;
using internal::PowerCost;

constexpr double kMostPower = 100;
constexpr std::array<std::pair<std::string_view, Loss::Kind>, 4> kLossNames = {
    {{"power", Loss::Kind::kPower},
     {"huber", Loss::Kind::kHuber},
     {"exceeds", Loss::Kind::kExceeds},
     {"quantile", Loss::Kind::kQuantile}}};

absl::Status CheckLossTable(const std::vector<Loss::Point>& points) {
  if (points.size() < 2 || points.size() > Loss::kMostTablePoints) {
    return Invalid("a loss table needs from 2 to ", Loss::kMostTablePoints, " points");
  }
  if (points.front().error != 0) return Invalid("a loss table must start at error 0");
  for (size_t i = 0; i < points.size(); ++i) {
    if (!std::isfinite(points[i].error) || !std::isfinite(points[i].loss)) {
      return Invalid("point ", i + 1, " of the loss table is not finite");
    }
    if (i > 0 && points[i].error <= points[i - 1].error) {
      return Invalid("the loss table's error must rise, and does not at point ", i + 1);
    }
    if (i > 0 && points[i].loss < points[i - 1].loss) {
      return Invalid("the loss table's loss falls at point ", i + 1);
    }
  }
  return absl::OkStatus();
}

// The first point of the segment that holds `error`.
size_t SegmentOf(const std::vector<Loss::Point>& points, double error) {
  const auto after =
      std::upper_bound(points.begin() + 1, points.end() - 1, error,
                       [](double size, const Loss::Point& point) { return size < point.error; });
  return after - points.begin() - 1;
}

}  // namespace

struct Loss::Detail {
  std::vector<Point> points;
  std::function<double(double)> function;
};

Loss Loss::Table(std::vector<Point> points) {
  Loss loss(Kind::kTable, 0);
  loss.detail_ = std::make_shared<const Detail>(Detail{std::move(points), nullptr});
  return loss;
}

Loss Loss::Custom(std::function<double(double)> function) {
  Loss loss(Kind::kCustom, 0);
  loss.detail_ = std::make_shared<const Detail>(Detail{{}, std::move(function)});
  return loss;
}

absl::StatusOr<Loss> Loss::Parse(std::string_view text) {
  if (text == "squared") return Squared();
  if (text == "absolute") return Absolute();
  const size_t colon = text.find(':');
  for (const auto& [name, kind] : kLossNames) {
    if (text.substr(0, colon) != name || colon == std::string_view::npos) continue;
    const absl::StatusOr<double> number = ParseDouble(text.substr(colon + 1), Rounding::kNearest);
    if (!number.ok()) return Invalid("loss '", text, "': ", number.status().message());
    Loss loss(kind, *number);
    OPTNOISE_RETURN_IF_ERROR(loss.Check());
    return loss;
  }
  return Invalid("unknown loss '", text,
                 "': use squared, absolute, power:P, huber:K, exceeds:T, quantile:Q or a table");
}

absl::Status Loss::Check() const {
  const auto require = [this](bool valid, std::string_view range) {
    return valid ? absl::OkStatus() : Invalid("loss ", ToString(), ": the number must be ", range);
  };
  switch (kind_) {
    case Kind::kPower:
      return require(parameter_ > 0 && parameter_ <= kMostPower, "above 0 and at most 100");
    case Kind::kHuber:
      return require(parameter_ > 0 && std::isfinite(parameter_), "finite and above 0");
    case Kind::kExceeds:
      return require(parameter_ >= 0 && std::isfinite(parameter_), "finite and at least 0");
    case Kind::kQuantile:
      return require(parameter_ > 0 && parameter_ < 1, "between 0 and 1");
    case Kind::kTable:
      return CheckLossTable(points());
    case Kind::kCustom:
      break;
  }
  return detail_->function ? absl::OkStatus() : Invalid("the custom loss is empty");
}

const std::vector<Loss::Point>& Loss::points() const {
  static const std::vector<Point> none;
  return detail_ ? detail_->points : none;
}

std::string Loss::ToString() const {
  if (kind_ == Kind::kPower && parameter_ == 2) return "squared";
  if (kind_ == Kind::kPower && parameter_ == 1) return "absolute";
  for (const auto& [name, kind] : kLossNames) {
    if (kind == kind_) return Concat(name, ':', parameter_);
  }
  return kind_ == Kind::kTable ? "table" : "custom";
}

double Loss::At(double error) const {
  switch (kind_) {
    case Kind::kPower:
      return PowerCost(parameter_).At(error);
    case Kind::kHuber:
      return error <= parameter_ ? error * error / 2 : parameter_ * (error - parameter_ / 2);
    case Kind::kExceeds:
      return error > parameter_ ? 1 : 0;
    case Kind::kTable: {
      const Point* left = &points()[SegmentOf(points(), error)];
      const double along = (error - left->error) / (left[1].error - left->error);
      return left->loss + along * (left[1].loss - left->loss);
    }
    case Kind::kCustom:
      try {
        return detail_->function(error);
      } catch (...) {
        break;
      }
    case Kind::kQuantile:
      break;
  }
  return std::numeric_limits<double>::quiet_NaN();
}

double Loss::MeanOver(double from, double to) const {
  if (!(from < to)) return At(from);
  if (kind_ == Kind::kPower) return PowerCost(parameter_).MeanOver(from, to);
  if (kind_ == Kind::kCustom) {
    return Integrate([this](double error) { return At(error); }, from, to) / (to - from);
  }
  // The rest are at most quadratic between corners, where two Gauss points are exact.
  double sum = 0;
  for (double start = from; start < to;) {
    double corner = parameter_;
    if (kind_ == Kind::kTable) corner = points()[SegmentOf(points(), start) + 1].error;
    const double end = corner > start ? std::min(corner, to) : to;
    const double half = (end - start) / 2;
    const double reach = half / std::sqrt(3.0);
    sum += (At(start + half - reach) + At(start + half + reach)) * (half / (to - from));
    start = end;
  }
  return sum;
}

std::vector<double> Loss::Corners() const {
  if (kind_ == Kind::kHuber || kind_ == Kind::kExceeds) return {parameter_};
  std::vector<double> corners;
  corners.reserve(points().size());
  for (const Point& point : points()) corners.push_back(point.error);
  return corners;
}

}  // namespace optnoise
