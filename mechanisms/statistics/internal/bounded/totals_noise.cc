#include "optnoise/mechanisms/statistics/internal/bounded/totals_noise.h"

#include <absl/container/fixed_array.h>
#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <array>

#include "optnoise/lib/noise/internal/joint/hourglass.h"
#include "optnoise/lib/sampling/internal/sampler.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/additive/mechanism.h"
#include "optnoise/mechanisms/statistics/internal/allowance.h"

namespace optnoise::internal {
namespace {

template <Releasable T>
class BestNoise final : public TotalsNoise {
 public:
  explicit BestNoise(Mechanism<T> mechanism) : mechanism_(std::move(mechanism)) {}

  static Made Make(const Request& request) {
    OPTNOISE_ASSIGN_OR_RETURN(Mechanism<T> mechanism, MakeBest<T>(request));
    return std::make_shared<const BestNoise>(std::move(mechanism));
  }

  absl::Status Add(absl::Span<const absl::int128> exact, absl::Span<double> noisy) const override {
    if constexpr (std::is_integral_v<T>) {
      absl::InlinedVector<T, 1> counts(exact.size());
      for (size_t i = 0; i < exact.size(); ++i) counts[i] = static_cast<T>(exact[i]);
      OPTNOISE_RETURN_IF_ERROR(mechanism_.AddNoise(absl::MakeSpan(counts)));
      std::copy(counts.begin(), counts.end(), noisy.begin());
      return absl::OkStatus();
    } else {
      absl::FixedArray<ExactValue, 4> values(exact.size());
      std::transform(exact.begin(), exact.end(), values.begin(), ExactValue::FromWhole);
      return mechanism_.AddNoise(values, noisy);
    }
  }

  absl::Status Simulate(absl::Span<double> zeros, BitSource& bits) const override {
    std::vector<T> noise(zeros.size());
    OPTNOISE_RETURN_IF_ERROR(mechanism_.InsecureAddNoise(absl::MakeSpan(noise), bits));
    std::copy(noise.begin(), noise.end(), zeros.begin());
    return absl::OkStatus();
  }

  // Noise is shared only between the counts of different groups. Other joint noise is symmetric in
  // each value's sign, so no two values of a group are correlated.
  double Variance(const LinearForm& form) const override {
    double variance = 0;
    for (const LinearForm::Term& term : form.terms()) {
      variance += term.weight * term.weight * mechanism_.error(term.index).Variance();
    }
    return variance;
  }

  std::optional<double> ErrorBar(size_t index, double confidence) const override {
    return mechanism_.error(index).ErrorBar(confidence);
  }
  bool counts_are_whole() const override { return std::is_integral_v<T>; }
  std::string name() const override { return mechanism_.plan().mechanism; }
  const Request& request() const override { return mechanism_.plan().request; }
  bool uses_delta() const override { return mechanism_.plan().delta > 0; }
  Guarantee guarantee() const override {
    return mechanism_.guarantee().Repeated(mechanism_.plan().request.releases);
  }

 private:
  Mechanism<T> mechanism_;
};

// In each column a row moves either the pair, under the hourglass, or the count of missing values,
// under geometric noise. Either costs the epsilon of one move.
class HourglassOnPairs final : public TotalsNoise {
 public:
  HourglassOnPairs(const TotalsLayout& pairs, Request request, Guarantee guarantee,
                   const HourglassNoise& hourglass, Mechanism<int64_t> geometric)
      : request_(std::move(request)),
        guarantee_(std::move(guarantee)),
        hourglass_(hourglass),
        geometric_(std::move(geometric)) {
    const Grid grid = Grid::ForReals(hourglass.OfSum().TypicalSize());
    for (size_t i = 0; i < pairs.starts.size(); ++i) {
      const size_t start = pairs.starts[i];
      const size_t end = i + 1 < pairs.starts.size() ? pairs.starts[i + 1] : dimension();
      const double step = request_.scales[start];
      const int shift = std::ilogb(step);
      const Placement of_sum = {{grid.exponent + shift}, std::ldexp(step, -shift)};
      parts_.push_back({start, end - start > 2, Sampler(hourglass.InCells(grid), {of_sum, {}})});
    }
  }

