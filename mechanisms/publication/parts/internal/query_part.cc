#include "optnoise/mechanisms/publication/parts/internal/query_part.h"

#include <algorithm>
#include <array>
#include <functional>

#include "optnoise/lib/random/bit_source.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/lib/tables/internal/key_index.h"
#include "optnoise/mechanisms/accumulation/internal/table_totals.h"
#include "optnoise/mechanisms/accumulation/internal/tally_accumulator.h"
#include "optnoise/mechanisms/queries/internal/release.h"

namespace optnoise::internal {
namespace {

struct QueryTotals final : PartTotals {
  explicit QueryTotals(TableTotals given) : totals(std::move(given)) {}

  absl::Status Merge(PartTotals& other) override {
    return totals.Merge(static_cast<QueryTotals&>(other).totals);
  }
  absl::StatusOr<std::string> Encode() const override { return EncodeTotals(totals); }

  TableTotals totals;
};

// A query, and where its columns are in the publication's batches.
struct PlacedQuery {
  std::shared_ptr<const QueryPlan> plan;
  std::vector<size_t> groups;
  std::vector<size_t> values;
};

class QueryReader final : public PartReader {
 public:
  QueryReader(const PlacedQuery& query, const RowKeyer& keyer, uint64_t seed, absl::uint128 source)
      : query_(query),
        keyer_(keyer),
        source_(source),
        prefixes_(query.groups.size()),
        prefix_counts_(query.groups.size()),
        tallies_(query.plan, seed,
                 {[&keyer](uint32_t person) { return keyer.PersonHash(person); },
                  [this](uint32_t cell) {
                    return hashes_.empty() ? Scramble(cell + uint64_t{1}) : hashes_[cell];
                  }}) {}

  void Add(const KeyedBatch& batch) override {
    KeyedBatch own = {batch.rows, batch.people, {}, {}, {}};
    for (const size_t column : query_.groups) own.codes.push_back(batch.codes[column]);
    for (const size_t column : query_.values) own.values.push_back(batch.values[column]);
    cells_.assign(batch.rows, 0);
    if (query_.plan->selects_groups()) {
      NumberCells(own);
    } else {
      query_.plan->schema->FindCells(own.codes, absl::MakeSpan(cells_));
    }
    own.cells = cells_;
    tallies_.Add(own);
  }

  absl::StatusOr<std::unique_ptr<PartTotals>> Finish() override {
    std::vector<Tally> tallies = tallies_.Finish();
    return std::make_unique<QueryTotals>(
        TableTotals{query_.plan, {source_}, std::move(names_), std::move(tallies)});
  }

 private:
  // By first appearance, one column at a time.
  void NumberCells(const KeyedBatch& batch) {
    std::vector<int64_t> keys(batch.rows);
    for (size_t column = 0; column < batch.codes.size(); ++column) {
      for (size_t row = 0; row < batch.rows; ++row)
        keys[row] = int64_t{cells_[row]} << 32 | batch.codes[column][row];
      prefixes_[column].Number(keys, prefix_counts_[column], cells_.data());
    }
    names_.resize(prefix_counts_.back());
    hashes_.resize(names_.size());
    for (size_t row = 0; row < batch.rows; ++row) {
      std::vector<std::string>& names = names_[cells_[row]];
      uint64_t& hash = hashes_[cells_[row]];
      for (size_t column = names.size(); column < batch.codes.size(); ++column) {
        names.push_back(keyer_.CodeName(query_.groups[column], batch.codes[column][row]));
        hash = Scramble(hash) + std::hash<std::string>()(names.back());
      }
    }
  }

  const PlacedQuery& query_;
  const RowKeyer& keyer_;
  absl::uint128 source_;
  std::vector<uint32_t> cells_;
  // These four are for groups that come from the rows.
  std::vector<IntegerIndex> prefixes_;
  std::vector<uint32_t> prefix_counts_;
  std::vector<std::vector<std::string>> names_;
  std::vector<uint64_t> hashes_;
  TallyAccumulator tallies_;
};

class QueryPart final : public Part {
 public:
  explicit QueryPart(PlacedQuery query) : query_(std::move(query)) {}

  Budget cost() const override { return query_.plan->cost; }
  Guarantee guarantee() const override { return query_.plan->guarantee; }
  std::string mechanism() const override { return MechanismOf(*query_.plan); }
  std::string FigureName(size_t output) const override { return query_.plan->figures[output].name; }
  std::string layout() const override { return query_.plan->fingerprint; }

  absl::StatusOr<PartForecast> Forecast() const override {
    OPTNOISE_ASSIGN_OR_RETURN(QueryForecast forecast, ForecastOf(*query_.plan));
    forecast.notes.pop_back();  // The attacker's power, which is told for the whole publication.
    return PartForecast{std::move(forecast.figures), std::move(forecast.notes)};
  }

  absl::StatusOr<std::unique_ptr<PartReader>> NewReader(const RowKeyer& keyer) const override {
    std::array<uint64_t, 3> words{};
    OPTNOISE_RETURN_IF_ERROR(SecureBits().Fill(absl::MakeSpan(words)));
    return std::make_unique<QueryReader>(query_, keyer, words[0],
                                         absl::MakeUint128(words[1], words[2]));
  }

  absl::StatusOr<std::unique_ptr<PartTotals>> Decode(std::string_view bytes) const override {
    OPTNOISE_ASSIGN_OR_RETURN(TableTotals totals, DecodeTotals(query_.plan, bytes));
    if (totals.plan != query_.plan) return DamagedTotals();
    return std::make_unique<QueryTotals>(std::move(totals));
  }

  absl::StatusOr<PartRelease> Release(PartTotals& totals) const override {
    OPTNOISE_ASSIGN_OR_RETURN(ReleasedTable table,
                              ReleaseTotals(static_cast<QueryTotals&>(totals).totals));
    PartRelease release = {.limits = table.limits, .bounds = table.bounds, .notes = table.notes};
    release.outputs.resize(query_.plan->figures.size());
    for (ReleasedRow& row : table) {
      for (size_t i = 0; i < row.figures.size(); ++i) release.outputs[i].push_back(row.figures[i]);
      if (query_.plan->selects_groups()) release.selected.push_back(std::move(row.groups));
    }
    return release;
  }

 private:
  PlacedQuery query_;
};

}  // namespace

MadePart MakeQueryPart(QuerySpec spec, const Budget& budget, std::vector<size_t> columns,
                       const RowRules& all) {
  spec.epsilon = budget.epsilon;
  spec.delta = budget.delta;
  spec.mu_squared = budget.mu_squared;
  PlacedQuery query = {nullptr, std::move(columns), {}};
  OPTNOISE_ASSIGN_OR_RETURN(query.plan, QueryPlan::Create(std::move(spec)));
  for (const std::string& name : query.plan->schema->rules().value_columns) {
    query.values.push_back(std::find(all.value_columns.begin(), all.value_columns.end(), name) -
                           all.value_columns.begin());
  }
  return std::make_unique<const QueryPart>(std::move(query));
}

}  // namespace optnoise::internal
