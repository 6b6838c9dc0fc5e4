#include "optnoise/mechanisms/queries/internal/shape.h"

#include <cmath>

#include "optnoise/lib/privacy/budget.h"
#include "optnoise/lib/privacy/parameters.h"
#include "optnoise/lib/privacy/sensitivity.h"
#include "optnoise/lib/support/internal/digest.h"
#include "optnoise/lib/support/internal/text.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/lib/tables/keys.h"

namespace optnoise {
namespace {

using internal::Digest;
using internal::IsAscii;
using internal::IsUtf8;
using internal::kMostNormalizedBytes;
using internal::NormalizeText;
using internal::TrimSpaces;

absl::Status CheckBounds(const BoundedColumn& bounds) {
  if (!(bounds.low < bounds.high)) {
    return Invalid("the lower bound of ", bounds.column, " must be below the upper bound");
  }
  const double size = std::max(-bounds.low, bounds.high);
  if (size >= Sensitivity::kLeastBound && size <= Sensitivity::kMostBound) return absl::OkStatus();
  return Invalid("the size of the larger bound of ", bounds.column, " must be from ",
                 Sensitivity::kLeastBound, " to ", Sensitivity::kMostBound);
}

absl::Status CheckPerPerson(std::string_view name, int64_t limit) {
  if (limit >= 1 && limit <= QuerySpec::kMostPerPerson) return absl::OkStatus();
  return Invalid(name, " must be from 1 to ", QuerySpec::kMostPerPerson, ", not ", limit);
}

absl::Status CheckSpec(const QuerySpec& spec) {
  const Budget budget{spec.epsilon, spec.delta};
  OPTNOISE_RETURN_IF_ERROR(budget.Check());
  OPTNOISE_RETURN_IF_ERROR(CheckEpsilon(budget.EpsilonDown()));
  OPTNOISE_RETURN_IF_ERROR(CheckPerPerson("groups per person", spec.groups_per_person));
  OPTNOISE_RETURN_IF_ERROR(CheckPerPerson("rows per group", spec.rows_per_group));
  if (spec.row_is_person && (spec.groups_per_person > 1 || spec.rows_per_group > 1)) {
    return Invalid(
        "if each row is a person, groups per person and rows per group must be 1: to protect "
        "someone with several rows, name the column that says whose they are");
  }
  if (!(spec.selection_share > 0 && spec.selection_share < 1)) {
    return Invalid("the selection share must be above 0 and below 1");
  }
  if (spec.public_groups && !spec.grouped) return Invalid("a list of groups needs a grouped query");
  const bool selects = spec.grouped && !spec.public_groups;
  if (selects && budget.DeltaDown() == 0) {
    return Invalid(
        "grouping needs a public list of groups, or a delta above 0 to select them "
        "privately: that a group exists can give a person away");
  }
  const size_t statistics = spec.sums.size() + spec.means.size();
  if (statistics == 0 && !spec.count && !selects) return Invalid("ask for a count, sum or mean");
  if (statistics > QuerySpec::kMostStatistics) {
    return Invalid("a query may have at most ", QuerySpec::kMostStatistics, " sums and means");
  }
  return absl::OkStatus();
}

}  // namespace

SummedColumn::SummedColumn(size_t input_index, const BoundedColumn& bounds)
    : input(input_index),
      low(bounds.low),
      high(bounds.high),
      units_per_one(std::ldexp(1.0, kUnitBits - 1 - std::ilogb(std::max(-low, high)))) {}

absl::StatusOr<std::shared_ptr<const QueryShape>> QueryShape::Create(QuerySpec spec) {
  OPTNOISE_RETURN_IF_ERROR(CheckSpec(spec));
  if (!spec.grouped) spec.groups_per_person = 1;
  auto shape = std::make_shared<QueryShape>();
  shape->spec = std::move(spec);
  OPTNOISE_RETURN_IF_ERROR(shape->AddColumns(shape->spec.sums, shape->sum_columns));
  OPTNOISE_RETURN_IF_ERROR(shape->AddColumns(shape->spec.means, shape->mean_columns));
  for (const size_t place : shape->mean_columns) shape->columns[place].has_mean = true;
  OPTNOISE_RETURN_IF_ERROR(shape->IndexGroups());
  OPTNOISE_RETURN_IF_ERROR(shape->TakeFingerprint());
  return shape;
}

absl::Status QueryShape::AddColumns(const std::vector<BoundedColumn>& list,
                                    std::vector<size_t>& places) {
  for (const BoundedColumn& bounds : list) {
    OPTNOISE_RETURN_IF_ERROR(CheckBounds(bounds));
    const size_t input = std::find(inputs.begin(), inputs.end(), bounds.column) - inputs.begin();
    if (input == inputs.size()) inputs.push_back(bounds.column);
    for (const size_t earlier : places) {
      if (columns[earlier].input == input) {
        return Invalid("the same statistic of ", bounds.column, " is asked for twice");
      }
    }
    const auto same = [&](const SummedColumn& column) {
      return column.input == input && column.low == bounds.low && column.high == bounds.high;
    };
    places.push_back(std::find_if(columns.begin(), columns.end(), same) - columns.begin());
    if (places.back() == columns.size()) columns.emplace_back(input, bounds);
  }
  return absl::OkStatus();
}

// A group that was written twice would be noised twice, at twice the cost.
absl::Status QueryShape::IndexGroups() {
  if (!spec.public_groups) return absl::OkStatus();
  std::vector<std::string> distinct;
  for (const std::string& given : *spec.public_groups) {
    std::string name(exact_keys() ? given : TrimSpaces(given));
    std::string scratch;
    const std::string spelling(Spelling(name, scratch));
    if (!listed_.try_emplace(spelling, distinct.size()).second) continue;
    if (!exact_keys()) {
      const auto [entry, is_new] = listed_loosely_.try_emplace(CanonicalKey(name), distinct.size());
      if (!is_new) entry->second.reset();
    }
    distinct.push_back(std::move(name));
  }
  if (distinct.empty()) return Invalid("the list of groups is empty");
  spec.groups_per_person = std::min<int64_t>(spec.groups_per_person, std::ssize(distinct));
  spec.public_groups = std::move(distinct);
  return absl::OkStatus();
}

absl::Status QueryShape::TakeFingerprint() {
  std::vector<std::string> texts = {spec.epsilon.str(), spec.delta.str(),
                                    Concat(spec.selection_share)};
  for (const int64_t number :
       std::initializer_list<int64_t>{spec.count, std::ssize(spec.sums), std::ssize(spec.means),
                                      spec.grouped, spec.groups_per_person, spec.rows_per_group,
                                      spec.row_is_person, static_cast<int64_t>(spec.person_keys)}) {
    texts.push_back(Concat(number));
  }
  for (const auto* list : {&spec.sums, &spec.means}) {
    for (const BoundedColumn& bounds : *list) {
      texts.push_back(Concat(bounds.low, ':', bounds.high, ':', bounds.column));
    }
  }
  std::vector<std::string_view> fields(texts.begin(), texts.end());
  if (spec.public_groups) {
    fields.insert(fields.end(), spec.public_groups->begin(), spec.public_groups->end());
  }
  OPTNOISE_ASSIGN_OR_RETURN(fingerprint, Digest(fields));
  return absl::OkStatus();
}

std::string_view QueryShape::Spelling(std::string_view text, std::string& scratch) const {
  if (exact_keys()) return text;
  text = TrimSpaces(text);
  if (IsAscii(text)) return text;
  scratch = NormalizeText(text);
  return scratch;
}

absl::StatusOr<std::string> QueryShape::PersonKey(std::string_view text) const {
  // Other spellings of such text could not be recognised, and would pass for other people.
  if (!exact_keys() && !IsAscii(text) && (text.size() > kMostNormalizedBytes || !IsUtf8(text))) {
    return Invalid("the person is not UTF-8 text of at most ", kMostNormalizedBytes,
                   " bytes; save the table as UTF-8 or, if each person is always written the same "
                   "way, set person_keys to exact");
  }
  std::string key = exact_keys() ? std::string(text) : CanonicalKey(text);
  if (key.empty() || (exact_keys() ? TrimSpaces(text).empty() : IsMissingKey(text))) {
    return Invalid("the person is missing");
  }
  return key;
}

// Groups that are not listed keep their case and their zeros. To merge spellings we would have to
// write one of them, and which spellings occur is private.
std::optional<std::string_view> QueryShape::GroupKey(std::string_view text,
                                                     std::string& scratch) const {
  if (!spec.grouped) return "";
  const std::string_view name = Spelling(text, scratch);
  if (!spec.public_groups) return name;
  const auto exact = listed_.find(absl::string_view(name.data(), name.size()));
  if (exact != listed_.end()) {
    return (*spec.public_groups)[exact->second];
  }
  const auto loose = listed_loosely_.find(CanonicalKey(text));
  if (loose == listed_loosely_.end() || !loose->second) return std::nullopt;
  return (*spec.public_groups)[*loose->second];
}

}  // namespace optnoise
