#include "optnoise/lib/privacy/internal/curve.h"

#include <algorithm>
#include <cmath>

#include "optnoise/lib/privacy/internal/effort.h"
#include "optnoise/lib/privacy/lattice/internal/refinement.h"

namespace optnoise::internal::accounting {

TradeOff CurveOf(const Composition& composition, Neighbours neighbours,
                 const std::vector<double>& deltas) {
  std::vector<TradeOff::Promise> promises;
  Composition share = composition;
  share.work /= static_cast<double>(deltas.size() + 1);
  std::vector<std::vector<Profile>> profiles;  // For each direction.
  promises.push_back({0, 0});
  for (const Direction direction : composition.directions) {
    std::vector<Question> questions = {{Question::Kind::kDelta, 0}};
    for (const double delta : deltas) {
      const double total = delta + composition.InfiniteMass(direction).upper;
      questions.push_back({Question::Kind::kEpsilon, std::min(total, 1.0)});
    }
    profiles.emplace_back();
    for (const Question question : questions) {
      std::vector<Profile> last;
      const Bounds answer = Refinement(share, question, direction).Answer(last);
      if (question.kind == Question::Kind::kEpsilon) promises.push_back({answer.upper, 0});
      for (Profile& profile : last) {
        for (const double corner : profile.Corners(effort::kCurveCorners))
          promises.push_back({corner, 0});
        profiles.back().push_back(std::move(profile));
      }
    }
    promises.push_back({composition.Top(direction), 0});
  }
  std::erase_if(promises, [](const TradeOff::Promise& promise) { return promise.epsilon > 700; });
  for (size_t i = 0; i < profiles.size(); ++i) {
    const double top = composition.Top(composition.directions[i]);
    const double infinite = composition.InfiniteMass(composition.directions[i]).upper;
    for (TradeOff::Promise& promise : promises) {
      double delta = promise.epsilon >= top ? infinite : 1;
      for (const Profile& profile : profiles[i]) {
        delta = std::min(delta, profile.UpperDelta(promise.epsilon));
      }
      promise.delta = std::max(promise.delta, delta);
    }
  }
  return *TradeOff::FromPromises(promises, neighbours);
}

}  // namespace optnoise::internal::accounting
