#include "optnoise/lib/tables/internal/group_numbers.h"

#include <algorithm>
#include <utility>
#include <variant>

#include "optnoise/lib/support/internal/text.h"

namespace optnoise::internal {

void TrimCache(KeyCache& cache, size_t listed) {
  constexpr size_t kSpareCells = 1 << 20;
  if (cache.size() > kSpareCells + 2 * listed) cache = KeyCache();
}

ColumnCodes::ColumnCodes(const RowSchema& schema, size_t column)
    : list_(schema.list(column)),
      edges_(schema.rules().group_by[column].bins),
      exact_(schema.exact_keys()),
      matched_(list_ != nullptr && edges_.empty() ? list_->names().size() : 0) {}

void ColumnCodes::Look(const BatchColumn& column, uint32_t* meanings) {
  if (!edges_.empty()) {
    FindBins(edges_, std::get<Numbers>(column).values, meanings);
  } else if (list_ != nullptr) {
    TrimCache(cells_, matched_.size());
    cells_.Look(
        column, [this](auto cells, uint32_t* resolved) { Match(cells, resolved); }, meanings);
  } else {
    cells_.Look(
        column, [this](auto cells, uint32_t* resolved) { Name(cells, resolved); }, meanings);
  }
}

void ColumnCodes::Match(absl::Span<const std::string_view> cells, uint32_t* meanings) {
  for (const std::string_view cell : cells) {
    const uint32_t meaning = *meanings++ = list_->Find(cell);
    if (meaning < kLeastMark) matched_[meaning] = true;
    has_unlisted_ |= meaning == kLeftOut && !IsMissingKey(cell);
  }
}

// Groups that are not listed keep their case and their zeros. To merge spellings we would have to
// write one of them, and which spellings occur is private.
void ColumnCodes::Name(absl::Span<const std::string_view> cells, uint32_t* meanings) {
  std::vector<std::string> names;
  names.reserve(cells.size());
  for (size_t i = 0; i < cells.size(); ++i) {
    meanings[i] = IsUtf8(cells[i]) ? 0 : kNotUtf8;
    if (meanings[i] == 0) names.push_back(GroupName(cells[i], exact_));
  }
  std::vector<uint32_t> numbers(names.size());
  auto next = static_cast<uint32_t>(names_.size());
  by_name_.Number(std::vector<std::string_view>(names.begin(), names.end()), next, numbers.data());
  for (size_t i = 0, named = 0; i < cells.size(); ++i) {
    if (meanings[i] != 0) continue;
    meanings[i] = numbers[named];
    if (meanings[i] == names_.size()) names_.push_back(std::move(names[named]));
    ++named;
  }
}

void ColumnCodes::Keep(absl::Span<uint32_t> meanings, bool all_used) {
  if (list_ == nullptr) used_.Renumber(meanings, names_.size(), all_used);
}

size_t ColumnCodes::UnmatchedValues() const {
  return has_unlisted_ ? std::count(matched_.begin(), matched_.end(), false) : 0;
}

CombinationNumbers::CombinationNumbers(const RowSchema& schema) {
  for (size_t column = 1; column < schema.rules().group_by.size(); ++column) {
    const ValueList* list = schema.list(column);
    steps_.push_back({list != nullptr ? std::ssize(list->names()) : int64_t{kLeastMark}});
  }
}

void CombinationNumbers::Number(absl::Span<const absl::Span<const uint32_t>> codes,
                                absl::Span<uint32_t> cells) {
  pairs_.resize(cells.size());
  const uint32_t* prefixes = codes[0].data();
  for (size_t column = 1; column < codes.size(); ++column) {
    Step& step = steps_[column - 1];
    for (size_t row = 0; row < cells.size(); ++row) {
      pairs_[row] = prefixes[row] * step.radix + codes[column][row];
    }
    auto next = static_cast<uint32_t>(step.pairs.size());
    step.index.Number(pairs_, next, cells.data());
    for (size_t row = 0; step.pairs.size() < next; ++row) {
      if (cells[row] == step.pairs.size()) step.pairs.push_back(pairs_[row]);
    }
    prefixes = cells.data();
  }
}

std::vector<uint32_t> CombinationNumbers::Codes(uint32_t cell) const {
  std::vector<uint32_t> codes(steps_.size() + 1);
  for (size_t column = steps_.size(); column > 0; --column) {
    const Step& step = steps_[column - 1];
    codes[column] = static_cast<uint32_t>(step.pairs[cell] % step.radix);
    cell = static_cast<uint32_t>(step.pairs[cell] / step.radix);
  }
  codes[0] = cell;
  return codes;
}

}  // namespace optnoise::internal
