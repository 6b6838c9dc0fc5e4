#include "optnoise/mechanisms/scaling/internal/limit_choice.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "optnoise/lib/random/bit_source.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/choice/internal/draw.h"
#include "optnoise/mechanisms/scaling/internal/size_class.h"

namespace optnoise::internal {
namespace {

// What a count of giants costs a giant. With what is left for them, it is within the allowance.
constexpr double kGiantsShareOfEpsilon = 0.12;
constexpr double kGiantsShareOfSquare = 0.2;
static_assert(kGiantsShareOfEpsilon + kGiantsShareLeft < 1);
static_assert(kGiantsShareOfSquare + kGiantsShareLeft * kGiantsShareLeft < 1);

// None of these numbers bears on privacy, except that the steps must leave something in the purse.
// Amounts of budget are in units of Purse::Scale, and numbers of people in units of its inverse.
constexpr std::array kCountEpsilons = {0.007, 0.02, 0.05};  // Tried in turn, until one is clear.
// In scales of its noise. A small table that passed for a large one would get too weak a draw of
// its typical size, and so any limit at all.
constexpr double kClearCount = 14;
constexpr double kEnoughPeople = 150;
constexpr double kLeastDrawRange = 0.07;
constexpr double kMostDrawRange = 0.12;
constexpr double kMostTypicalRange = 0.15;
constexpr int kMostRedraws = 2;
constexpr double kGiantsFalseAlarm = 1e-3;
// Below this exponent b the drawn limit's square has no mean, and so neither has the error's.
constexpr double kLeastSteepness = 4;
constexpr int kOctavesNear = 6;

absl::StatusOr<double> NoisyCount(const IndependentNoise& noise, int64_t count) {
  const absl::int128 exact = count;
  OPTNOISE_ASSIGN_OR_RETURN(const std::vector<double> noisy, noise.AddTo({&exact, 1}));
  return noisy[0];
}

class LimitChooser {
 public:
  LimitChooser(const Tally& tally, const LimitQuestion& question, Purse& purse)
      : classes_(tally.people()), question_(question), purse_(purse), scale_(purse.Scale()) {}

  absl::StatusOr<PersonLimit> Choose() {
    OPTNOISE_RETURN_IF_ERROR(CountPeople());
    double least = 1;
    if (!chosen_.too_few_people) {
      OPTNOISE_ASSIGN_OR_RETURN(const double typical, DrawTypicalSize());
      least = typical / 4;
    }
    // Steeper than this, and the gain in noise of a far lower limit would outweigh all the people.
    const double range = RangeFor(130, kLeastDrawRange, kMostDrawRange);
    const double for_cells = question_.restored ? 1.75 * std::sqrt(question_.cells) : 0;
    const double steepness = std::min(7 + for_cells, range * chosen_.people / 7);
    OPTNOISE_RETURN_IF_ERROR(DrawLimit(least, range, std::max(steepness, kLeastSteepness), true));
    for (int redraws = 0; !chosen_.too_few_people; ++redraws) {
      const double share = chosen_.gaussian ? kGiantsShareOfSquare : kGiantsShareOfEpsilon;
      OPTNOISE_ASSIGN_OR_RETURN(chosen_.giants_remain, AreThereGiants(share));
      if (!chosen_.giants_remain || redraws == kMostRedraws) break;
      purse_ = purse_.Share(1 - share);  // They will not stay giants, so everybody pays.
      OPTNOISE_RETURN_IF_ERROR(
          DrawLimit(chosen_.limit, 0.1 * purse_.Scale(), kLeastSteepness, false));
    }
    return chosen_;
  }

 private:
  // The range at which all the people together are worth so many nats.
  double RangeFor(double nats, double least, double most) const {
    return std::clamp(nats / std::max(chosen_.people, nats / scale_), least * scale_,
                      most * scale_);
  }

  absl::Status CountPeople() {
    int64_t people = 0;
    for (const auto& [size_class, in_class] : classes_) people += in_class;
    for (const double part : kCountEpsilons) {
      const double epsilon = part * scale_;
      purse_.PayEpsilon(epsilon);
      OPTNOISE_ASSIGN_OR_RETURN(chosen_.people,
                                NoisyCount(IndependentNoise({false, epsilon}, 1, 1), people));
      if (chosen_.people > kClearCount / epsilon) break;
    }
    chosen_.too_few_people = chosen_.people < kEnoughPeople / scale_;
    return absl::OkStatus();
  }