  absl::Status Add(absl::Span<const absl::int128> exact, absl::Span<double> noisy) const override {
    for (const Part& part : parts_) {
      const size_t at = part.start;
      const std::array pair = {ExactValue::FromWhole(exact[at]),
                               ExactValue::FromWhole(exact[at + 1])};
      OPTNOISE_RETURN_IF_ERROR(part.sampler.AddNoise(pair, noisy.subspan(at, 2)));
      if (!part.counts_missing) continue;
      OPTNOISE_ASSIGN_OR_RETURN(const int64_t missing,
                                geometric_.AddNoise(static_cast<int64_t>(exact[at + 2])));
      noisy[at + 2] = static_cast<double>(missing);
    }
    return absl::OkStatus();
  }

  absl::Status Simulate(absl::Span<double> zeros, BitSource& bits) const override {
    const size_t stride = dimension();
    const size_t calls = zeros.size() / stride;
    for (const Part& part : parts_) {
      std::vector<double> pairs(2 * calls);
      std::vector<int64_t> missing(part.counts_missing ? calls : 0);
      OPTNOISE_RETURN_IF_ERROR(part.sampler.AddNoise(absl::MakeSpan(pairs), &bits));
      OPTNOISE_RETURN_IF_ERROR(geometric_.InsecureAddNoise(absl::MakeSpan(missing), bits));
      for (size_t call = 0; call < calls; ++call) {
        double* noise = &zeros[call * stride + part.start];
        std::copy_n(&pairs[2 * call], 2, noise);
        if (part.counts_missing) noise[2] = static_cast<double>(missing[call]);
      }
    }
    return absl::OkStatus();
  }

  double Variance(const LinearForm& form) const override {
    const double of_missing = geometric_.error().Variance();
    double variance = 0;
    for (const Part& part : parts_) {
      const size_t at = part.start;
      variance +=
          hourglass_.Variance(form.WeightOf(at) * request_.scales[at], form.WeightOf(at + 1));
      if (part.counts_missing) variance += std::pow(form.WeightOf(at + 2), 2) * of_missing;
    }
    return variance;
  }

  std::optional<double> ErrorBar(size_t index, double confidence) const override {
    const auto starts_here = [index](const Part& part) { return part.start == index; };
    if (std::none_of(parts_.begin(), parts_.end(), starts_here)) return std::nullopt;
    const auto noise = std::make_shared<const StaircaseNoise>(hourglass_.OfSum());
    return ErrorDistribution(noise, false, request_.scales[index]).ErrorBar(confidence);
  }
  bool counts_are_whole() const override { return true; }
  std::string name() const override { return "hourglass"; }
  const Request& request() const override { return request_; }
  bool uses_delta() const override { return false; }
  Guarantee guarantee() const override { return guarantee_; }

 private:
  struct Part {
    size_t start;
    bool counts_missing;
    Sampler sampler;
  };

  Request request_;
  Guarantee guarantee_;
  HourglassNoise hourglass_;
  Mechanism<int64_t> geometric_;
  std::vector<Part> parts_;
};

}  // namespace

TotalsNoise::Made TotalsNoise::Best(const Request& request, ValueType type) {
  return type == ValueType::kInteger ? BestNoise<int64_t>::Make(request)
                                     : BestNoise<double>::Make(request);
}

TotalsNoise::Made TotalsNoise::Hourglass(const TotalsLayout& pairs, double epsilon, int64_t groups,
                                         int64_t rows) {
  const int64_t draws = groups * std::ssize(pairs.starts);
  const int64_t moves = rows * draws;
  const Request one_move = {.epsilon = DivideDown(epsilon, static_cast<double>(moves)),
                            .sensitivity = Sensitivity::OneValue(1)};
  OPTNOISE_ASSIGN_OR_RETURN(const NoisePlan staircase, PlanNoise(Family::kStaircase, one_move));
  OPTNOISE_ASSIGN_OR_RETURN(Mechanism<int64_t> geometric, MakeLaplace<int64_t>(one_move));
  Request whole = {.epsilon = epsilon,
                   .sensitivity = one_move.sensitivity,
                   .dimension = std::ssize(pairs.measurements),
                   .releases = moves,
                   .scales = pairs.Scales()};
  // A person's rows in one group all move the same draw, so their epsilons add up within it. Only
  // different groups and columns are independent releases.
  const Guarantee one_draw =
      Guarantee::Dp(MultiplyUp(one_move.epsilon, static_cast<double>(rows)), 0);
  const HourglassNoise hourglass(one_move.epsilon, staircase.gamma.value_or(0.5));
  return std::make_shared<const HourglassOnPairs>(pairs, std::move(whole), one_draw.Repeated(draws),
                                                  hourglass, std::move(geometric));
}

}  // namespace optnoise::internal
