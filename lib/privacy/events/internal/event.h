// One kind of guarantee with its parameters, before it is repeated, sampled or composed.
#pragma once

#include <absl/status/status.h>

#include <memory>
#include <optional>
#include <string_view>
#include <utility>

#include "optnoise/lib/privacy/events/internal/event_text.h"
#include "optnoise/lib/privacy/events/internal/loss_distribution.h"
#include "optnoise/lib/privacy/guarantee.h"

namespace optnoise::internal::accounting {

// For a promise whose curve no single mechanism attains, so that composing curves loses something.
struct StandIns {
  Guarantee moments;  // Its Rényi divergences bound the promise's, at every order from 1 up.
  Guarantee example;  // A mechanism that keeps the promise: an attack on it gives a lower bound.
};

class Event {
 public:
  virtual ~Event() = default;

  virtual absl::Status Check() const = 0;
  // Holds every parameter, so that events are equal if their texts are.
  virtual EventText Text() const = 0;
  // Of a checked event: a pair that is at least as easy to tell apart as its outputs on any two
  // neighbours. It is within margin::EventLoss and margin::EventLogMass.
  virtual LossDistribution Losses() const = 0;

  // Whether it hides a person's answer only, and so has the neighbours kReplace.
  virtual bool IsLocal() const { return false; }
  virtual std::optional<StandIns> stand_ins() const { return std::nullopt; }
  // Positive if the event says rho-zCDP and no more. Such events are added before any conversion.
  virtual double additive_rho() const { return 0; }
};

template <class Kind, class... Parameters>
Guarantee GuaranteeOf(Parameters&&... parameters) {
  return Guarantee(std::make_shared<const Kind>(std::forward<Parameters>(parameters)...));
}

absl::Status CheckWithin(std::string_view name, double value, double least, double most);
absl::Status CheckWhole(std::string_view name, double value, double least, double most);
absl::Status CheckStrength(std::string_view name, double value);  // An epsilon, mu or rho.

}  // namespace optnoise::internal::accounting
