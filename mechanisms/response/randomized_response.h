// Randomizes answers to a survey question, before they leave the people who gave them.
//
//   absl::StatusOr<RandomizedResponse> survey =
//       MakeRandomizedResponse({.epsilon = 1, .categories = 4});
//   absl::StatusOr<std::vector<int32_t>> report = survey->Respond(answer);
//
// Guaranteed: each report is epsilon-locally private, with exactly the ideal probabilities.
// Not guaranteed: who answered is not hidden, and answering again costs epsilon again. Reports
// keep the order of the answers: pass on those of a table in a RandomOrder (order.h).
//
// It is an immutable value, cheap to copy and safe to share between threads.
#pragma once

#include <absl/status/statusor.h>
#include <absl/types/span.h>

#include <cstdint>
#include <memory>
#include <vector>

#include "optnoise/lib/random/bit_source.h"
#include "optnoise/mechanisms/response/protocol.h"
#include "optnoise/mechanisms/response/reports.h"

namespace optnoise {

class RandomizedResponse {
 public:
  // The most categories that the reports of one call may hold together, on average.
  static constexpr int64_t kMostMembers = int64_t{1} << 30;

  // A report lists its categories in rising order, which says nothing more than the set does.
  absl::StatusOr<std::vector<int32_t>> Respond(int32_t answer) const;
  absl::StatusOr<Reports> Respond(absl::Span<const int32_t> answers) const;
  // The fastest way, for protocols whose report is one category. A bad answer or a lack of entropy
  // leaves all untouched; should the bits fail midway, all become 0.
  absl::Status RespondInPlace(absl::Span<int32_t> answers) const;
  // Respond on the caller's bits, for simulation and tests. Not private.
  absl::StatusOr<Reports> InsecureRespond(absl::Span<const int32_t> answers, BitSource& bits) const;

  const ResponseProtocol& protocol() const;
  Guarantee guarantee() const { return protocol().guarantee(); }

 private:
  struct State;
  explicit RandomizedResponse(std::shared_ptr<const State> state) : state_(std::move(state)) {}
  friend absl::StatusOr<RandomizedResponse> MakeRandomizedResponse(const ResponseRequest&);

  std::shared_ptr<const State> state_;
};

absl::StatusOr<RandomizedResponse> MakeRandomizedResponse(const ResponseRequest& request);

}  // namespace optnoise
