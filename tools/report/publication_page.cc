#include "optnoise/tools/report/publication_page.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <vector>

#include "optnoise/lib/privacy/accountant.h"
#include "optnoise/lib/privacy/risk.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/publication/internal/plan_keys.h"
#include "optnoise/tools/report/internal/document.h"
#include "optnoise/tools/report/internal/interval_plot.h"

namespace optnoise {
namespace internal {
namespace {

std::string BulletList(const std::vector<std::string>& sentences) {
  std::string html = "<ul>\n";
  for (const std::string& sentence : sentences) html += Element("li", sentence) + '\n';
  return html + "</ul>\n";
}

constexpr int kStatedDigits = 4;

// The least short decimal whose square is at least mu squared.
Rational StatedMu(const Budget& cost) {
  Rational mu = RoundAmount(ToRational(cost.MuDown()), kStatedDigits, Rounding::kUp);
  if (mu * mu >= cost.mu_squared) return mu;
  return RoundAmount(mu * Rational(1'000'001, 1'000'000), kStatedDigits, Rounding::kUp);
}

// Most readers know epsilon and not mu. If mu-GDP keeps (e, d), then composed with (0, delta) it
// keeps (e, d + delta).
absl::StatusOr<std::string> AmountText(const Budget& cost) {
  const auto pair = [](const Rational& epsilon, const Rational& delta) {
    return Concat("epsilon ", AmountToString(epsilon), " and delta ", AmountToString(delta));
  };
  if (!cost.is_gaussian()) return pair(cost.epsilon, cost.delta);
  const std::string text = Concat("Gaussian mu ", AmountToString(StatedMu(cost)), " and delta ",
                                  AmountToString(cost.delta));
  const Rational tail(1, 1'000'000);
  OPTNOISE_ASSIGN_OR_RETURN(
      const Accountant accountant,
      Accountant::Create({Budget{.mu_squared = cost.mu_squared}.guarantee()}));
  OPTNOISE_ASSIGN_OR_RETURN(const Bounds epsilon,
                            accountant.Epsilon(ToDouble(tail, Rounding::kDown)));
  if (!std::isfinite(epsilon.upper)) return text;
  return Concat(text, ", and so at ",
                pair(RoundAmount(ToRational(epsilon.upper), kStatedDigits, Rounding::kUp),
                     RoundAmount(cost.delta + tail, kStatedDigits, Rounding::kUp)));
}

absl::StatusOr<std::string> GuaranteeSection(const Publication& publication) {
  const PublicationPlan& plan = publication.plan();
  OPTNOISE_ASSIGN_OR_RETURN(const std::string amount, AmountText(publication.cost()));
  const std::string person =
      plan.row_is_person ? "Each row of the data is treated as one person."
                         : "A person is one value of '" + plan.person + "', with all its rows.";
  OPTNOISE_ASSIGN_OR_RETURN(const std::string risk, DescribeRisk(publication.guarantee()));
  return Concat(
      "<div class='advice'>",
      Element("p",
              "Every figure has random noise, so that these tables would look almost "
              "the same without any one person. " +
                  person),
      Element("p", "What follows holds even if an attacker knows everyone else's data. " + risk),
      Element("p", Concat("All tables together are differentially private at ", amount, '.')),
      "</div>\n");
}

std::vector<std::string> ReadingGuide(const PublicationPlan& plan) {
  return {plan.intervals
              ? "A dark mark is a figure. The pale bar is its 95% interval, which the files give "
                "in the columns that end in _low and _high. About 1 interval in 20 may miss."
              : "A mark is a figure. These tables have no intervals.",
          "Counts and sums over listed groups have the same totals in every table. To keep that so "
          "they are not rounded, and a small one can be negative."};
}

std::vector<std::string> WhatChanged(const PublicationPlan& plan,
                                     const PublishedTables& published) {
  std::set<std::string> grouped;
  std::set<std::string> figures;
  for (const PublishedTable& table : published.tables) {
    grouped.insert(table.group_columns.begin(), table.group_columns.end());
    for (const std::string& name : table.figure_names)
      figures.insert(name.substr(name.find('_') + 1));
  }
  std::vector<std::string> sentences;
  for (const RowFilter& filter : plan.where)
    sentences.push_back("Only rows with " + FilterText(filter) + " are used.");
  for (const PlanColumn& column : plan.columns) {
    const std::string name = "'" + column.name + "'";
    if (grouped.contains(column.name) && column.values) {
      sentences.push_back("Rows whose " + name +
                          " is not one of those shown are left out of every table.");
    } else if (grouped.contains(column.name) && !column.bins.empty()) {
      sentences.push_back("Rows whose " + name +
                          " is in none of the ranges shown are left out of every table.");
    } else if (grouped.contains(column.name)) {
      sentences.push_back(
          "Groups by " + name +
          " that have few people are not shown, so its tables can add up to less than the others.");
    }
    if (!figures.contains(column.name)) continue;
    if (column.bounds) {
      sentences.push_back(Concat("A value of ", name, " below ", column.bounds->first, " or above ",
                                 column.bounds->second, " counts as that bound."));
    }
    if (column.total_per_person) {
      sentences.push_back(Concat("In sums of ", name, ", a person is scaled down to ",
                                 *column.total_per_person, " in all."));
    }
  }
  if (plan.rows_per_person && !plan.row_is_person) {
    sentences.push_back(Concat("A person counts for at most ", *plan.rows_per_person,
                               " rows, and is scaled down to that."));
  }
  if (plan.bad_cells == BadCells::kSkip)
    sentences.emplace_back("Any row that could not be read is left out.");
  sentences.insert(sentences.end(), published.notes.begin(), published.notes.end());
  if (sentences.empty()) sentences.emplace_back("Nothing was scaled or left out.");
  return sentences;
}

// Whether the column's groups are bins, or values that all begin as numbers and dates do.
bool IsOrdered(const PublicationPlan& plan, const std::string& name) {
  const auto numeric = [](const std::string& value) {
    return value.find_first_of("-0123456789") == 0;
  };
  return std::any_of(plan.columns.begin(), plan.columns.end(), [&](const PlanColumn& column) {
    return column.name == name &&
           (column.values ? std::all_of(column.values->begin(), column.values->end(), numeric)
                          : !column.bins.empty());
  });
}

std::string TableSection(const PublicationPlan& plan, const PlanTable& asked,
                         const PublishedTable& table) {
  const std::vector<std::string>& columns = table.group_columns;
  std::string about = columns.empty() ? "Over all rows" : "By " + absl::StrJoin(columns, " and ");
  if (!asked.running.empty()) about += ", as totals up to and including each " + asked.running;
  std::string html = Element("h2", table.name) +
                     Element("p", Concat(about, ". The figures are in ", table.name, ".csv."));
  if (table.rows.empty()) return html + Element("p", "No group has enough people to be shown.");
  size_t along = 0;
  bool ordered = false;
  for (size_t i = 0; i < columns.size(); ++i) {
    const bool suits =
        asked.running.empty() ? IsOrdered(plan, columns[i]) : columns[i] == asked.running;
    if (suits || !ordered) along = i;
    ordered = ordered || suits;
  }
  for (size_t figure = 0; figure < table.figure_names.size(); ++figure) {
    html += Element("h3", table.figure_names[figure]) + IntervalPlot(table, figure, along, ordered);
  }
  return html;
}

}  // namespace
}  // namespace internal

absl::StatusOr<std::string> PublicationPage(const Publication& publication,
                                            const PublishedTables& published) {
  const PublicationPlan& plan = publication.plan();
  if (published.tables.size() != plan.tables.size())
    return Invalid("these tables are of another plan");
  OPTNOISE_ASSIGN_OR_RETURN(std::string body, internal::GuaranteeSection(publication));
  body += "<h2>How to read them</h2>" + internal::BulletList(internal::ReadingGuide(plan));
  body += "<h2>What was scaled or left out</h2>" +
          internal::BulletList(internal::WhatChanged(plan, published));
  for (size_t i = 0; i < plan.tables.size(); ++i) {
    body += internal::TableSection(plan, plan.tables[i], published.tables[i]);
  }
  return internal::Document(plan.title.empty() ? "Published tables" : plan.title, body,
                            internal::IntervalPlotStyle());
}

}  // namespace optnoise
