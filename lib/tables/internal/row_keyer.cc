#include "optnoise/lib/tables/internal/row_keyer.h"

#include <absl/strings/numbers.h>

#include <algorithm>
#include <future>
#include <limits>
#include <variant>

#include "optnoise/lib/support/interruption.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/lib/tables/internal/dense_numbers.h"
#include "optnoise/lib/tables/internal/end_rows.h"
#include "optnoise/lib/tables/internal/group_numbers.h"
#include "optnoise/lib/tables/internal/held_batch.h"
#include "optnoise/lib/tables/internal/people.h"
#include "optnoise/lib/tables/internal/reading_notices.h"
#include "optnoise/lib/tables/internal/totals_sum.h"

namespace optnoise::internal {
namespace {

constexpr size_t kRowsWorthAThread = 4096;

bool HasMark(absl::Span<const uint32_t> meanings) {
  uint32_t bits = 0;
  for (const uint32_t meaning : meanings) bits |= meaning;
  return bits >= kLeastMark;
}

size_t RowsOf(const BatchColumn& column) {
  if (const auto* keys = std::get_if<TextKeys>(&column)) return keys->texts.size();
  if (const auto* keys = std::get_if<DictionaryKeys>(&column)) return keys->codes.size();
  if (const auto* keys = std::get_if<IntegerKeys>(&column)) return keys->values.size();
  return std::get<Numbers>(column).values.size();
}

// Users may write sources of their own.
absl::Status CheckBatch(const Batch& batch, const std::vector<ColumnRequest>& requests) {
  bool fits = batch.columns.size() == requests.size() && batch.row_numbers.size() == batch.rows &&
              batch.rows <= kMostKeys &&
              (batch.is_bad.empty() || batch.is_bad.size() == batch.rows);
  for (size_t i = 0; fits && i < requests.size(); ++i) {
    const bool has_numbers = std::holds_alternative<Numbers>(batch.columns[i]);
    fits = RowsOf(batch.columns[i]) == batch.rows &&
           has_numbers == (requests[i].use == ColumnUse::kNumber);
  }
  if (fits) return absl::OkStatus();
  return absl::InternalError("the source gave a batch that does not fit the columns asked of it");
}

}  // namespace

class RowKeyer::Loop {
 public:
  explicit Loop(std::shared_ptr<const RowSchema> shared_schema)
      : schema_(std::move(shared_schema)),
        rules_(schema_->rules()),
        requests_(schema_->Requests()),
        first_group_(rules_.row_is_person ? 0 : 1),
        first_filter_(first_group_ + rules_.group_by.size()),
        first_value_(first_filter_ + rules_.where.size()),
        people_(rules_.person_keys, rules_.bad_cells, !stops() && !rules_.totals_are_rows),
        combinations_(*schema_),
        filter_cells_(rules_.where.size()),
        meanings_(first_value_),
        kept_values_(rules_.value_columns.size()) {
    for (size_t i = 0; i < rules_.group_by.size(); ++i) groups_.emplace_back(*schema_, i);
    keyed_.codes.resize(groups_.size());
  }

  absl::Status Read(TableSource& source, Sink sink) {
    if (status_.ok()) status_ = ReadBatches(source, sink);
    return status_;
  }

  absl::StatusOr<std::optional<std::pair<uint32_t, uint32_t>>> KeyRow(
      std::string_view person, absl::Span<const std::string_view> texts, int64_t number) {
    OPTNOISE_RETURN_IF_ERROR(status_);
    refused_row_ = number;
    if (texts.size() != first_value_ - first_group_) {
      return Invalid("a row needs ", first_value_ - first_group_,
                     " cells for its groups and filters, not ", texts.size());
    }
    if (const auto known = RecallRow(person, texts)) return known;
    one_row_.rows = 1;
    one_row_.columns.resize(first_value_);
    one_row_numbers_.resize(first_value_);
    std::optional<size_t> not_number;
    for (size_t column = 0; column < first_value_; ++column) {
      const std::string_view* text =
          column < first_group_ ? &person : &texts[column - first_group_];
      if (requests_[column].use == ColumnUse::kKey) {
        one_row_.columns[column] = TextKeys{{text, 1}};
        continue;
      }
      double& value = one_row_numbers_[column] = std::numeric_limits<double>::quiet_NaN();
      if (!IsMissingKey(*text) && !absl::SimpleAtod({text->data(), text->size()}, &value)) {
        not_number = column;
      }
      one_row_.columns[column] = Numbers{{&value, 1}};
    }
    OPTNOISE_RETURN_IF_ERROR(Look(one_row_, [] {}));
    if (not_number) meanings_[*not_number][0] = kNotNumber;
    for (size_t column = 0; stops() && column < first_value_; ++column) {
      const uint32_t meaning = meanings_[column][0];
      const bool nobody = column < first_group_ && meaning == kLeftOut;
      if (!nobody && !IsBadCell(meaning)) continue;
      const absl::Status error = Invalid(nobody ? "the person is missing" : BadCellCause(meaning));
      if (meaning == kSecondSpelling) status_ = error;
      Renumber(0, false);
      return error;
    }
    Keep(one_row_);
    if (keyed_.rows == 0) return std::nullopt;
    return std::pair(rules_.row_is_person ? 0 : keyed_.people[0], keyed_.cells[0]);
  }

