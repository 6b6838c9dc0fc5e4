#include "optnoise/lib/tables/internal/row_schema.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "optnoise/lib/support/internal/digest.h"
#include "optnoise/lib/support/internal/text.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/lib/tables/internal/key_cache.h"
#include "optnoise/lib/tables/internal/people.h"

namespace optnoise::internal {
namespace {

// Raise it when a change to CanonicalKey or to matching gives any cell another key.
constexpr int kKeyRulesVersion = 2;

// A file's header is matched without case, spaces and underscores.
bool MayBeOneColumn(std::string_view a, std::string_view b) {
  const auto bare = [](std::string_view name) {
    std::string folded = FoldText(name);
    std::erase_if(folded, [](char byte) { return absl::ascii_isspace(byte) || byte == '_'; });
    return folded;
  };
  return !a.empty() && bare(a) == bare(b);
}

std::string EdgeName(double edge) {
  if (edge == 0) return "0";
  if (std::abs(edge) < 1e-9 || std::abs(edge) >= 1e18) return Concat(edge);
  std::array<char, 48> text{};
  return {text.data(), std::to_chars(text.begin(), text.end(), edge, std::chars_format::fixed).ptr};
}

absl::StatusOr<std::vector<std::string>> BinNames(const GroupColumn& column) {
  const std::vector<double>& edges = column.bins;
  if (edges.size() < 2) return Invalid("the bins of '", column.column, "' need at least two edges");
  std::vector<std::string> names;
  for (size_t i = 1; i < edges.size(); ++i) {
    if (!(edges[i - 1] < edges[i])) {
      return Invalid("the edges of the bins of '", column.column, "' must rise, but ",
                     EdgeName(edges[i]), " follows ", EdgeName(edges[i - 1]));
    }
    names.push_back(Concat('[', EdgeName(edges[i - 1]), ", ", EdgeName(edges[i]), ')'));
  }
  return names;
}

absl::Status TooManyCells() {
  return Invalid("a table may have at most ", RowSchema::kMostCells, " public groups or ",
                 "combinations of them; use fewer columns or values, or list the combinations");
}

// It quotes no entry, since a list with repeats has often been taken from the private rows.
absl::Status RepeatedEntry(std::string_view list, size_t first, size_t second) {
  return Invalid(list, " has a repeat: entries ", first + 1, " and ", second + 1,
                 " are the same. The list is published, so it must not come from the rows");
}

}  // namespace

void FindBins(absl::Span<const double> edges, absl::Span<const double> cells, uint32_t* bins) {
  for (const double cell : cells) {
    // A search without branches, since the cells come in no order. NaN fails every comparison.
    size_t low = 0;
    for (size_t count = edges.size(); count > 1; count -= count / 2) {
      low += edges[low + count / 2] <= cell ? count / 2 : 0;
    }
    *bins++ = cell >= edges.front() && cell < edges.back() ? static_cast<uint32_t>(low) : kNoKey;
  }
}

absl::StatusOr<std::shared_ptr<const RowSchema>> RowSchema::Create(RowRules rules) {
  auto schema = std::make_shared<RowSchema>();
  schema->rules_ = std::move(rules);
  const RowRules& kept = schema->rules_;
  OPTNOISE_RETURN_IF_ERROR(schema->CheckColumns());
  for (const GroupColumn& column : kept.group_by) OPTNOISE_RETURN_IF_ERROR(schema->AddList(column));
  if (kept.combinations) OPTNOISE_RETURN_IF_ERROR(schema->AddCombinations(*kept.combinations));
  OPTNOISE_RETURN_IF_ERROR(schema->CountCells());
  for (const RowFilter& filter : kept.where) {
    OPTNOISE_ASSIGN_OR_RETURN(CheckedFilter checked,
                              CheckedFilter::Create(filter, schema->exact_keys()));
    schema->filters_.push_back(std::move(checked));
  }
  OPTNOISE_RETURN_IF_ERROR(schema->TakeFingerprint());
  return schema;
}

absl::Status RowSchema::CheckColumns() const {
  const std::vector<GroupColumn>& columns = rules_.group_by;
  if (columns.size() > kMostGroupColumns) {
    return Invalid("there may be at most ", kMostGroupColumns, " columns to group by");
  }
  if (rules_.where.size() > kMostFilters) {
    return Invalid("there may be at most ", kMostFilters, " filters");
  }
  for (size_t i = 0; i < columns.size(); ++i) {
    const std::string& name = columns[i].column;
    for (size_t earlier = 0; earlier < i; ++earlier) {
      if (columns[earlier].column == name) return Invalid("'", name, "' is grouped by twice");
    }
    if (columns[i].values && !columns[i].bins.empty()) {
      return Invalid("'", name, "' may have values or bins, but not both");
    }
    // A list of people is almost surely the column itself, and has no repeats to show it.
    if (columns[i].bins.empty() && !rules_.row_is_person && !name.empty() &&
        MayBeOneColumn(name, rules_.person)) {
      return Invalid("rows cannot be grouped by '", name, "', which names the person: any ",
                     "group that was shown would publish someone's identifier");
    }
  }
  return absl::OkStatus();
}

absl::Status RowSchema::AddList(const GroupColumn& column) {
  std::optional<ValueList>& list = lists_.emplace_back();
  if (!column.values && column.bins.empty()) return absl::OkStatus();
  if (column.values ? column.values->size() > kMostCells : column.bins.size() > kMostCells + 1) {
    return TooManyCells();
  }
  std::vector<std::string> bin_names;
  if (!column.values) {
    OPTNOISE_ASSIGN_OR_RETURN(bin_names, BinNames(column));
  }
  const std::vector<std::string>& values = column.values ? *column.values : bin_names;
  const std::string title = column.column.empty()
                                ? "the list of groups"
                                : Concat("the list of groups of '", column.column, "'");
  if (values.empty()) return Invalid(title, " is empty");
  list.emplace(column.column, exact_keys());
  for (size_t i = 0; i < values.size(); ++i) {
    OPTNOISE_ASSIGN_OR_RETURN(const uint32_t place, list->Add(values[i]));
    if (place != i) return RepeatedEntry(title, place, i);
  }
  return absl::OkStatus();
}

absl::Status RowSchema::AddCombinations(const std::vector<std::vector<std::string>>& combinations) {
  const size_t width = lists_.size();
  if (width == 0) return Invalid("a list of groups needs a column to group by");
  if (combinations.empty()) return Invalid("the list of groups is empty");
  if (combinations.size() > kMostCells) return TooManyCells();
  for (const std::vector<std::string>& combination : combinations) {
    if (combination.size() != width) {
      return Invalid("each listed group needs ", width, " values, not ", combination.size());
    }
  }
  listed_codes_.resize(combinations.size() * width);
  listed_prefixes_.resize(width);
  std::vector<uint32_t> prefixes(combinations.size());
  std::vector<int64_t> pairs(combinations.size());
  for (size_t column = 0; column < width; ++column) {
    const std::string& name = rules_.group_by[column].column;
    std::optional<ValueList>& given = lists_[column];
    const bool is_closed = given.has_value();
    ValueList& list = given ? *given : given.emplace(name, exact_keys());
    for (size_t i = 0; i < combinations.size(); ++i) {
      const std::string& value = combinations[i][column];
      uint32_t& code = listed_codes_[i * width + column];
      if (is_closed) {
        code = list.Find(value);
      } else {
        OPTNOISE_ASSIGN_OR_RETURN(code, list.Add(value));
      }
      if (code >= kLeastMark) {
        return Invalid("the listed group '", value, "' is none of the values or bins of '", name,
                       "', which begin with '", list.names()[0], "'");
      }
    }
    for (size_t i = 0; i < pairs.size(); ++i) {
      pairs[i] = prefixes[i] * std::ssize(list.names()) + listed_codes_[i * width + column];
    }
    uint32_t next = 0;
    listed_prefixes_[column].Number(pairs, next, prefixes.data());
  }
  for (size_t i = 0; i < prefixes.size(); ++i) {
    if (prefixes[i] != i) return RepeatedEntry("the list of groups", prefixes[i], i);
  }
  return absl::OkStatus();
}

absl::Status RowSchema::CountCells() {
  is_public_ = std::all_of(lists_.begin(), lists_.end(), [](auto& list) { return !!list; });
  if (rules_.combinations) {
    rules_.has_cells = true;
    cell_count_ = rules_.combinations->size();
  } else if (rules_.has_cells && is_public_) {
    for (size_t column = 0; column < lists_.size(); ++column) {
      cell_count_ *= list(column)->names().size();
      if (cell_count_ > kMostCells) return TooManyCells();
    }
  }
  return absl::OkStatus();
}

// Column names are left out, since they only say where a source keeps the cells.
absl::Status RowSchema::TakeFingerprint() {
  const bool skips_totals = rules_.bad_cells == BadCells::kSkip && !rules_.totals_are_rows;
  std::vector<std::string> numbers = {
      Concat(kKeyRulesVersion, ' ', utf8proc_unicode_version(), ' ', int{rules_.row_is_person}, ' ',
             static_cast<int>(rules_.person_keys), ' ', static_cast<int>(rules_.bad_cells), ' ',
             int{skips_totals}, ' ', lists_.size(), ' ', rules_.where.size())};
  std::vector<std::string_view> fields;
  for (size_t column = 0; column < lists_.size(); ++column) {
    const ValueList* values = list(column);
    numbers.push_back(Concat(values != nullptr ? values->names().size() : 0, ' ',
                             rules_.group_by[column].bins.size()));
    if (values == nullptr) continue;
    fields.insert(fields.end(), values->names().begin(), values->names().end());
  }
  for (const RowFilter& filter : rules_.where) {
    numbers.push_back(Concat(static_cast<int>(filter.comparison)));
    fields.insert(fields.end(), {filter.column, filter.value});
  }
  fields.emplace_back(reinterpret_cast<const char*>(listed_codes_.data()),
                      listed_codes_.size() * sizeof(uint32_t));
  fields.insert(fields.begin(), numbers.begin(), numbers.end());
  OPTNOISE_ASSIGN_OR_RETURN(fingerprint_, Digest(fields));
  return absl::OkStatus();
}

std::vector<ColumnRequest> RowSchema::Requests() const {
  std::vector<ColumnRequest> requests;
  if (!rules_.row_is_person) requests.push_back({rules_.person, ColumnUse::kKey});
  for (const GroupColumn& column : rules_.group_by) {
    requests.push_back({column.column, column.bins.empty() ? ColumnUse::kKey : ColumnUse::kNumber});
  }
  for (size_t i = 0; i < filters_.size(); ++i) {
    requests.push_back({rules_.where[i].column, filters_[i].use()});
  }
  for (const std::string& name : rules_.value_columns) {
    requests.push_back({name, ColumnUse::kNumber});
  }
  return requests;
}

std::vector<uint32_t> RowSchema::CellCodes(uint32_t cell) const {
  const size_t width = lists_.size();
  std::vector<uint32_t> codes(width);
  for (size_t column = width, rest = cell; column-- > 0;) {
    const size_t size = list(column)->names().size();
    codes[column] = rules_.combinations ? listed_codes_[cell * width + column] : rest % size;
    rest /= size;
  }
  return codes;
}

std::vector<std::string> RowSchema::CellNames(uint32_t cell) const {
  std::vector<std::string> names;
  for (const uint32_t code : CellCodes(cell)) names.push_back(list(names.size())->names()[code]);
  return names;
}

std::optional<uint32_t> RowSchema::FindCell(absl::Span<const std::string> names) const {
  if (!is_public_ || names.size() != lists_.size()) return std::nullopt;
  std::vector<uint32_t> codes(names.size());
  std::vector<absl::Span<const uint32_t>> columns;
  for (size_t column = 0; column < names.size(); ++column) {
    codes[column] = list(column)->Find(names[column]);
    if (codes[column] >= kLeastMark) return std::nullopt;
    columns.emplace_back(&codes[column], 1);
  }
  uint32_t cell = 0;
  FindCells(columns, {&cell, 1});
  if (cell == kNoKey) return std::nullopt;
  return cell;
}

void RowSchema::FindCells(absl::Span<const absl::Span<const uint32_t>> codes,
                          absl::Span<uint32_t> cells) const {
  std::fill(cells.begin(), cells.end(), 0);
  if (!rules_.has_cells) return;
  std::vector<int64_t> pairs(rules_.combinations ? cells.size() : 0);
  for (size_t column = 0; column < codes.size(); ++column) {
    const auto size = static_cast<uint32_t>(list(column)->names().size());
    const uint32_t* code = codes[column].data();
    if (!rules_.combinations) {
      for (uint32_t& cell : cells) cell = cell * size + *code++;
      continue;
    }
    // A prefix that is not listed is kNoKey, which no listed pair begins with.
    for (size_t row = 0; row < cells.size(); ++row) {
      pairs[row] = int64_t{cells[row]} * size + code[row];
    }
    listed_prefixes_[column].Find(pairs, cells.data());
  }
}

double RowSchema::SortNumber(size_t column, std::string_view name) const {
  if (const ValueList* values = list(column)) return values->Find(name);
  double number = 0;
  const auto read = std::from_chars(name.data(), name.data() + name.size(), number);
  const bool whole = read.ec == std::errc() && read.ptr == name.data() + name.size();
  return whole && std::isfinite(number) ? number : std::numeric_limits<double>::infinity();
}

bool RowSchema::Precedes(const std::vector<std::string>& a,
                         const std::vector<std::string>& b) const {
  for (size_t column = 0; column < a.size(); ++column) {
    if (a[column] == b[column]) continue;
    const double first = SortNumber(column, a[column]);
    const double second = SortNumber(column, b[column]);
    return first != second ? first < second : a[column] < b[column];
  }
  return false;
}

std::vector<size_t> RowSchema::OutputOrder(
    absl::Span<const std::vector<std::string>> groups) const {
  const size_t width = lists_.size();
  std::vector<std::pair<double, std::string_view>> keys;
  keys.reserve(groups.size() * width);
  for (const std::vector<std::string>& names : groups) {
    for (size_t column = 0; column < width; ++column) {
      keys.emplace_back(SortNumber(column, names[column]), names[column]);
    }
  }
  std::vector<size_t> order(groups.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&, first = keys.data()](size_t a, size_t b) {
    return std::lexicographical_compare(first + a * width, first + (a + 1) * width,
                                        first + b * width, first + (b + 1) * width);
  });
  return order;
}

absl::StatusOr<std::string> RowSchema::PersonKey(std::string_view person) const {
  std::string key;
  const uint32_t meaning = ReadPersonKey(person, rules_.person_keys, key);
  if (meaning == 0) return key;
  return Invalid(meaning == kLeftOut ? "the person is missing" : BadCellCause(meaning));
}

std::optional<std::string> RowSchema::GroupKey(std::string_view group) const {
  if (lists_.empty()) return "";
  const ValueList* values = list(0);
  if (values == nullptr) return GroupName(group, exact_keys());
  uint32_t code = kLeftOut;
  if (rules_.group_by[0].bins.empty()) {
    code = values->Find(group);
  } else if (double number = 0; absl::SimpleAtod({group.data(), group.size()}, &number)) {
    FindBins(rules_.group_by[0].bins, {number}, &code);
  }
  if (code >= kLeastMark) return std::nullopt;
  return values->names()[code];
}

}  // namespace optnoise::internal
