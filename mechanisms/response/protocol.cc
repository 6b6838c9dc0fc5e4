#include "optnoise/mechanisms/response/protocol.h"

#include <algorithm>
#include <cmath>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/privacy/parameters.h"
#include "optnoise/lib/support/status.h"

namespace optnoise {

using internal::DefaultFloatingPoint;

std::string_view ProtocolName(Protocol protocol) {
  switch (protocol) {
    case Protocol::kDirect:
      return "direct";
    case Protocol::kUnary:
      return "unary";
    case Protocol::kSubset:
      return "subset";
    case Protocol::kAuto:
      break;
  }
  return "auto";
}

absl::StatusOr<Protocol> ParseProtocol(std::string_view name) {
  for (const Protocol protocol :
       {Protocol::kAuto, Protocol::kDirect, Protocol::kUnary, Protocol::kSubset}) {
    if (name == ProtocolName(protocol)) return protocol;
  }
  return Invalid("the protocol must be auto, direct, unary or subset");
}

ResponseProtocol::ResponseProtocol(Protocol kind, const ResponseRequest& request, int32_t set_size)
    : kind_(kind),
      epsilon_(request.epsilon),
      categories_(static_cast<int32_t>(request.categories)),
      set_size_(set_size) {
  if (kind == Protocol::kUnary) {
    miss_rate_ = 0.5;
    false_rate_ = 1 / (std::exp(epsilon_) + 1);
    rate_gap_ = std::tanh(epsilon_ / 2) / 2;
    return;
  }
  const double size = set_size;
  const double others = categories_ - 1;
  miss_rate_ = (categories_ - size) / (size * std::exp(epsilon_) + (categories_ - size));
  false_rate_ = (size - 1 + miss_rate_) / others;
  rate_gap_ = miss_rate_ * std::expm1(epsilon_) * size / others;
}

absl::StatusOr<ResponseProtocol> ResponseProtocol::Make(const ResponseRequest& request) {
  const DefaultFloatingPoint environment;
  OPTNOISE_RETURN_IF_ERROR(CheckEpsilon(request.epsilon));
  if (request.categories < 2 || request.categories > kMostCategories) {
    return Invalid("a survey needs from 2 to ", kMostCategories, " categories, not ",
                   request.categories);
  }
  // A near tie goes to the first, so that two machines' roundings cannot pick differently.
  const auto better = [](const ResponseProtocol& first, const ResponseProtocol& second) {
    return second.TotalVariance() < first.TotalVariance() * (1 - 1e-9) ? second : first;
  };
  const ResponseProtocol direct(Protocol::kDirect, request, 1);
  const ResponseProtocol unary(Protocol::kUnary, request, 0);
  // The variance has one minimum over real sizes, at k / (e^epsilon + 1), which is below k / 2.
  const auto below = static_cast<int32_t>(unary.false_rate() * unary.categories());
  const auto subset_of = [&](int32_t size) {
    return ResponseProtocol(Protocol::kSubset, request,
                            std::clamp(size, 1, unary.categories() / 2));
  };
  const ResponseProtocol subset = better(subset_of(below), subset_of(below + 1));
  switch (request.protocol) {
    case Protocol::kDirect:
      return direct;
    case Protocol::kUnary:
      return unary;
    case Protocol::kSubset:
      return subset;
    case Protocol::kAuto:
      break;
  }
  return better(better(direct, subset), unary);
}

Guarantee ResponseProtocol::guarantee() const {
  if (kind_ == Protocol::kUnary) return Guarantee::UnaryResponse(epsilon_);
  if (set_size_ == 1) return Guarantee::Response(epsilon_, categories_);
  return Guarantee::SubsetResponse(epsilon_, categories_, set_size_);
}

double ResponseProtocol::TotalVariance() const {
  return (true_rate() * miss_rate_ + (categories_ - 1) * false_rate_ * (1 - false_rate_)) /
         (rate_gap_ * rate_gap_);
}

}  // namespace optnoise
