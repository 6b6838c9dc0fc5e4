// Gives the tally that AddBySizeClass does, several times faster where people have many of a few
// cells: the first size classes to appear each get an array of all the cells.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <utility>
#include <vector>

#include "optnoise/mechanisms/scaling/internal/size_class.h"

namespace optnoise::internal {

class DenseTally {
 public:
  explicit DenseTally(size_t cells) : cells_(cells) {}

  void Add(absl::Span<const CellAmount> person) {
    const uint32_t size_class = SizeClassOf(person);
    if (size_class == 0) return;
    if (!arrays_.contains(size_class) && (arrays_.size() + 1) * cells_ > kMostCells) {
      AddBySizeClass(person, tally_);
      return;
    }
    std::vector<int64_t>& array = arrays_[size_class];
    array.resize(2 * cells_);
    tally_.AddPerson(size_class);
    const double units_per_one = 1 / UnitOfClass(size_class);
    for (const CellAmount& part : person) {
      const auto units = static_cast<int64_t>(part.amount * units_per_one);
      array[part.cell + (units < 0 ? cells_ : 0)] += units;
    }
    if (++people_ % kMostPeople == 0) Flush();
  }

  Tally Finish() {
    Flush();
    return std::move(tally_);
  }

 private:
  static constexpr size_t kMostCells = 1 << 23;  // Of all the arrays.
  static constexpr int64_t kMostPeople = int64_t{1}
                                         << (61 - kUnitBits);  // Before a sum could overflow.

  void Flush() {
    for (const auto& [size_class, array] : arrays_) {
      for (size_t i = 0; i < array.size(); ++i) {
        if (array[i] == 0) continue;
        tally_.Add({static_cast<uint32_t>(i % cells_), size_class, i < cells_ ? 0 : 1, array[i]});
      }
    }
    arrays_.clear();
  }

  size_t cells_;
  int64_t people_ = 0;
  absl::flat_hash_map<uint32_t, std::vector<int64_t>> arrays_;  // Positive amounts, then negative.
  Tally tally_;
};

}  // namespace optnoise::internal
