#include "optnoise/lib/privacy/lattice/internal/refinement.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <utility>

#include "optnoise/lib/privacy/internal/cumulant.h"
#include "optnoise/lib/privacy/internal/effort.h"
#include "optnoise/lib/privacy/lattice/internal/planner.h"
#include "optnoise/lib/support/interruption.h"

namespace optnoise::internal::accounting {

using Asked = Question::Kind;

Refinement::Refinement(const Composition& composition, Question question, Direction direction)
    : all_(composition),
      question_(question),
      direction_(direction),
      infinite_(composition.InfiniteMass(direction, question)),
      finite_question_(question.AboutFiniteLosses(infinite_)),
      best_(question.PlainAnswer(infinite_, composition.Top(direction))),
      work_left_(composition.work / static_cast<double>(composition.directions.size())),
      size_of_chance_(Asks(Asked::kDelta) ? effort::kFirstGuessOfDelta : finite_question_.given) {
  for (const Term& term : all_.terms) {
    const auto count = static_cast<uint64_t>(term.count);
    releases_ += static_cast<double>(count);
    convolutions_ += static_cast<double>(std::bit_width(count) * (HasLongTail(term) ? 2 : 1) +
                                         std::popcount(count));
  }
}

Bounds Refinement::Answer(double enough) {
  enough_ = enough;
  if (HasFiniteLosses() && !Settled()) Refine();
  return best_;
}

Bounds Refinement::Answer(std::vector<Profile>& last_profiles) {
  last_profiles_ = &last_profiles;
  if (HasFiniteLosses()) Refine();
  return best_;
}

void Refinement::Refine() {
  const size_t quick = AffordablePoints(effort::kWorkOfFirstLattice,
                                        effort::MostFirstPoints(all_.tolerance, releases_));
  points_ = AffordablePoints(work_left_, std::max(quick, effort::kLeastFirstPoints));
  for (bool again = true; again && points_ >= effort::kLeastPoints;) {
    const double upper = ComposeOnLattice();
    if (Settled() || !CheckInterruption().ok()) return;
    again = CutLessTail() || ExtendPrecision() || AddPoints(upper);
  }
  FallBackOnChernoff();
}

double Refinement::AllowedGap() const {
  const double blind_guess = Asks(Asked::kPower) ? question_.given : 0;
  // An epsilon far below delta stands for a change in delta that is smaller still.
  const double least = Asks(Asked::kEpsilon) ? question_.given / 16 : 0;
  return all_.tolerance * std::max(best_.upper - blind_guess, least);
}

bool Refinement::Settled() const {
  return best_.upper <= std::max(enough_, best_.lower) ||
         (best_.upper < kInfinity && best_.upper - best_.lower <= AllowedGap());
}

size_t Refinement::AffordablePoints(double work, size_t most) const {
  return std::bit_floor(std::min(static_cast<size_t>(std::max(work, 0.0) / convolutions_), most));
}

double Refinement::TailToCut() const {
  // Cutting a heavy tail sooner allows a greater tilt.
  const double share = extended_ && Asks(Asked::kEpsilon) ? 1 : 1.0 / 16;
  return std::min(size_of_chance_, effort::kMostCutTail) * all_.tolerance * share;
}

double Refinement::ComposeOnLattice() {
  const LatticePlanner planner(all_.terms, direction_,
                               TailToCut() / static_cast<double>(all_.terms.size()));
  tilt_ = planner.Tilt(finite_question_);
  work_left_ -= convolutions_ * static_cast<double>(std::max(points_, effort::kLeastFirstPoints));
  return Consider(Profile(planner.Compose(tilt_, points_, extended_), infinite_));
}

double Refinement::Consider(Profile profile) {
  const Bounds found = profile.Answer(question_);
  best_ = {std::max(best_.lower, found.lower), std::min(best_.upper, found.upper)};
  if (Asks(Asked::kDelta)) upper_round_off_ = profile.RoundOffShare(question_.given);
  if (Asks(Asked::kEpsilon)) {
    // Far out, delta falls much faster than epsilon grows.
    upper_round_off_ = profile.RoundOffShare(found.upper) / 8;
    lower_round_off_ = profile.RoundOffOfAttack(found.upper);
  }
  if (last_profiles_ != nullptr) {
    if (last_profiles_->size() == 2) last_profiles_->erase(last_profiles_->begin());
    last_profiles_->push_back(std::move(profile));
  }
  return found.upper;
}

// A delta far below the guess is hidden by the tails that were cut off.
bool Refinement::CutLessTail() {
  constexpr double kLeastTail = 1e-290;
  const bool hidden = Asks(Asked::kDelta) && best_.upper < size_of_chance_ / 2;
  if (!hidden || TailToCut() <= kLeastTail) return false;
  size_of_chance_ = best_.lower > 0 ? best_.lower : best_.upper * 1e-50;
  points_ = AffordablePoints(work_left_, points_);
  return true;
}

bool Refinement::ExtendPrecision() {
  const bool needed = upper_round_off_ > all_.tolerance / 4 || lower_round_off_ > AllowedGap() / 2;
  if (extended_ || !needed) return false;
  const double work = std::min(work_left_, all_.work / 2) / effort::kExtendedCost;
  // Fewer points are worth it where round-off is much of the answer.
  const size_t fewest =
      upper_round_off_ > 0.01 ? std::max(points_ / 16, effort::kLeastPoints) : points_;
  if (work < convolutions_ * static_cast<double>(fewest)) return false;
  points_ = AffordablePoints(work, points_);
  extended_ = true;
  work_left_ = work;
  previous_upper_ = kInfinity;
  return true;
}

// The gap falls with the square of the step.
bool Refinement::AddPoints(double upper) {
  // Where only the lower bound lags, more points would not improve the guarantee.
  const bool improving = std::exchange(previous_upper_, upper) - upper > AllowedGap() / 8;
  if (static_cast<double>(points_) >= all_.work / 512 && !improving) return false;
  const double shortfall =
      best_.upper < kInfinity ? (best_.upper - best_.lower) / AllowedGap() : 256;
  const auto factor =
      std::bit_ceil(static_cast<size_t>(std::clamp(std::sqrt(shortfall), 1.0, 15.0) + 1));
  const size_t finer =
      AffordablePoints(work_left_, std::min(points_ * factor, effort::kMostPoints));
  if (finer <= points_) return false;
  points_ = finer;
  return true;
}

void Refinement::FallBackOnChernoff() {
  const auto terms = static_cast<double>(all_.terms.size());
  if (points_ < effort::kLeastPoints) {
    tilt_ =
        LatticePlanner(Thinned(all_.terms), direction_, TailToCut() / terms).Tilt(finite_question_);
  }
  const Cumulant cumulant(all_.terms, direction_, tilt_,
                          std::max(effort::kChernoffCells, 8 * terms));
  // The planner cuts off tails that the cumulant keeps, so the best tilt can be well below its own.
  Profile best = Profile::FromCumulant(tilt_, cumulant.At(tilt_), infinite_);
  for (int round = 0; round < 12; ++round) {
    tilt_ *= round < 4 ? 0.7 : 0.25;
    Profile next = Profile::FromCumulant(tilt_, cumulant.At(tilt_), infinite_);
    const double upper = best.Answer(question_).upper;
    const bool says_nothing = Asks(Asked::kEpsilon) ? std::isinf(upper) : upper >= 1;
    if (!says_nothing && next.Answer(question_).upper >= upper) break;
    best = std::move(next);
  }
  Consider(std::move(best));
}

}  // namespace optnoise::internal::accounting
