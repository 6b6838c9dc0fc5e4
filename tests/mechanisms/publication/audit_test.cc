// The audit on every figure of a whole publication.
#include <gtest/gtest.h>

#include <string>

#include "optnoise/tests/mechanisms/publication/plans.h"
#include "optnoise/tools/audit/releases.h"

namespace optnoise {
namespace {

constexpr std::string_view kAuditedTables = R"(
  columns = {a.values = [0, 1], b.values = [0, 1, 2], x.bounds = [0, 1]}
  tables = [{name = "a", group_by = "a", count = true, sum = "x"},
            {name = "b", group_by = "b", running = "b", count = true}])";

// The lower bound on epsilon between 300 people and the same with one more, who has `rows`.
double AuditPublication(const std::string& settings, const std::string& rows, int draws) {
  const Publication publication = Must(Planned(Concat(settings, kAuditedTables)));
  std::string others = "who,a,b,x\n";
  for (int person = 0; person < 300; ++person)
    others += Concat(person, ',', person % 2, ',', person % 3, ",0.5\n");
  const auto release = [&](const std::string& totals) -> absl::StatusOr<std::vector<double>> {
    const PublishedTables published =
        Must(publication.Release(Must(publication.ReadPartial(totals))));
    std::vector<double> figures;
    for (const PublishedTable& table : published.tables) {
      for (const ReleasedRow& row : table.rows) {
        for (const Figure& figure : row.figures)
          figures.insert(figures.end(), {figure.value, figure.high});
      }
    }
    return figures;
  };
  const std::string without = Must(TotalsOf(publication, others).Serialize());
  const std::string with = Must(TotalsOf(publication, others + rows).Serialize());
  return Must(AuditRelease(release, without, with, publication.cost().DeltaDown(), draws, 1e-10))
      .epsilon_lower_bound;
}

TEST(PublicationAudit, FindsNoMoreThanThePlansEpsilon) {
  EXPECT_LE(AuditPublication("epsilon = 1\nrow_is_person = true", "new,1,0,9\n", 2000), 1);
  std::string many;
  for (int row = 0; row < 200; ++row) many += "new,1,0,1\n";
  EXPECT_LE(AuditPublication("epsilon = 1\ndelta = 1e-3\nperson = 'who'\nrows_per_person = 2", many,
                             1000),
            1);
  EXPECT_LE(AuditPublication("epsilon = 2\ndelta = 1e-3\nperson = 'who'", many, 500), 2);
}

TEST(PublicationAudit, FindsAPersonWhoseRowsAreTakenForMany) {
  std::string many;
  for (int row = 0; row < 200; ++row) many += "new,1,0,1\n";
  EXPECT_GT(AuditPublication("epsilon = 2\nrow_is_person = true", many, 1000), 2);
}

}  // namespace
}  // namespace optnoise