  const absl::Status& status() const { return status_; }
  int64_t refused_row() const { return refused_row_; }
  size_t person_count() const { return rules_.row_is_person ? report_.used : used_people_.size(); }
  uint64_t PersonHash(uint32_t person) const { return people_.hash(used_people_.original(person)); }
  const ColumnCodes& group(size_t column) const { return groups_[column]; }

  size_t cell_count() const {
    if (has_public_cells()) return schema_->cell_count();
    return groups_.size() == 1 ? groups_[0].size() : combinations_.size();
  }

  std::vector<std::string> CellNames(uint32_t cell) const {
    if (!rules_.has_cells) return {};
    if (schema_->is_public()) return schema_->CellNames(cell);
    if (groups_.size() == 1) return {groups_[0].name(cell)};
    std::vector<std::string> names;
    for (const uint32_t code : combinations_.Codes(cell)) {
      names.push_back(groups_[names.size()].name(code));
    }
    return names;
  }

  ReadingReport Report() const {
    ReadingReport report = report_;
    report.people = static_cast<int64_t>(person_count());
    report.respelled = people_.respelled();
    if (people_.has_total_label() && stops() && !rules_.totals_are_rows) {
      report.notices.emplace_back(
          "a person has a usual label for a total; if that row is a total, remove it");
    }
    for (size_t column = 0; report.used > 0 && column < groups_.size(); ++column) {
      if (const size_t unmatched = groups_[column].UnmatchedValues(); unmatched > 0) {
        report.notices.push_back(UnmatchedValuesNotice(unmatched, groups_[column].size(),
                                                       rules_.group_by[column].column));
      }
    }
    const std::vector<std::string> of_counts = NoticesOfCounts(report);
    report.notices.insert(report.notices.begin(), of_counts.begin(), of_counts.end());
    return report;
  }

 private:
  bool stops() const { return rules_.bad_cells == BadCells::kStop; }
  bool has_public_cells() const { return schema_->is_public() || !rules_.has_cells; }

  // Most rows that come one at a time have a person and a group that have come before.
  std::optional<std::pair<uint32_t, uint32_t>> RecallRow(std::string_view person_text,
                                                         absl::Span<const std::string_view> texts) {
    if (groups_.size() > 1 || !rules_.where.empty() || rules_.combinations || !rules_.has_cells) {
      return std::nullopt;
    }
    uint32_t person = rules_.row_is_person ? 0 : people_.Recall(person_text);
    uint32_t code = groups_.empty() ? 0 : groups_[0].Recall(texts[0]);
    if ((person | code) >= kLeastMark) return std::nullopt;
    if (!rules_.row_is_person) used_people_.Renumber({&person, 1}, people_.size(), true);
    if (!groups_.empty()) groups_[0].Keep({&code, 1}, true);
    ++report_.rows;
    ++report_.used;
    return std::pair(person, code);
  }

