#include "optnoise/optimizer/plan.h"

#include <algorithm>
#include <cmath>

#include "optnoise/lib/noise/internal/noise.h"
#include "optnoise/lib/support/interruption.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/optimizer/internal/expected_loss.h"
#include "optnoise/optimizer/internal/families.h"

namespace optnoise {
namespace {

using internal::Choice;
using internal::DefaultFloatingPoint;
using internal::ExpectedLoss;
using internal::Form;
using internal::Grid;
using internal::kForms;
using internal::Noise;
using internal::Problem;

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

absl::StatusOr<NoisePlan> PlanForm(const Form& form, const Problem& problem, const Request& request,
                                   ValueType type) {
  OPTNOISE_RETURN_IF_ERROR(CheckInterruption());
  OPTNOISE_ASSIGN_OR_RETURN(Choice choice, form.choose(problem));
  OPTNOISE_RETURN_IF_ERROR(CheckResolvable(*choice.noise, request.scales));
  const double loss = ExpectedLoss(*choice.noise, problem.loss, problem.whole);
  if (!std::isfinite(loss)) {
    return Invalid("the mean of the loss diverges, overflows or is not a number under ", form.name,
                   " noise");
  }
  NoisePlan plan = {std::string(form.name),
                    request,
                    type,
                    std::move(choice.noise),
                    choice.mu_used > 0 ? internal::kInfinity : problem.epsilon,
                    choice.delta_used,
                    std::move(choice.guarantee),
                    loss,
                    std::move(choice.parameters),
                    choice.gamma,
                    choice.mu_used};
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

// Whether joint noise leads by more than shaping has been seen to gain.
bool FarAhead(const NoisePlan& leader, const NoisePlan& independent) {
  constexpr double kShare = 0.6;
  return leader.expected_loss < kShare * independent.expected_loss &&
         leader.error().Variance() < kShare * independent.error().Variance();
}

}  // namespace

std::vector<std::string_view> FamilyNames() {
  std::vector<std::string_view> names = {Family::kBest};
  for (const Form& form : kForms) names.push_back(form.name);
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
  OPTNOISE_ASSIGN_OR_RETURN(const Problem problem, Problem::From(request, type));
  std::optional<absl::StatusOr<NoisePlan>> best;
  std::optional<NoisePlan> best_independent;
  for (const Form& form : kForms) {
    const std::string_view alone =
        form.name == Family::kStaircase ? Family::kPlainStaircase : form.name;
    if (family != Family::kBest && family != form.family && family != alone) continue;
    if (form.slow && best_independent && FarAhead(**best, *best_independent)) continue;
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
  OPTNOISE_ASSIGN_OR_RETURN(const Problem problem, Problem::From(request, type));
  std::vector<Candidate> candidates;
  candidates.reserve(kForms.size());
  for (const Form& form : kForms) {
    candidates.push_back({std::string(form.name), PlanForm(form, problem, request, type)});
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
