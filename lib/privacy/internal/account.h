// Turns a guarantee into the terms that the accountant composes.
#pragma once

#include <absl/status/statusor.h>

#include <optional>

#include "optnoise/lib/privacy/guarantee.h"
#include "optnoise/lib/privacy/internal/composition.h"

namespace optnoise::internal::accounting {

struct Account {
  // Of a checked guarantee. Equal events are joined, and so are Gaussian ones and zCDP ones.
  static absl::StatusOr<Account> Of(const Guarantee& guarantee, double tolerance);

  // The best of the bounds that the compositions below give.
  Bounds Answer(Question question) const;

  Composition pairs;  // Each event's own loss distribution.
  // Where events have StandIns: the same with those in their place.
  std::optional<Composition> moments;
  std::optional<Composition> examples;
};

}  // namespace optnoise::internal::accounting