  // A person gives 1 - (d / 8)^2 to an octave at the distance d, so the scores are exact.
  absl::StatusOr<double> DrawTypicalSize() {
    const int first = question_.whole ? 0 : std::ilogb(kLeastAmount);
    const int last = question_.whole ? 40 : std::ilogb(kMostAmount);
    std::vector<double> scores(last - first + 1);
    for (const auto& [size_class, people] : classes_) {
      const int own = std::ilogb(L1Size(size_class));
      for (int at = std::max(first, own - kOctavesNear); at <= std::min(last, own + kOctavesNear);
           ++at) {
        scores[at - first] += static_cast<double>(people) * (1 - (at - own) * (at - own) / 64.0);
      }
    }
    // If the draw misses, a count's should err low, where giants will show it. Most of a sum's
    // octaves are absurd, so they start a few nats behind, which any real crowd makes up.
    std::vector<double> log_base(scores.size());
    for (int at = first; at <= last; ++at) {
      log_base[at - first] = question_.whole ? -0.5 * at : -std::log1p(at * at / 1024.0);
    }
    const double range = RangeFor(question_.whole ? 16 : 36, 0, kMostTypicalRange);
    purse_.PayRange(range);
    OPTNOISE_ASSIGN_OR_RETURN(const size_t drawn,
                              DrawExponential(log_base, range, scores, SecureBits()));
    return std::ldexp(1.0, first + static_cast<int>(drawn));
  }

  // Restoring what is scaled away costs little beside Gaussian noise, so its limit is set lower.
  double LimitAt(uint32_t rung, bool gaussian) const {
    const double lowered = gaussian && question_.restored ? 1.3 : 1;
    return std::max(SizeOfRung(rung) / lowered, question_.whole ? 1.0 : 0.0);
  }

  // `least` is in the L1 norm at the first draw, and after it in the chosen one.
  absl::Status DrawLimit(double least, double range, double steepness, bool first_draw) {
    constexpr uint32_t kRungs = 64 * kRungsPerOctave;
    purse_.PayRange(range);
    std::vector<double> log_base;
    std::vector<double> scores;
    std::vector<std::pair<bool, uint32_t>> candidates;
    for (const bool gaussian : {false, true}) {
      if (!purse_.allows(gaussian)) continue;
      const double own_least = gaussian && first_draw ? least / std::sqrt(question_.cells) : least;
      const uint32_t lowest = RungAtLeast(question_.whole ? std::max(own_least, 1.0) : own_least);
      std::vector<int64_t> at_rung(kRungs + 1);
      for (const auto& [size_class, people] : classes_) {
        const uint32_t rung = gaussian ? L2Rung(size_class) : L1Rung(size_class);
        if (rung > lowest) at_rung[std::min(rung - lowest, kRungs)] += people;
      }
      const double noise = IndependentNoise(purse_.Left(gaussian), 1, 1).StandardDeviation() *
                           (gaussian ? question_.gaussian_handicap : 1);
      int64_t over = 0;
      for (uint32_t step = kRungs; step-- > 0;) {
        over += at_rung[step + 1];
        candidates.emplace_back(gaussian, lowest + step);
        log_base.push_back(-steepness * std::log(SizeOfRung(lowest + step) / least * noise));
        scores.push_back(-static_cast<double>(over));
      }
    }
    OPTNOISE_ASSIGN_OR_RETURN(const size_t drawn,
                              DrawExponential(log_base, range, scores, SecureBits()));
    const auto [gaussian, rung] = candidates[drawn];
    purse_ = purse_.Only(gaussian);
    chosen_.gaussian = gaussian;
    chosen_.limit = LimitAt(rung, gaussian);
    // The noise on the total that is scaled away grows with this size, and is spread over the
    // cells.
    chosen_.giant_size = chosen_.limit * std::max(2.5 + 0.15 * question_.cells,
                                                  gaussian ? 2.5 * std::sqrt(question_.cells) : 0);
    return absl::OkStatus();
  }

  absl::StatusOr<bool> AreThereGiants(double share) const {
    int64_t giants = 0;
    for (const auto& [size_class, people] : classes_) {
      if (chosen_.IsGiant(size_class)) giants += people;
    }
    const IndependentNoise noise(purse_.Left(chosen_.gaussian).Share(share), 1, 1);
    OPTNOISE_ASSIGN_OR_RETURN(const double noisy, NoisyCount(noise, giants));
    return noisy > noise.error().ErrorBar(1 - 2 * kGiantsFalseAlarm);
  }

  const absl::flat_hash_map<uint32_t, int64_t>& classes_;
  const LimitQuestion& question_;
  Purse& purse_;
  const double scale_;
  PersonLimit chosen_;
};

}  // namespace

double PersonLimit::SizeOf(uint32_t size_class) const {
  return gaussian ? L2Size(size_class) : L1Size(size_class);
}

bool PersonLimit::IsGiant(uint32_t size_class) const {
  return SizeOf(size_class) > limit && L1Size(size_class) >= giant_size;
}

absl::StatusOr<PersonLimit> ChooseLimit(const Tally& tally, const LimitQuestion& question,
                                        Purse& purse) {
  return LimitChooser(tally, question, purse).Choose();
}

double PeopleForLimit(const Purse& purse) { return kEnoughPeople / purse.Scale(); }

Purse AfterLimitChoice(Purse purse) {
  const double scale = purse.Scale();
  purse.PayEpsilon(kCountEpsilons[0] * scale);
  purse.PayRange(kLeastDrawRange * scale);
  return purse;
}

}  // namespace optnoise::internal
