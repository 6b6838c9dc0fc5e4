#include <cmath>
#include <string>

#include "optnoise/lib/support/internal/digest.h"
#include "optnoise/mechanisms/queries/query.h"
#include "optnoise/tools/fuzz/properties/properties.h"

namespace optnoise::fuzz {
namespace {

using internal::Digest;
using internal::kDigestSize;

// A query, and the bytes of a real partial result of it without their checksum.
struct SerializedQuery {
  Query query;
  std::string body;
};

absl::StatusOr<SerializedQuery> SerializeSomeRows(QuerySpec spec) {
  OPTNOISE_ASSIGN_OR_RETURN(Query query, Query::Create(std::move(spec)));
  OPTNOISE_ASSIGN_OR_RETURN(Accumulator rows, query.InsecureNewAccumulator(1));
  const std::vector<double> values(query.columns().size(), 2.5);
  OPTNOISE_RETURN_IF_ERROR(rows.Add({.person = "1", .group = "a", .values = values}));
  OPTNOISE_RETURN_IF_ERROR(rows.Add({.person = "2", .group = "b", .values = values}));
  OPTNOISE_ASSIGN_OR_RETURN(const PartialResult totals, rows.Finish());
  OPTNOISE_ASSIGN_OR_RETURN(std::string body, totals.Serialize());
  body.resize(body.size() - kDigestSize);
  // The one source's random name, which follows the magic, version, fingerprint and a count.
  body.replace(24 + kDigestSize, 16, 16, 's');
  return SerializedQuery{std::move(query), std::move(body)};
}

absl::StatusOr<PartialResult> ReadWithChecksum(const Query& query, const std::string& body) {
  OPTNOISE_ASSIGN_OR_RETURN(const std::string digest, Digest({body}));
  return query.ReadPartial(body + digest);
}

absl::Status CheckAccepted(const SerializedQuery& original, PartialResult totals) {
  const Query& query = original.query;
  OPTNOISE_ASSIGN_OR_RETURN(const auto groups, totals.InsecureTotals());
  OPTNOISE_ASSIGN_OR_RETURN(std::string bytes, totals.Serialize());
  OPTNOISE_ASSIGN_OR_RETURN(PartialResult again, query.ReadPartial(bytes));
  OPTNOISE_REQUIRE(again.InsecureTotals().value() == groups);
  OPTNOISE_REQUIRE(IsClearRefusal(totals.Merge(std::move(again))));  // Its people are already in.
  bytes[StableHash(bytes) % bytes.size()] ^= 1;
  OPTNOISE_REQUIRE(IsClearRefusal(query.ReadPartial(bytes).status()));

  OPTNOISE_ASSIGN_OR_RETURN(PartialResult other, ReadWithChecksum(query, original.body));
  if (totals.Merge(std::move(other)).ok()) {
    OPTNOISE_REQUIRE(query.ReadPartial(totals.Serialize().value()).ok());
  } else {
    OPTNOISE_REQUIRE(totals.InsecureTotals().value() == groups);
  }
  OPTNOISE_ASSIGN_OR_RETURN(const ReleasedTable table, query.Release(std::move(totals)));
  for (const ReleasedRow& row : table) {
    OPTNOISE_REQUIRE(row.figures.size() == query.figure_names().size());
    for (const Figure& figure : row.figures) {
      OPTNOISE_REQUIRE(!std::isinf(figure.value) && figure.low <= figure.high);
    }
  }
  return absl::OkStatus();
}

}  // namespace

// The first byte picks the query, and the second a length. The rest is XORed into a real result,
// which then gets a fresh checksum, so that small inputs reach the code behind the checksum.
absl::Status CheckPartial(std::string_view bytes) {
  static const absl::StatusOr<SerializedQuery> originals[] = {
      SerializeSomeRows({.epsilon = 1, .means = {{"x", 0, 10}}, .rows_per_group = 1000}),
      SerializeSomeRows({.epsilon = 1,
                         .count = true,
                         .sums = {{"x", -1e15, 1e15}},
                         .grouped = true,
                         .public_groups = {{"a", "b", "7"}},
                         .rows_per_group = 1'000'000}),
      SerializeSomeRows({.epsilon = 2,
                         .delta = Rational(1, 1000),
                         .count = true,
                         .means = {{"x", -5, 5}},
                         .grouped = true,
                         .groups_per_person = 2,
                         .rows_per_group = 3}),
      SerializeSomeRows({.epsilon = 400,
                         .delta = Rational(1, 1000),
                         .count = true,
                         .sums = {{"x"}},
                         .means = {{"x", -5, 5}},
                         .grouped = true})};
  if (bytes.size() < 2) return absl::OkStatus();
  const auto& original = originals[static_cast<unsigned char>(bytes[0]) % std::size(originals)];
  OPTNOISE_RETURN_IF_ERROR(original.status());
  OPTNOISE_REQUIRE(IsClearRefusal(original->query.ReadPartial(bytes).status()));

  std::string body = original->body;
  body.resize(std::max<int>(1, static_cast<int>(body.size()) + static_cast<int8_t>(bytes[1])));
  // From the end backward, since a change to the fingerprint at the front is only ever refused.
  for (size_t i = 0; i + 2 < bytes.size() && i < body.size(); ++i) {
    char& byte = body[body.size() - 1 - i];
    byte = static_cast<char>(byte ^ bytes[i + 2]);
  }
  absl::StatusOr<PartialResult> totals = ReadWithChecksum(original->query, body);
  if (totals.ok()) return CheckAccepted(*original, *std::move(totals));
  OPTNOISE_REQUIRE(IsClearRefusal(totals.status()) && body != original->body);
  return absl::OkStatus();
}

}  // namespace optnoise::fuzz
