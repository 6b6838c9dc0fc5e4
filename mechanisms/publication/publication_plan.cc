#include "optnoise/mechanisms/publication/publication_plan.h"

#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/publication/internal/plan_keys.h"

namespace optnoise {
namespace {

std::string TomlText(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool plain = byte >= ' ' && byte != 0x7f && letter != '"' && letter != '\\';
    quoted += plain ? std::string(1, letter) : absl::StrFormat("\\u%04x", byte);
  }
  return quoted + '"';
}

// Always as a float, since the shortest form of a large number can be past TOML's integers.
std::string TomlNumber(double number) {
  const std::string text = Concat(number);
  return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
}

template <class Items, class Format>
std::string TomlList(const Items& items, Format format) {
  const auto append = [&](std::string* out, const auto& item) { *out += format(item); };
  return "[" + absl::StrJoin(items, ", ", append) + "]";
}

}  // namespace

absl::StatusOr<PublicationPlan> PublicationPlan::Read(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  std::array<char, 4096> block{};
  while (file && text.size() <= kMostBytes) {
    file.read(block.data(), block.size());
    text.append(block.data(), file.gcount());
  }
  if (!file && !file.eof())
    return Invalid("cannot read the plan ", path, ": ", std::strerror(errno));
  return Parse(text, path, std::filesystem::path(path).parent_path().string());
}

std::string PublicationPlan::ToToml() const {
  std::string toml;
  const auto set = [&toml](std::string_view key, const std::string& value) {
    toml += Concat(key, " = ", value, '\n');
  };
  const auto truth = [](bool value) { return value ? "true" : "false"; };
  if (budget.epsilon != 0) set("epsilon", TomlText(AmountToString(budget.epsilon)));
  if (budget.mu_squared != 0) set("mu_squared", TomlText(AmountToString(budget.mu_squared)));
  set("delta", TomlText(AmountToString(budget.delta)));
  set("title", TomlText(title));
  set("person", TomlText(person));
  set("row_is_person", truth(row_is_person));
  if (rows_per_person) set("rows_per_person", Concat(*rows_per_person));
  set("person_keys", TomlText(internal::kPersonKeyNames[static_cast<size_t>(person_keys)]));
  set("bad_cells", TomlText(internal::kBadCellNames[static_cast<size_t>(bad_cells)]));
  set("totals_are_rows", truth(totals_are_rows));
  set("intervals", truth(intervals));
  set("where", TomlList(where, [](const RowFilter& filter) {
        return TomlText(internal::FilterText(filter));
      }));
  for (const PlanColumn& column : columns) {
    toml += Concat("\n[columns.", TomlText(column.name), "]\n");
    if (column.values) set("values", TomlList(*column.values, TomlText));
    if (!column.bins.empty()) set("bins", TomlList(column.bins, TomlNumber));
    if (const auto& bounds = column.bounds) {
      set("bounds", TomlList(std::array{bounds->first, bounds->second}, TomlNumber));
    }
    if (column.total_per_person) set("total_per_person", TomlNumber(*column.total_per_person));
  }
  for (const PlanTable& table : tables) {
    toml += "\n[[tables]]\n";
    set("name", TomlText(table.name));
    set("group_by", TomlList(table.group_by, TomlText));
    if (!table.running.empty()) set("running", TomlText(table.running));
    set("count", truth(table.count));
    set("people", truth(table.people));
    for (const auto& [key, member] : internal::kStatisticKeys) {
      if (!(table.*member).empty()) set(key, TomlList(table.*member, TomlText));
    }
    set("quantile", TomlList(table.quantile, [](const PlanTable::Quantile& quantile) {
          return TomlText(Concat(quantile.rank, ':', quantile.column));
        }));
    set("weight", TomlNumber(table.weight));
  }
  return toml;
}

absl::Status PublicationPlan::ErrorAt(std::string key, std::string_view message) const {
  if (origin.source.empty()) return Invalid(message);
  while (!origin.lines.contains(key)) {
    const size_t dot = key.rfind('.');
    if (dot == std::string::npos) return Invalid(origin.source, ": ", message);
    key.resize(dot);
  }
  return Invalid(origin.source, ", line ", origin.lines.at(key), ": ", message);
}

}  // namespace optnoise
