#include "optnoise/lib/privacy/guarantee.h"

#include <algorithm>
#include <utility>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/privacy/events/internal/event.h"
#include "optnoise/lib/support/status.h"

namespace optnoise {

using internal::DefaultFloatingPoint;
using internal::MultiplyUp;

Guarantee::Guarantee(std::shared_ptr<const internal::accounting::Event> event)
    : event_(std::move(event)),
      neighbours_(event_->IsLocal() ? Neighbours::kReplace : Neighbours::kAddRemove) {}

Guarantee Guarantee::Composed(const std::vector<Guarantee>& parts) {
  if (parts.size() == 1) return parts[0];
  Guarantee all;
  std::vector<Guarantee> flat;
  for (const Guarantee& part : parts) {
    if (part.fault_ != nullptr) return part;
    if (flat.empty()) all.neighbours_ = part.neighbours_;
    if (part.IsNothing()) continue;
    if (part.neighbours_ != all.neighbours_) {
      return all.Faulty(
          "events for different neighbours (add/remove and replace) cannot be composed");
    }
    all.depth_ = std::max(all.depth_, part.depth_);
    if (part.parts_ && part.rate_ == 1) {
      flat.insert(flat.end(), part.parts_->begin(), part.parts_->end());
    } else {
      flat.push_back(part);
    }
  }
  if (flat.size() == 1) return flat[0];
  if (!flat.empty()) all.parts_ = std::make_shared<const std::vector<Guarantee>>(std::move(flat));
  return all;
}

Guarantee Guarantee::Faulty(const char* fault) const {
  Guarantee result = *this;
  if (fault_ == nullptr) result.fault_ = fault;
  return result;
}

template <class Change>
Guarantee Guarantee::WithEachPart(const Change& change) const {
  if (!parts_) return *this;
  std::vector<Guarantee> changed;
  changed.reserve(parts_->size());
  for (const Guarantee& part : *parts_) {
    if (const char* fault = changed.emplace_back(change(part)).fault_) return Faulty(fault);
  }
  Guarantee result = *this;
  result.parts_ = std::make_shared<const std::vector<Guarantee>>(std::move(changed));
  return result;
}

Guarantee Guarantee::Repeated(int64_t count) const {
  if (count < 1 || count > kMostCount / count_ / per_sample_) {
    return Faulty("count must be from 1 to 10^15");
  }
  // The order of releases does not change what they cost, so each part keeps its own count.
  if (!event_ && rate_ == 1) {
    return WithEachPart([count](const Guarantee& part) { return part.Repeated(count); });
  }
  Guarantee result = *this;
  result.count_ *= count;
  return result;
}

Guarantee Guarantee::Sampled(double rate) const {
  if (!(rate >= 0 && rate <= 1)) return Faulty("sample must be from 0 to 1");
  if (rate == 1 || rate_ == 0 || IsNothing()) return *this;
  if (rate_ < 1 && count_ > 1) return Faulty("repeated samples cannot be sampled again");
  const DefaultFloatingPoint environment;
  Guarantee result = *this;
  if (parts_ && rate_ == 1 && ++result.depth_ > kMostDepth) {
    return Faulty("samples of compositions may be at most 8 deep");
  }
  constexpr double kLeastRate = 1e-100;  // A higher rate promises less, so raising one is safe.
  result.rate_ =
      rate == 0 ? 0 : std::max(MultiplyUp(rate_, std::max(rate, kLeastRate)), kLeastRate);
  result.per_sample_ *= std::exchange(result.count_, 1);
  return result;
}

Guarantee Guarantee::Under(Neighbours neighbours) const {
  if (event_ && event_->IsLocal() && neighbours != Neighbours::kReplace) {
    return Faulty("randomized response hides a person's answer, not their presence");
  }
  Guarantee result =
      WithEachPart([neighbours](const Guarantee& part) { return part.Under(neighbours); });
  result.neighbours_ = neighbours;
  return result;
}

const std::vector<Guarantee>& Guarantee::parts() const {
  static const std::vector<Guarantee> none;
  return parts_ ? *parts_ : none;
}

absl::Status Guarantee::Check() const {
  if (fault_ != nullptr) return Invalid(fault_);
  for (const Guarantee& part : parts()) OPTNOISE_RETURN_IF_ERROR(part.Check());
  return event_ ? event_->Check() : absl::OkStatus();
}

bool operator==(const Guarantee& a, const Guarantee& b) {
  const bool same_event =
      a.event_ && b.event_ ? a.event_->Text() == b.event_->Text() : a.event_ == b.event_;
  return same_event && a.parts() == b.parts() && a.neighbours_ == b.neighbours_ &&
         a.per_sample_ == b.per_sample_ && a.rate_ == b.rate_ && a.count_ == b.count_ &&
         a.fault_ == b.fault_;
}

}  // namespace optnoise
