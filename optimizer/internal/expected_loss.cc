#include "optnoise/optimizer/internal/expected_loss.h"

#include <algorithm>
#include <cmath>
#include <memory>

#include "optnoise/lib/noise/error_distribution.h"

namespace optnoise::internal {
namespace {

class LossAsCost final : public Cost {
 public:
  explicit LossAsCost(const Loss& loss) : loss_(loss) {}
  double At(double size) const override { return loss_.At(size); }
  double MeanOver(double from, double to) const override { return loss_.MeanOver(from, to); }
  std::vector<double> Corners() const override { return loss_.Corners(); }

 private:
  const Loss& loss_;
};

double HalfACell(const Noise& noise) {
  const double typical = noise.TypicalSize();
  return std::isnormal(typical) ? Grid::ForReals(typical).spacing() / 2 : 0;
}

}  // namespace

double ThresholdBeforeRounding(const Noise& noise, double threshold) {
  const double lowered = std::max(0.0, threshold - HalfACell(noise));
  return noise.Tail(lowered) > 1.0001 * noise.Tail(threshold) ? lowered : threshold;
}

double RealLoss(const Noise& noise, const Loss& loss) {
  const double parameter = loss.parameter();
  if (loss.kind() == Loss::Kind::kPower) return noise.Moment(parameter);
  if (loss.kind() == Loss::Kind::kExceeds) {
    return noise.Tail(ThresholdBeforeRounding(noise, parameter));
  }
  if (loss.kind() != Loss::Kind::kQuantile) return noise.Mean(LossAsCost(loss), 0, kInfinity);
  // At a very high epsilon, the lowest step spans few cells or none.
  const double size = noise.SizeWithTail(1 - parameter);
  const double rounding = HalfACell(noise);
  return rounding > 1e-3 * size ? size + rounding : size;
}

double RoundedLoss(const Noise& noise, const Loss& loss, double scale) {
  const ErrorDistribution error(std::shared_ptr<const Noise>(std::shared_ptr<void>(), &noise),
                                /*integer=*/true, scale);
  if (!error.on_whole_numbers()) return RealLoss(noise, loss);
  const double parameter = loss.parameter();
  if (loss.kind() == Loss::Kind::kPower) {
    return noise.RoundedMoment(parameter, scale) / std::pow(scale, parameter);
  }
  if (loss.kind() == Loss::Kind::kExceeds) return error.Tail(parameter * scale);
  if (loss.kind() == Loss::Kind::kQuantile) return error.ErrorBar(parameter) / scale;
  return noise.RoundedMean(LossAsCost(loss), scale);
}

}  // namespace optnoise::internal
