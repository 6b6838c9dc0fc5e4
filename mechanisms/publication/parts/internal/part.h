// A publication is made of parts. Each has its own share of the budget, its own exact totals and
// its own noise, and gives some figures of some tables.
#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "optnoise/lib/privacy/budget.h"
#include "optnoise/lib/privacy/guarantee.h"
#include "optnoise/lib/tables/internal/row_keyer.h"
#include "optnoise/mechanisms/queries/forecast.h"
#include "optnoise/mechanisms/queries/released_table.h"

namespace optnoise::internal {

struct PartRelease {
  // Each output is one figure of one table. Public cells have the first of the publication's group
  // columns varying slowest.
  std::vector<std::vector<Figure>> outputs = {};
  std::vector<std::vector<std::string>> selected = {};  // Otherwise the groups that are shown.
  std::vector<ChosenLimit> limits = {};
  std::vector<ChosenBounds> bounds = {};
  std::vector<std::string> notes = {};
};

struct PartForecast {
  std::vector<FigureForecast> outputs = {};
  std::vector<std::string> notes = {};
  std::optional<double> lower_bound = {};  // On the weighted mean of the outputs' variances.
};

class PartTotals {
 public:
  virtual ~PartTotals() = default;
  // `other` is of the same part, and is used up.
  virtual absl::Status Merge(PartTotals& other) = 0;
  virtual absl::StatusOr<std::string> Encode() const = 0;
};

class PartReader {
 public:
  virtual ~PartReader() = default;
  virtual void Add(const KeyedBatch& batch) = 0;
  virtual absl::StatusOr<std::unique_ptr<PartTotals>> Finish() = 0;
};

class Part {
 public:
  virtual ~Part() = default;

  virtual Budget cost() const = 0;
  virtual Guarantee guarantee() const = 0;
  virtual std::string mechanism() const = 0;
  virtual std::string FigureName(size_t output) const = 0;
  // What the totals mean, beyond what the plan says.
  virtual std::string layout() const = 0;
  virtual absl::StatusOr<PartForecast> Forecast() const = 0;

  // The part and the keyer outlive the reader.
  virtual absl::StatusOr<std::unique_ptr<PartReader>> NewReader(const RowKeyer& keyer) const = 0;
  virtual absl::StatusOr<std::unique_ptr<PartTotals>> Decode(std::string_view bytes) const = 0;
  // Uses up totals of this part. Whether it fails does not depend on them.
  virtual absl::StatusOr<PartRelease> Release(PartTotals& totals) const = 0;
};

inline absl::Status DamagedTotals() { return absl::InvalidArgumentError("the totals are damaged"); }

using MadePart = absl::StatusOr<std::unique_ptr<const Part>>;

}  // namespace optnoise::internal