  absl::Status ReadBatches(TableSource& source, Sink sink) {
    OPTNOISE_RETURN_IF_ERROR(source.Open(requests_, rules_.bad_cells));
    const bool finds_totals = !rules_.totals_are_rows && source.has_order();
    EndRows totals(first_filter_, rules_.value_columns.size());
    HeldBatch last;
    while (true) {
      OPTNOISE_RETURN_IF_ERROR(CheckInterruption());
      OPTNOISE_RETURN_IF_ERROR(CheckTypes(source));
      OPTNOISE_ASSIGN_OR_RETURN(const Batch* batch, source.Next());
      if (batch == nullptr) break;
      OPTNOISE_RETURN_IF_ERROR(CheckBatch(*batch, requests_));
      if (finds_totals) totals.Add(*batch);
      OPTNOISE_RETURN_IF_ERROR(RefuseLabel(source, totals.first_label()));
      OPTNOISE_RETURN_IF_ERROR(Look(*batch, [&] { last.Flush(sink); }));
      if (stops()) OPTNOISE_RETURN_IF_ERROR(RefuseBadCell(source, *batch));
      Keep(*batch);
      if (WantsThread(*batch)) {
        last.Hold(keyed_);
      } else if (keyed_.rows > 0) {
        sink(keyed_);
      }
    }
    last.Flush(sink);
    OPTNOISE_RETURN_IF_ERROR(RefuseLabel(source, totals.last_label()));
    report_.rows += source.skipped_rows();
    report_.bad += source.skipped_rows();
    NoteTotals(source, totals);
    return absl::OkStatus();
  }

  absl::Status CheckTypes(const TableSource& source) const {
    for (size_t column = first_group_; column < first_value_; ++column) {
      if (requests_[column].use != ColumnUse::kKey) continue;
      const KeyType type = source.key_type(column);
      if (column >= first_filter_) {
        OPTNOISE_RETURN_IF_ERROR(schema_->filters()[column - first_filter_].CheckType(type));
      } else if (const ValueList* list = schema_->list(column - first_group_)) {
        OPTNOISE_RETURN_IF_ERROR(list->CheckType(type));
      }
    }
    return absl::OkStatus();
  }

  absl::Status Refuse(const TableSource& source, int64_t row_number, size_t column,
                      uint32_t meaning) {
    refused_row_ = row_number;
    return Invalid(source.Place(row_number, column), ": ", BadCellCause(meaning));
  }

  absl::Status RefuseLabel(const TableSource& source, const std::optional<EndRows::Cell>& cell) {
    if (!cell || !stops()) return absl::OkStatus();
    return Refuse(source, cell->row_number, cell->column, kTotalLabel);
  }

  // A row cannot be left out for being first or last, since another row can take that place from
  // it. So under kSkip only a person's label leaves a row out, and does so wherever the row is.
  void NoteTotals(const TableSource& source, const EndRows& totals) {
    bool has_label = false;
    for (const auto& cell : {totals.first_label(), totals.last_label()}) {
      has_label |= cell.has_value();
      if (cell && cell->column >= first_group_) {
        report_.notices.emplace_back(
            "the first or the last row has a usual label for a total, and was read as a real row");
        return;
      }
    }
    if (const std::optional<int64_t> row = totals.RowThatAddsUp(); row && !has_label) {
      report_.notices.push_back(AddsUpNotice(source.Place(*row, first_value_)));
    }
  }

  bool WantsThread(const Batch& batch) const {
    return !rules_.row_is_person && batch.rows >= kRowsWorthAThread &&
           people_.IsSlow(batch.columns[0]);
  }

  // Finds what every cell of the person, the groups and the filters means. People take the longest,
  // so another thread may look them up while this one does `meanwhile` and the other columns.
  absl::Status Look(const Batch& batch, absl::FunctionRef<void()> meanwhile) {
    for (std::vector<uint32_t>& meanings : meanings_) meanings.resize(batch.rows);
    const auto look_people = [&] { people_.Look(batch.columns[0], meanings_[0].data()); };
    std::future<void> people;
    if (WantsThread(batch)) {
      people = std::async(std::launch::async | std::launch::deferred, look_people);
    } else if (!rules_.row_is_person) {
      look_people();
    }
    meanwhile();
    size_t most_seen = combinations_.size();
    for (size_t i = 0; i < groups_.size(); ++i) {
      groups_[i].Look(batch.columns[first_group_ + i], meanings_[first_group_ + i].data());
      most_seen = std::max(most_seen, groups_[i].names_seen());
    }
    for (size_t i = 0; i < filter_cells_.size(); ++i) {
      LookFilter(i, batch.columns[first_filter_ + i], meanings_[first_filter_ + i].data());
    }
    if (people.valid()) people.get();
    people_.PublishHashes();
    most_seen = std::max<size_t>(most_seen, people_.size());
    if (most_seen <= kMostKeys) return absl::OkStatus();
    return Invalid("one machine can read at most ", kMostKeys, " people, and as many groups");
  }

