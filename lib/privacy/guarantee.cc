#include "optnoise/lib/privacy/guarantee.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/support/status.h"

namespace optnoise {
namespace {

using internal::DefaultFloatingPoint;
using internal::MultiplyUp;

absl::Status CheckWithin(std::string_view name, double value, double least, double most) {
  if (value >= least && value <= most) return absl::OkStatus();
  return Invalid(name, " must be from ", least, " to ", most, ", not ", value);
}

absl::Status CheckWhole(std::string_view name, double value, double least, double most) {
  OPTNOISE_RETURN_IF_ERROR(CheckWithin(name, value, least, most));
  if (value == std::floor(value)) return absl::OkStatus();
  return Invalid(name, " must be a whole number, not ", value);
}

absl::Status CheckShape(double width, const std::vector<double>& slopes) {
  OPTNOISE_RETURN_IF_ERROR(CheckWithin("width", width, 0x1p-10, 0x1p40));
  if (slopes.empty() || slopes.size() > Guarantee::kMostSlopes) {
    return Invalid("shaped noise needs from 1 to ", Guarantee::kMostSlopes, " slopes");
  }
  for (const double slope : slopes) {
    OPTNOISE_RETURN_IF_ERROR(CheckWithin("a slope", slope, 1e-40, Guarantee::kMostStrength));
  }
  if (!std::is_sorted(slopes.begin(), slopes.end())) return Invalid("slopes must never fall");
  return absl::OkStatus();
}

absl::Status CheckCorners(const std::vector<double>& corners) {
  bool valid = !corners.empty() && corners.size() % 2 == 0 && corners[0] == 0;
  for (size_t i = 0; valid && i < corners.size(); i += 2) {
    valid = corners[i] <= corners[i + 1] && corners[i] <= 1 - corners[i + 1] &&
            (i == 0 || (corners[i] > corners[i - 2] && corners[i + 1] > corners[i - 1]));
  }
  if (valid) return absl::OkStatus();
  return Invalid("corners must be rising pairs from rate 0, with rate <= power <= 1 - rate");
}

}  // namespace

Guarantee Guarantee::Curve(std::vector<double> corners) {
  Guarantee curve(Kind::kCurve, {});
  curve.table_ = std::make_shared<const std::vector<double>>(std::move(corners));
  return curve;
}

Guarantee Guarantee::Shaped(float width, std::vector<double> slopes) {
  Guarantee shaped(Kind::kShaped, {.size = width});
  shaped.table_ = std::make_shared<const std::vector<double>>(std::move(slopes));
  return shaped;
}

Guarantee Guarantee::Response(double epsilon, int64_t categories) {
  return {Kind::kResponse,
          {.epsilon = epsilon, .categories = static_cast<double>(categories)},
          Neighbours::kReplace};
}

Guarantee Guarantee::UnaryResponse(double epsilon) {
  return {Kind::kUnaryResponse, {.epsilon = epsilon}, Neighbours::kReplace};
}

Guarantee Guarantee::SubsetResponse(double epsilon, int64_t categories, int64_t size) {
  return {Kind::kSubsetResponse,
          {.epsilon = epsilon,
           .categories = static_cast<double>(categories),
           .size = static_cast<double>(size)},
          Neighbours::kReplace};
}

Guarantee Guarantee::Faulty(const char* fault) const {
  Guarantee result = *this;
  if (fault_ == nullptr) result.fault_ = fault;
  return result;
}

Guarantee Guarantee::Repeated(int64_t count) const {
  if (count < 1 || count > kMostCount / count_ / per_sample_) {
    return Faulty("count must be from 1 to 10^15");
  }
  Guarantee result = *this;
  result.count_ *= count;
  return result;
}

Guarantee Guarantee::Sampled(double rate) const {
  if (!(rate > 0 && rate <= 1)) return Faulty("sample must be above 0 and at most 1");
  if (rate == 1) return *this;
  if (rate_ < 1 && count_ > 1) return Faulty("repeated samples cannot be sampled again");
  const DefaultFloatingPoint environment;
  constexpr double kLeastRate = 1e-100;  // A higher rate promises less, so raising one is safe.
  Guarantee result = *this;
  result.rate_ = MultiplyUp(std::max(rate_, kLeastRate), std::max(rate, kLeastRate));
  result.per_sample_ *= std::exchange(result.count_, 1);
  return result;
}

Guarantee Guarantee::Under(Neighbours neighbours) const {
  const bool local =
      kind_ == Kind::kResponse || kind_ == Kind::kUnaryResponse || kind_ == Kind::kSubsetResponse;
  if (local && neighbours != Neighbours::kReplace) {
    return Faulty("randomized response hides a person's answer, not their presence");
  }
  Guarantee result = *this;
  result.neighbours_ = neighbours;
  return result;
}

const std::vector<double>& Guarantee::table() const {
  static const std::vector<double> none;
  return table_ ? *table_ : none;
}

absl::Status Guarantee::Check() const {
  if (fault_ != nullptr) return Invalid(fault_);
  const Parameters& p = parameters_;
  OPTNOISE_RETURN_IF_ERROR(CheckWithin("mu", p.mu, 0, kMostStrength));
  OPTNOISE_RETURN_IF_ERROR(CheckWithin("epsilon", p.epsilon, 0, kMostStrength));
  OPTNOISE_RETURN_IF_ERROR(CheckWithin("delta", p.delta, 0, kind_ == Kind::kDp ? 1 : 0.5));
  OPTNOISE_RETURN_IF_ERROR(CheckWithin("gamma", p.gamma, 0, 1));
  switch (kind_) {
    case Kind::kGeometric:
      return CheckWhole("steps", p.steps, 1, std::numeric_limits<double>::max());
    case Kind::kResponse:
      return CheckWhole("categories", p.categories, 2, 1e15);
    case Kind::kSubsetResponse:
      OPTNOISE_RETURN_IF_ERROR(CheckWhole("categories", p.categories, 2, 1e15));
      return CheckWhole("size", p.size, 1, p.categories - 1);
    case Kind::kShaped:
      return CheckShape(p.size, table());
    case Kind::kCurve:
      return CheckCorners(table());
    default:
      return absl::OkStatus();
  }
}

bool operator==(const Guarantee& a, const Guarantee& b) {
  return a.kind_ == b.kind_ && a.neighbours_ == b.neighbours_ && a.parameters_ == b.parameters_ &&
         a.table() == b.table() && a.per_sample_ == b.per_sample_ && a.rate_ == b.rate_ &&
         a.count_ == b.count_ && a.fault_ == b.fault_;
}

}  // namespace optnoise
