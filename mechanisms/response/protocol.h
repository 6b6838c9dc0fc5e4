// The public rules of a survey, which those who answer and those who count must share.
//
//   absl::StatusOr<ResponseProtocol> protocol =
//       ResponseProtocol::Make({.epsilon = 1, .categories = 4});
//
// A report is a set of categories. Under every protocol it holds the true answer at one rate and
// each other category at a lower one, and no report is over e^epsilon times likelier under one
// answer than under another.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <string_view>

#include "optnoise/lib/privacy/guarantee.h"

namespace optnoise {

enum class Protocol {
  kAuto,    // The least total variance, which depends on epsilon and the categories alone.
  kDirect,  // One category.
  kUnary,   // Optimised unary encoding: a coin for each category.
  kSubset,  // Subset selection: a set of the best fixed size.
};
// "auto", "direct", "unary" and "subset".
std::string_view ProtocolName(Protocol protocol);
absl::StatusOr<Protocol> ParseProtocol(std::string_view name);

struct ResponseRequest {
  double epsilon = 0;      // For one answer.
  int64_t categories = 0;  // Answers are 0 to categories - 1.
  Protocol protocol = Protocol::kAuto;
};

class ResponseProtocol {
 public:
  static constexpr int32_t kMostCategories = 1 << 20;

  static absl::StatusOr<ResponseProtocol> Make(const ResponseRequest& request);

  Protocol kind() const { return kind_; }  // Never kAuto.
  double epsilon() const { return epsilon_; }
  int32_t categories() const { return categories_; }
  int32_t set_size() const { return set_size_; }  // 0 for unary reports, whose sizes vary.
  Guarantee guarantee() const;                    // Of one answer, for the accountant.

  // These figures serve estimation. The coins are drawn against the ideal rates, not these doubles.
  double true_rate() const { return 1 - miss_rate_; }
  double false_rate() const { return false_rate_; }
  double rate_gap() const { return rate_gap_; }  // Their difference, without cancellation.
  double mean_set_size() const { return true_rate() + (categories_ - 1) * false_rate_; }
  // n times the squared error of the shares estimated from n people, summed over categories. It is
  // the same whatever they answer.
  double TotalVariance() const;

  friend bool operator==(const ResponseProtocol& a, const ResponseProtocol& b) {
    return a.epsilon_ == b.epsilon_ && a.categories_ == b.categories_ && a.set_size_ == b.set_size_;
  }

 private:
  ResponseProtocol(Protocol kind, const ResponseRequest& request, int32_t set_size);

  Protocol kind_;
  double epsilon_;
  int32_t categories_;
  int32_t set_size_;
  double miss_rate_;
  double false_rate_;
  double rate_gap_;
};

}  // namespace optnoise