  void LookFilter(size_t index, const BatchColumn& column, uint32_t* meanings) {
    const CheckedFilter& filter = schema_->filters()[index];
    if (const auto* numbers = std::get_if<Numbers>(&column)) {
      filter.OfNumbers(numbers->values, meanings);
      return;
    }
    TrimCache(filter_cells_[index], 1);
    const auto resolve = [&](absl::Span<const std::string_view> cells, uint32_t* resolved) {
      for (const std::string_view cell : cells) *resolved++ = filter.OfKey(cell);
    };
    filter_cells_[index].Look(column, resolve, meanings);
  }

  // Names the first bad cell, by row and then by column.
  absl::Status RefuseBadCell(const TableSource& source, const Batch& batch) {
    size_t row = batch.rows;
    size_t column = 0;
    for (size_t i = 0; i < meanings_.size(); ++i) {
      if (!HasMark(meanings_[i])) continue;
      const uint32_t* first = meanings_[i].data();
      const size_t found = std::find_if(first, first + row, IsBadCell) - first;
      if (found < row) column = i;
      row = found;
    }
    if (row == batch.rows) return absl::OkStatus();
    return Refuse(source, batch.row_numbers[row], column, meanings_[column][row]);
  }

  // Fills keyed_ with the rows that are used.
  void Keep(const Batch& batch) {
    keyed_.rows = batch.rows;
    keyed_.values.clear();
    for (size_t column = first_value_; column < batch.columns.size(); ++column) {
      keyed_.values.push_back(std::get<Numbers>(batch.columns[column]).values);
    }
    if (!batch.is_bad.empty() || std::any_of(meanings_.begin(), meanings_.end(), HasMark)) {
      DropMarkedRows(batch.is_bad);
    }
    cells_.resize(keyed_.rows);
    if (has_public_cells()) {
      PointAtCodes();
      schema_->FindCells(keyed_.codes, absl::MakeSpan(cells_));
      if (rules_.combinations && HasMark(cells_)) DropUnlistedCombinations();
    }
    Renumber(keyed_.rows, keyed_.rows == batch.rows);
    PointAtCodes();
    keyed_.cells = {cells_.data(), keyed_.rows};
    if (!has_public_cells() && groups_.size() == 1) {
      keyed_.cells = keyed_.codes[0];
    } else if (!has_public_cells()) {
      combinations_.Number(keyed_.codes, absl::MakeSpan(cells_));
    }
    if (!rules_.row_is_person) keyed_.people = {meanings_[0].data(), keyed_.rows};
    report_.rows += static_cast<int64_t>(batch.rows);
    report_.used += static_cast<int64_t>(keyed_.rows);
  }

  void PointAtCodes() {
    for (size_t i = 0; i < groups_.size(); ++i) {
      keyed_.codes[i] = {meanings_[first_group_ + i].data(), keyed_.rows};
    }
  }

  void Renumber(size_t rows, bool all_used) {
    if (!rules_.row_is_person) {
      used_people_.Renumber({meanings_[0].data(), rows}, people_.size(), all_used);
    }
    for (size_t i = 0; i < groups_.size(); ++i) {
      groups_[i].Keep({meanings_[first_group_ + i].data(), rows}, all_used);
    }
  }

  // A row that is left out for several reasons counts under the first: a bad cell, no person, a
  // filter, and last a list.
  void DropMarkedRows(absl::Span<const uint8_t> is_bad) {
    dropped_.assign(keyed_.rows, 0);
    for (size_t row = 0; row < is_bad.size(); ++row) {
      dropped_[row] = is_bad[row] != 0 ? 1 : 0;
      report_.bad += dropped_[row];
    }
    const auto drop = [&](size_t begin, size_t end, int64_t& count, auto is_reason) {
      for (size_t column = begin; column < end; ++column) {
        if (!HasMark(meanings_[column])) continue;
        int64_t more = 0;
        for (size_t row = 0; row < dropped_.size(); ++row) {
          const uint32_t drops = is_reason(meanings_[column][row]) ? 1 : 0;
          more += drops & ~dropped_[row];
          dropped_[row] |= drops;
        }
        count += more;
      }
    };
    const auto is_left_out = [](uint32_t meaning) { return meaning == kLeftOut; };
    if (!stops()) drop(0, first_value_, report_.bad, IsBadCell);
    drop(0, first_group_, report_.without_person, is_left_out);
    drop(first_filter_, first_value_, report_.filtered, is_left_out);
    drop(first_group_, first_filter_, report_.unlisted, is_left_out);
    CloseUp();
  }

