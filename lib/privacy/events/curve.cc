// Any mechanism under a symmetric trade-off curve that is a polygon.
#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "optnoise/lib/privacy/events/internal/kinds.h"
#include "optnoise/lib/privacy/internal/margins.h"
#include "optnoise/lib/support/status.h"

namespace optnoise::internal::accounting {
namespace {

class CurveEvent final : public Event {
 public:
  explicit CurveEvent(std::vector<double> corners) : corners_(std::move(corners)) {}

  absl::Status Check() const override {
    const std::vector<double>& c = corners_;
    bool valid = !c.empty() && c.size() % 2 == 0 && c[0] == 0;
    for (size_t i = 0; valid && i < c.size(); i += 2) {
      valid = c[i] <= c[i + 1] && c[i] <= 1 - c[i + 1] &&
              (i == 0 || (c[i] > c[i - 2] && c[i + 1] > c[i - 1]));
    }
    if (valid) return absl::OkStatus();
    return Invalid("corners must be rising pairs from rate 0, with rate <= power <= 1 - rate");
  }

  EventText Text() const override { return {"curve", {Field::List("corners", corners_)}}; }

  // Each side of the polygon is one outcome, with its rise under P and its run under Q.
  LossDistribution Losses() const override {
    LossDistribution pair;
    pair.infinite = corners_[1];
    for (size_t i = 2; i < corners_.size(); i += 2) {
      const double log_p = std::log(corners_[i + 1] - corners_[i - 1]);
      const double log_q = std::log(corners_[i] - corners_[i - 2]);
      AddMirroredAtoms(pair, std::abs(log_p - log_q) + margin::SideLoss(log_p, log_q),
                       std::max(log_p, log_q));
    }
    AddAtom(pair, 0, std::log(1 - corners_.back() - corners_[corners_.size() - 2]));
    return pair;
  }

 private:
  std::vector<double> corners_;
};

}  // namespace

std::optional<Guarantee> ReadCurve(std::string_view name, FieldReader& fields) {
  if (name != "curve") return std::nullopt;
  return Guarantee::Curve(fields.List("corners"));
}

}  // namespace optnoise::internal::accounting

namespace optnoise {

Guarantee Guarantee::Curve(std::vector<double> corners) {
  return internal::accounting::GuaranteeOf<internal::accounting::CurveEvent>(std::move(corners));
}

}  // namespace optnoise
