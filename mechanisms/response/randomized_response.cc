// Why each protocol is epsilon-private, with k categories and E = e^epsilon:
// - Sets of size d (direct is d = 1): a set that holds the answer has weight E, and any other has
//   weight 1. The total is the same for every answer, so two answers differ by a factor of E.
// - Unary: the answer is in the set at rate 1/2 and each other category at 1 / (E + 1), all
//   independently. Two answers differ at two coins, by at most (E + 1) / 2 * 2E / (E + 1) = E.
// Every coin comes from the exact sampler, and how many are drawn never depends on the answer.
#include "optnoise/mechanisms/response/randomized_response.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <optional>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/response/internal/dice.h"

namespace optnoise {

using internal::DefaultFloatingPoint;
using internal::FairDie;
using internal::LoadedDie;
using internal::Sampler;
using internal::Throws;
struct RandomizedResponse::State {
  ResponseProtocol protocol;
  // Direct: how far past the answer the report lies, less 1. Sets: 0 leaves the answer out.
  Sampler answer_die;
  // Unary: 0 puts a category in. Subset: one of the other categories.
  std::optional<Sampler> other_die;

  absl::Status Check(absl::Span<const int32_t> answers) const {
    uint32_t largest = 0;
    for (const int32_t answer : answers) largest = std::max(largest, static_cast<uint32_t>(answer));
    if (largest < static_cast<uint32_t>(protocol.categories())) return absl::OkStatus();
    return Invalid("an answer is outside the categories 0 to ", protocol.categories() - 1);
  }

  absl::Status Direct(absl::Span<int32_t> answers, BitSource* bits) const {
    const int32_t categories = protocol.categories();
    Throws throws(answer_die, answers.size(), bits);
    for (size_t done = 0; done < answers.size();) {
      const absl::Span<const int64_t> faces = throws.Take(answers.size() - done);
      if (faces.empty()) {
        if (done > 0) std::fill(answers.begin(), answers.end(), 0);
        return throws.status();
      }
      for (const int64_t face : faces) {
        const int32_t moved = answers[done] + static_cast<int32_t>(face) + 1;
        answers[done++] = moved - (categories & -static_cast<int32_t>(moved >= categories));
      }
    }
    return absl::OkStatus();
  }

  absl::Status Unary(absl::Span<const int32_t> answers, BitSource* bits, Reports& reports) const {
    const size_t categories = protocol.categories();
    Throws own(answer_die, answers.size(), bits);
    Throws others(*other_die, answers.size() * categories, bits);
    std::vector<int32_t> report(categories);
    for (const int32_t answer : answers) {
      const absl::Span<const int64_t> kept = own.Take(1);
      if (kept.empty()) return own.status();
      const auto own_face = static_cast<int32_t>(kept[0] ^ 1);
      ptrdiff_t size = 0;
      for (int32_t category = 0; category < protocol.categories();) {
        const absl::Span<const int64_t> faces = others.Take(categories - category);
        if (faces.empty()) return others.status();
        for (const int64_t face : faces) {
          report[size] = category;
          size += (category++ == answer ? own_face : face) ^ 1;
        }
      }
      reports.members.insert(reports.members.end(), report.begin(), report.begin() + size);
      reports.ends.push_back(std::ssize(reports.members));
    }
    return absl::OkStatus();
  }