  void DropUnlistedCombinations() {
    dropped_.resize(keyed_.rows);
    for (size_t row = 0; row < keyed_.rows; ++row) dropped_[row] = cells_[row] == kNoKey ? 1 : 0;
    report_.unlisted += static_cast<int64_t>(std::erase(cells_, kNoKey));
    CloseUp();
  }

  // Moves the rows that are not dropped to the front of the person, group and value columns.
  void CloseUp() {
    const auto close_up = [&](const auto* from, auto* to) {
      for (const uint32_t dropped : dropped_) {
        *to = *from++;
        to += 1 - dropped;
      }
    };
    keyed_.rows = std::count(dropped_.begin(), dropped_.end(), 0);
    for (size_t column = 0; column < first_filter_; ++column) {
      close_up(meanings_[column].data(), meanings_[column].data());
    }
    for (size_t i = 0; i < keyed_.values.size(); ++i) {
      std::vector<double>& kept = kept_values_[i];
      if (kept.size() < dropped_.size()) kept.resize(dropped_.size());
      close_up(keyed_.values[i].data(), kept.data());
      keyed_.values[i] = {kept.data(), keyed_.rows};
    }
  }

  std::shared_ptr<const RowSchema> schema_;
  const RowRules& rules_;
  std::vector<ColumnRequest> requests_;
  size_t first_group_;  // Places in requests_.
  size_t first_filter_;
  size_t first_value_;

  PersonNumbers people_;
  DenseNumbers used_people_;
  std::vector<ColumnCodes> groups_;
  CombinationNumbers combinations_;
  std::vector<KeyCache> filter_cells_;
  ReadingReport report_;
  absl::Status status_;
  int64_t refused_row_ = 0;

  // Of the current batch.
  std::vector<std::vector<uint32_t>> meanings_;  // For each request before first_value_.
  std::vector<uint32_t> dropped_;                // 0 or 1 for each row.
  std::vector<uint32_t> cells_;
  std::vector<std::vector<double>> kept_values_;
  KeyedBatch keyed_;
  Batch one_row_;
  std::vector<double> one_row_numbers_;
};

RowKeyer::RowKeyer(std::shared_ptr<const RowSchema> schema)
    : loop_(std::make_unique<Loop>(std::move(schema))) {}
RowKeyer::RowKeyer(RowKeyer&&) noexcept = default;
RowKeyer& RowKeyer::operator=(RowKeyer&&) noexcept = default;
RowKeyer::~RowKeyer() = default;

absl::Status RowKeyer::Read(TableSource& source, Sink sink) { return loop_->Read(source, sink); }

absl::StatusOr<std::optional<std::pair<uint32_t, uint32_t>>> RowKeyer::KeyRow(
    std::string_view person, absl::Span<const std::string_view> groups, int64_t number) {
  return loop_->KeyRow(person, groups, number);
}

const absl::Status& RowKeyer::status() const { return loop_->status(); }
int64_t RowKeyer::refused_row() const { return loop_->refused_row(); }
size_t RowKeyer::person_count() const { return loop_->person_count(); }
uint64_t RowKeyer::PersonHash(uint32_t person) const { return loop_->PersonHash(person); }
size_t RowKeyer::cell_count() const { return loop_->cell_count(); }
size_t RowKeyer::code_count(size_t column) const { return loop_->group(column).size(); }
std::vector<std::string> RowKeyer::CellNames(uint32_t cell) const { return loop_->CellNames(cell); }
const std::string& RowKeyer::CodeName(size_t column, uint32_t code) const {
  return loop_->group(column).name(code);
}
ReadingReport RowKeyer::Report() const { return loop_->Report(); }

}  // namespace optnoise::internal
