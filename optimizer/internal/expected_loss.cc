#include "optnoise/optimizer/internal/expected_loss.h"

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

double RealLoss(const Noise& noise, const Loss& loss) {
  if (loss.kind() == Loss::Kind::kPower) return noise.Moment(loss.parameter());
  if (loss.kind() == Loss::Kind::kExceeds)
    return noise.Tail(ThresholdBeforeRounding(noise, loss.parameter()));
  if (loss.kind() == Loss::Kind::kQuantile) return noise.SizeWithTail(1 - loss.parameter());
  return noise.Mean(LossAsCost(loss), 0, kInfinity);
}

}  // namespace

double ThresholdBeforeRounding(const Noise& noise, double threshold) {
  const double typical = noise.TypicalSize();
  if (!std::isnormal(typical)) return threshold;
  const double lowered = std::max(0.0, threshold - Grid::ForReals(typical).spacing() / 2);
  return noise.Tail(lowered) > 1.0001 * noise.Tail(threshold) ? lowered : threshold;
}

double ExpectedLoss(const Noise& noise, const Loss& loss, bool whole) {
  if (!whole) return RealLoss(noise, loss);
  const ErrorDistribution error(std::shared_ptr<const Noise>(std::shared_ptr<void>(), &noise),
                                true);
  if (!error.on_whole_numbers()) return RealLoss(noise, loss);
  if (loss.kind() == Loss::Kind::kPower) return noise.RoundedMoment(loss.parameter());
  if (loss.kind() == Loss::Kind::kExceeds) return error.Tail(loss.parameter());
  if (loss.kind() == Loss::Kind::kQuantile) return error.ErrorBar(loss.parameter());
  return noise.RoundedMean(LossAsCost(loss));
}

}  // namespace optnoise::internal