  // Draws d distinct other categories. If the answer is to be in, it takes the last one's place.
  absl::Status Subset(absl::Span<const int32_t> answers, BitSource* bits, Reports& reports) const {
    const size_t size = protocol.set_size();
    Throws own(answer_die, answers.size(), bits);
    Throws others(*other_die, answers.size() * size, bits);
    std::vector<uint64_t> chosen((protocol.categories() + 63) / 64);
    const auto bit = [](int64_t category) { return uint64_t{1} << (category % 64); };
    for (const int32_t answer : answers) {
      const absl::Span<const int64_t> kept = own.Take(1);
      if (kept.empty()) return own.status();
      int64_t last = 0;
      for (size_t count = 0, draws = 0; count < size;) {
        const absl::Span<const int64_t> faces = others.Take(size - count);
        if (faces.empty()) return others.status();
        // Over half of all draws are new, so this stops only bits that are stuck.
        if ((draws += faces.size()) > 8 * size + 400) {
          return absl::InternalError("the random bits keep repeating: are they random?");
        }
        for (const int64_t face : faces) {
          last = face + (face >= answer);
          count += (chosen[last / 64] & bit(last)) == 0;
          chosen[last / 64] |= bit(last);
        }
      }
      chosen[last / 64] ^= bit(last);
      last += kept[0] * (answer - last);
      chosen[last / 64] |= bit(last);
      for (size_t word = 0; word < chosen.size(); ++word) {
        for (uint64_t rest = std::exchange(chosen[word], 0); rest != 0; rest &= rest - 1) {
          reports.members.push_back(static_cast<int32_t>(word * 64 + std::countr_zero(rest)));
        }
      }
      reports.ends.push_back(std::ssize(reports.members));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Reports> Respond(absl::Span<const int32_t> answers, BitSource* bits) const {
    OPTNOISE_RETURN_IF_ERROR(Check(answers));
    const double members = protocol.mean_set_size() * static_cast<double>(answers.size());
    if (members > kMostMembers) {
      return Invalid("these reports would hold over ", kMostMembers,
                     " categories in all: pass fewer answers at a time");
    }
    Reports reports;
    if (protocol.set_size() == 1) {
      reports.members.assign(answers.begin(), answers.end());
      reports.ends.resize(answers.size());
      std::iota(reports.ends.begin(), reports.ends.end(), 1);
      OPTNOISE_RETURN_IF_ERROR(Direct(absl::MakeSpan(reports.members), bits));
      return reports;
    }
    reports.members.reserve(static_cast<size_t>(members * 1.02) + 8);
    reports.ends.reserve(answers.size());
    OPTNOISE_RETURN_IF_ERROR(protocol.kind() == Protocol::kUnary ? Unary(answers, bits, reports)
                                                                 : Subset(answers, bits, reports));
    return reports;
  }
};

absl::StatusOr<RandomizedResponse> MakeRandomizedResponse(const ResponseRequest& request) {
  const DefaultFloatingPoint environment;
  OPTNOISE_ASSIGN_OR_RETURN(const ResponseProtocol protocol, ResponseProtocol::Make(request));
  const double epsilon = protocol.epsilon();
  const int32_t k = protocol.categories();
  const int32_t d = protocol.set_size();
  const auto with = [&](Sampler answer_die, std::optional<Sampler> other_die) {
    return RandomizedResponse(std::make_shared<const RandomizedResponse::State>(
        RandomizedResponse::State{protocol, std::move(answer_die), std::move(other_die)}));
  };
  if (protocol.kind() == Protocol::kUnary) return with(FairDie(2), LoadedDie(1, epsilon, 1, 1));
  if (d == 1) return with(LoadedDie(k - 1, epsilon, 1, 1), std::nullopt);
  // The sets without the answer and those with it number k - d to d.
  return with(LoadedDie(1, epsilon, d, k - d), FairDie(k - 1));
}

const ResponseProtocol& RandomizedResponse::protocol() const { return state_->protocol; }

absl::StatusOr<std::vector<int32_t>> RandomizedResponse::Respond(int32_t answer) const {
  if (protocol().set_size() == 1) {
    OPTNOISE_RETURN_IF_ERROR(RespondInPlace({&answer, 1}));
    return std::vector{answer};
  }
  OPTNOISE_ASSIGN_OR_RETURN(Reports reports, state_->Respond({&answer, 1}, nullptr));
  return std::move(reports.members);
}

absl::StatusOr<Reports> RandomizedResponse::Respond(absl::Span<const int32_t> answers) const {
  return state_->Respond(answers, nullptr);
}

absl::Status RandomizedResponse::RespondInPlace(absl::Span<int32_t> answers) const {
  if (protocol().set_size() != 1) {
    return Invalid("a ", ProtocolName(protocol().kind()),
                   " report is a set, which cannot take an answer's place: use Respond");
  }
  OPTNOISE_RETURN_IF_ERROR(state_->Check(answers));
  return state_->Direct(answers, nullptr);
}

absl::StatusOr<Reports> RandomizedResponse::InsecureRespond(absl::Span<const int32_t> answers,
                                                            BitSource& bits) const {
  return state_->Respond(answers, &bits);
}

}  // namespace optnoise
