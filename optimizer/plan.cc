#include "optnoise/optimizer/plan.h"

#include <algorithm>
#include <cmath>

#include "optnoise/lib/noise/internal/noise.h"
#include "optnoise/lib/support/interruption.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/optimizer/internal/forms.h"

namespace optnoise {
namespace {

using internal::DefaultFloatingPoint;
using internal::FittedNoise;
using internal::Grid;
using internal::kForms;
using internal::Noise;
using internal::NoiseForm;
using internal::NoiseProblem;

absl::Status CheckResolvable(const Noise& noise, const std::vector<double>& scales) {
  const double typical = noise.TypicalSize();
  for (size_t i = 0; i <= scales.size(); ++i) {
    const double size = i == scales.size() ? typical : typical * scales[i];
    if (!std::isnormal(size) || std::abs(Grid::ForReals(size).exponent) > Grid::kMostExponent) {
      return Invalid("epsilon, sensitivity and loss together give noise of size ", size,
                     ", which is outside the range that doubles can resolve");
    }
  }
  return absl::OkStatus();
}

// Half of the range is left for the values, so that outputs next to never saturate.
absl::Status CheckFitsIntegers(const Noise& noise, const std::vector<double>& scales) {
  const double widest = scales.empty() ? 1 : *std::max_element(scales.begin(), scales.end());
  if (const double reach = 0x1p62 / widest;
      noise.Moment(2) < 1e-6 * reach * reach || noise.Tail(reach) <= 1e-6) {
    return absl::OkStatus();
  }
  return Invalid("epsilon and sensitivity together give noise that can pass 2^62, and so overflow ",
                 "64-bit integers: use real values, or a larger unit");
}

absl::StatusOr<NoisePlan> PlanForm(const NoiseForm& form, const NoiseProblem& problem,
                                   const Request& request, ValueType type) {
  OPTNOISE_RETURN_IF_ERROR(CheckInterruption());
  OPTNOISE_ASSIGN_OR_RETURN(FittedNoise fitted, form.fit(problem));
  OPTNOISE_RETURN_IF_ERROR(CheckResolvable(*fitted.noise, request.scales));
  if (problem.rounded) OPTNOISE_RETURN_IF_ERROR(CheckFitsIntegers(*fitted.noise, request.scales));
  const double loss = problem.ExpectedLoss(*fitted.noise);
  if (!std::isfinite(loss)) {
    return Invalid("the mean of the loss diverges, overflows or is not a number under ", form.name,
                   " noise");
  }
  NoisePlan plan = {std::string(form.name), request, type, std::move(fitted.noise),
                    // NOLINTNEXTLINE(bugprone-narrowing-conversions): misreads infinity.
                    fitted.mu_used > 0 ? internal::kInfinity : problem.epsilon, fitted.delta_used,
                    std::move(fitted.guarantee), loss, std::move(fitted.parameters), fitted.gamma,
                    fitted.mu_used};
  plan.request.dimension = problem.dimension;
  return plan;
}

// Variance breaks ties, which are common for a quantile of whole numbers.
bool Beats(const NoisePlan& challenger, const NoisePlan& holder) {
  constexpr double kTie = 1e-10;
  const double margin = kTie * std::abs(holder.expected_loss);
  if (std::abs(challenger.expected_loss - holder.expected_loss) > margin) {
    return challenger.expected_loss < holder.expected_loss;
  }
  return challenger.error().Variance() < holder.error().Variance() * (1 - kTie);
}

}  // namespace

std::vector<std::string_view> FamilyNames() {
  std::vector<std::string_view> names = {Family::kBest};
  for (const NoiseForm* form : kForms) names.push_back(form->name);
  names.push_back(Family::kPlainStaircase);
  return names;
}

std::optional<double> NoisePlan::parameter(std::string_view name) const {
  for (const auto& [key, value] : parameters) {
    if (key == name) return value;
  }
  return std::nullopt;
}

ErrorDistribution NoisePlan::error(size_t index) const {
  const std::vector<double>& scales = request.scales;
  return {noise, type == ValueType::kInteger, scales.empty() ? 1 : scales[index % scales.size()]};
}

absl::StatusOr<NoisePlan> PlanNoise(std::string_view family, const Request& request,
                                    ValueType type) {
  const DefaultFloatingPoint environment;
  OPTNOISE_ASSIGN_OR_RETURN(const NoiseProblem problem, NoiseProblem::From(request, type));
  std::optional<absl::StatusOr<NoisePlan>> best;
  std::optional<NoisePlan> best_independent;
  for (const NoiseForm* each : kForms) {
    const NoiseForm& form = *each;
    const std::string_view alone =
        form.name == Family::kStaircase ? Family::kPlainStaircase : form.name;
    if (family != Family::kBest && family != form.family && family != alone) continue;
    if (form.far_behind != nullptr && best && best->ok() &&
        form.far_behind(problem, {**best, best_independent ? &*best_independent : nullptr})) {
      continue;
    }
    absl::StatusOr<NoisePlan> plan = PlanForm(form, problem, request, type);
    if (plan.ok() && plan->noise->independent() &&
        (!best_independent || Beats(*plan, *best_independent))) {
      best_independent = *plan;
    }
    if (!best || (plan.ok() && (!best->ok() || Beats(*plan, **best)))) best = std::move(plan);
  }
  OPTNOISE_RETURN_IF_ERROR(CheckInterruption());
  if (!best) return Invalid("unknown mechanism '", family, "'");
  if (best->ok() && request.gamma && family != Family::kBest && !(*best)->gamma) {
    return Invalid("gamma shapes a staircase, and ", (*best)->mechanism, " noise has none");
  }
  return *std::move(best);
}

absl::StatusOr<std::vector<Candidate>> CompareNoise(const Request& request, ValueType type) {
  const DefaultFloatingPoint environment;
  OPTNOISE_ASSIGN_OR_RETURN(const NoiseProblem problem, NoiseProblem::From(request, type));
  std::vector<Candidate> candidates;
  candidates.reserve(kForms.size());
  for (const NoiseForm* form : kForms) {
    candidates.push_back({std::string(form->name), PlanForm(*form, problem, request, type)});
  }
  OPTNOISE_RETURN_IF_ERROR(CheckInterruption());
  Candidate* best = nullptr;
  for (Candidate& one : candidates) {
    if (one.plan.ok() && (best == nullptr || Beats(*one.plan, *best->plan))) best = &one;
  }
  if (best != nullptr) best->best = true;
  return candidates;
}

}  // namespace optnoise
