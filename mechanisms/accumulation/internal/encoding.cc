// Format 2 of a partial result, in the words, wide numbers and texts of bytes.h:
//
//   "optnoise", the version, the query's fingerprint
//   how many sources, and each of them
//   the counts of the reading report, how many notices, and each of them
//   how many cells have names from the rows, and each one's names, in the order of their bytes
//   the tally of each quantity
//   the digest of everything before
#include <algorithm>
#include <numeric>

#include "optnoise/lib/support/internal/digest.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/lib/tables/internal/reading_notices.h"
#include "optnoise/mechanisms/accumulation/internal/table_totals.h"
#include "optnoise/mechanisms/scaling/internal/size_class.h"

namespace optnoise::internal {
namespace {

constexpr std::string_view kPartialMagic = "optnoise";
constexpr uint64_t kPartialVersion = 2;

// What one row can add to the sizes of a quantity's amounts.
absl::uint128 MostOfOneRow(const QueryPlan& plan, const Quantity& quantity) {
  if (quantity.scaling == Quantity::Scaling::kByOwnSize) return uint64_t{2} << kUnitBits;
  const bool weighed =
      quantity.scaling == Quantity::Scaling::kByRows && plan.row_limit == RowLimit::kGiven;
  const double summand = quantity.kind == Quantity::Kind::kSum ? quantity.most_summand : 1;
  return absl::uint128(summand) * (weighed ? plan.row_weight() : 1);
}

bool ReadReport(ByteReader& reader, ReadingReport& report) {
  for (const auto count : kReportCounts) {
    const uint64_t word = reader.Word();
    if (word > TableTotals::kMostRows) return false;
    report.*count = static_cast<int64_t>(word);
  }
  for (uint64_t left = reader.Word(); left > 0 && reader.ok(); --left) {
    report.notices.emplace_back(reader.Text());
  }
  return true;
}

// A name that came twice would be noised twice, at twice the cost.
bool ReadNames(ByteReader& reader, TableTotals& totals) {
  for (uint64_t left = reader.Word(); left > 0 && reader.ok(); --left) {
    if (!totals.plan->selects_groups()) return false;
    std::vector<std::string> names(totals.plan->schema->rules().group_by.size());
    for (std::string& name : names) name = reader.Text();
    if (!totals.names.empty() && names <= totals.names.back()) return false;
    totals.names.push_back(std::move(names));
  }
  return true;
}

// Whether rows can add up to this entry, given the tallies that come before its own.
bool IsPossible(const TableTotals& totals, size_t place, const TallyEntry& entry) {
  const QueryPlan& plan = *totals.plan;
  const Quantity& quantity = plan.quantities[place];
  if (entry.amount < 0 && quantity.kind != Quantity::Kind::kSum) return false;
  const absl::int128 people = totals.tallies[kPeopleQuantity].At(entry.cell);
  const absl::int128 rows = totals.tallies[kRowsQuantity].At(entry.cell);
  if (people == 0) return false;
  if (quantity.scaling != Quantity::Scaling::kNone) return true;
  if (entry.size_class != 0) return false;
  if (quantity.kind != Quantity::Kind::kHistogram && entry.bucket != 0) return false;
  if (place == kPeopleQuantity) return true;
  if (place == kRowsQuantity) {
    return rows <= people * plan.spec.rows_per_group.value_or(TableTotals::kMostRows);
  }
  const absl::int128 most = rows * static_cast<absl::int128>(MostOfOneRow(plan, quantity));
  return -most <= entry.amount && entry.amount <= most;
}

bool ReadTallies(ByteReader& reader, TableTotals& totals) {
  const QueryPlan& plan = *totals.plan;
  int64_t rows = TableTotals::kMostRows;
  for (size_t i = 0; i < plan.quantities.size(); ++i) {
    Tally& tally = totals.tallies[i];
    bool is_possible = tally.Decode(reader, totals.cell_count(), rows,
                                    MostOfOneRow(plan, plan.quantities[i]) * rows);
    tally.ForEach([&](const TallyEntry& entry) {
      is_possible = is_possible && IsPossible(totals, i, entry);
    });
    if (!is_possible) return false;
    if (i == kRowsQuantity) rows = static_cast<int64_t>(totals.rows());
  }
  return true;
}

bool ReadTotals(ByteReader& reader, uint64_t version, TableTotals& totals) {
  for (uint64_t left = reader.Word(); left > 0 && reader.ok(); --left) {
    if (!totals.sources.insert(reader.Wide()).second) return false;
  }
  const bool read = version == 1 ? ReadFirstFormatGroups(reader, totals)
                                 : ReadReport(reader, totals.report) && ReadNames(reader, totals) &&
                                       ReadTallies(reader, totals);
  return read && reader.ok() && reader.left() == kDigestSize && !totals.sources.empty();
}

// Bytes of format 1, and bytes that were written again from them, have the limits of their time.
absl::StatusOr<std::shared_ptr<const QueryPlan>> PlanOf(std::shared_ptr<const QueryPlan> plan,
                                                        uint64_t version,
                                                        std::string_view fingerprint) {
  if (version == kPartialVersion && fingerprint == plan->fingerprint) return plan;
  if (auto earlier = PlanWithLimitsOfOne(std::move(plan)); earlier.ok()) {
    OPTNOISE_ASSIGN_OR_RETURN(const std::string first, FirstFormatFingerprint(**earlier));
    if (fingerprint == (version == 1 ? first : (*earlier)->fingerprint)) return earlier;
  }
  return Invalid("the partial result belongs to a query with other parameters");
}

}  // namespace

absl::StatusOr<std::string> EncodeTotals(const TableTotals& totals) {
  ByteWriter writer;
  writer.Bytes(kPartialMagic).Word(kPartialVersion).Bytes(totals.plan->fingerprint);
  writer.Word(totals.sources.size());
  for (const absl::uint128 source : totals.sources) writer.Wide(source);
  for (const auto count : kReportCounts) writer.Word(totals.report.*count);
  writer.Word(totals.report.notices.size());
  for (const std::string& notice : totals.report.notices) writer.Text(notice);

  std::vector<uint32_t> order(totals.names.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(),
            [&totals](uint32_t a, uint32_t b) { return totals.names[a] < totals.names[b]; });
  std::vector<uint32_t> cells(order.size());
  writer.Word(order.size());
  for (uint32_t place = 0; place < order.size(); ++place) {
    cells[order[place]] = place;
    for (const std::string& name : totals.names[order[place]]) writer.Text(name);
  }
  for (const Tally& tally : totals.tallies) tally.Encode(writer, cells);
  OPTNOISE_ASSIGN_OR_RETURN(const std::string digest, Digest({writer.bytes}));
  return std::move(writer.Bytes(digest).bytes);
}

absl::StatusOr<TableTotals> DecodeTotals(std::shared_ptr<const QueryPlan> plan,
                                         std::string_view bytes) {
  ByteReader reader(bytes);
  if (reader.Bytes(kPartialMagic.size()) != kPartialMagic) {
    return Invalid("these bytes are not a partial result");
  }
  const uint64_t version = reader.Word();
  if (reader.ok() && (version < 1 || version > kPartialVersion)) {
    return Invalid("the partial result has format version ", version,
                   ", and this program reads versions 1 to ", kPartialVersion);
  }
  const std::string_view fingerprint = reader.Bytes(kDigestSize);
  if (!reader.ok()) return Invalid("the partial result is damaged: it ends too soon");
  const size_t body = bytes.size() - kDigestSize;
  OPTNOISE_ASSIGN_OR_RETURN(const std::string digest, Digest({bytes.substr(0, body)}));
  if (digest != bytes.substr(body)) return Invalid("the partial result is damaged: wrong checksum");

  TableTotals totals;
  OPTNOISE_ASSIGN_OR_RETURN(totals.plan, PlanOf(std::move(plan), version, fingerprint));
  totals.tallies.resize(totals.plan->quantities.size());
  if (!ReadTotals(reader, version, totals)) {
    return Invalid("the partial result is damaged: no table has such totals");
  }
  return totals;
}

}  // namespace optnoise::internal
