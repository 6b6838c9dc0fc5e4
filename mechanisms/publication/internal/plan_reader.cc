// Reads a plan's TOML. It checks keys and types, and leaves what they mean to CheckPlan.
#define TOML_EXCEPTIONS 0
#define TOML_ENABLE_FORMATTERS 0
#include <toml++/impl/preprocessor.h>
// Some of the parser's assumptions are false of malformed text, which it reports if they are off.
#undef TOML_ASSERT_ASSUME
#define TOML_ASSERT_ASSUME(condition) static_cast<void>(0)
#include <absl/strings/str_join.h>
#include <toml++/toml.h>

#include <algorithm>
#include <filesystem>
#include <sstream>

#include "optnoise/lib/support/status.h"
#include "optnoise/lib/tables/csv/group_list.h"
#include "optnoise/mechanisms/publication/internal/plan_keys.h"
#include "optnoise/mechanisms/publication/publication_plan.h"

namespace optnoise {
namespace internal {
namespace {

// The parser recurses once for each part of a dotted key, and has no limit of its own on that.
std::optional<int64_t> LineOfDeepKey(std::string_view text) {
  int64_t line = 1;
  int dots = 0;
  char quote = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    if (letter == '\n') {
      ++line;
      dots = 0;
      quote = 0;
    } else if (quote != 0) {
      if (letter == quote) quote = 0;
      if (letter == '\\' && quote == '"' && text.substr(i + 1, 1) != "\n") ++i;
    } else if (letter == '"' || letter == '\'') {
      quote = letter;
    } else if (letter == '#') {
      quote = '\n';
    } else if (letter == ',') {
      dots = 0;
    } else if (letter == '.' && ++dots > 64) {
      return line;
    }
  }
  return std::nullopt;
}

// A text, number, truth or date, as a cell would hold it.
std::optional<std::string> ScalarText(const toml::node& node) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* whole = node.as_integer()) return Concat(whole->get());
  if (const auto* real = node.as_floating_point()) return Concat(real->get());
  if (const auto* truth = node.as_boolean()) return truth->get() ? "true" : "false";
  if (const auto* date = node.as_date()) return (std::ostringstream() << date->get()).str();
  return std::nullopt;
}

std::optional<std::string> TextOf(const toml::node& node) {
  return node.value_exact<std::string>();
}

std::optional<double> NumberOf(const toml::node& node) {
  if (const auto* whole = node.as_integer()) return static_cast<double>(whole->get());
  return node.value_exact<double>();
}

// One table of the text. It keeps the first error, so that its keys can be read in a row.
class Section {
 public:
  Section(const toml::table& table, std::string path, PublicationPlan& plan, absl::Status& status)
      : table_(table), path_(std::move(path)), plan_(plan), status_(status) {
    if (!path_.empty()) plan_.origin.lines[path_] = table.source().begin.line;
    for (const auto& [key, node] : table) {
      plan_.origin.lines[PathOf(key.str())] = key.source().begin.line;
    }
  }

  void Fail(std::string_view key, std::string_view message) {
    status_.Update(plan_.ErrorAt(PathOf(key), message));
  }

  const toml::node* Find(std::string_view key) {
    known_.push_back(key);
    return table_.get(key);
  }

  // `convert` gives nothing for a node that is not `what` it should be.
  template <class T, class Convert>
  void One(std::string_view key, T& target, Convert convert, std::string_view what) {
    const toml::node* node = Find(key);
    if (node == nullptr) return;
    auto value = convert(*node);
    if (!value) return Fail(key, Concat('\'', key, "' must be ", what));
    target = *std::move(value);
  }

  // A lone item stands for a list of one.
  template <class T, class Convert>
  void List(std::string_view key, T& target, Convert convert, std::string_view what) {
    using Items = std::vector<typename decltype(convert(table_))::value_type>;
    const auto convert_all = [&](const toml::node& node) -> std::optional<Items> {
      Items items;
      const toml::array* array = node.as_array();
      for (size_t i = 0; i < (array == nullptr ? 1 : array->size()); ++i) {
        auto item = convert(array == nullptr ? node : (*array)[i]);
        if (!item) return std::nullopt;
        items.push_back(*std::move(item));
      }
      return items;
    };
    One(key, target, convert_all, Concat("a list of ", what));
  }

  void Text(std::string_view key, std::string& target) {
    One(key, target, TextOf, "text in quotes");
  }
  void Truth(std::string_view key, bool& target) {
    One(
        key, target, [](const toml::node& node) { return node.value_exact<bool>(); },
        "true or false");
  }
  // A float stands for its shortest decimal, so that 0.1 is a tenth.
  void Amount(std::string_view key, Rational& target) {
    const auto convert = [](const toml::node& node) -> std::optional<Rational> {
      const absl::StatusOr<Rational> amount = ParseRational(ScalarText(node).value_or(""));
      return amount.ok() ? std::optional(*amount) : std::nullopt;
    };
    One(key, target, convert, "a finite number, or a fraction in quotes such as \"1/3\"");
  }
  template <class Enum>
  void Word(std::string_view key, Enum& target, absl::Span<const std::string_view> words) {
    const auto convert = [words](const toml::node& node) -> std::optional<Enum> {
      const auto found = std::find(words.begin(), words.end(), TextOf(node).value_or(""));
      if (found == words.end()) return std::nullopt;
      return static_cast<Enum>(found - words.begin());
    };
    One(key, target, convert, Concat("one of ", Listed(words)));
  }

  void RefuseOtherKeys() {
    for (const auto& [key, node] : table_) {
      if (std::find(known_.begin(), known_.end(), key.str()) != known_.end()) continue;
      Fail(key.str(), Concat("unknown key '", key.str(), "'", path_.empty() ? "" : " in ", path_,
                             "; the keys here are ", Listed(known_)));
    }
  }

 private:
  static std::string Listed(absl::Span<const std::string_view> words) {
    return absl::StrJoin(words, ", ",
                         [](std::string* out, auto word) { *out += Concat('\'', word, '\''); });
  }
  std::string PathOf(std::string_view key) const {
    return Concat(path_, path_.empty() ? "" : ".", key);
  }

  const toml::table& table_;
  std::string path_;
  PublicationPlan& plan_;
  absl::Status& status_;
  std::vector<std::string_view> known_;
};

void ReadValuesFile(Section& section, const std::optional<std::string>& folder, PlanColumn& column,
                    std::vector<std::string>& files) {
  std::optional<std::string> file;
  section.One("file", file, TextOf, "a path in quotes");
  if (!file) return;
  if (column.values) return section.Fail("file", "a column takes 'values' or 'file', not both");
  if (!folder) return section.Fail("file", "this plan has no folder in which to find a file");
  files.push_back((std::filesystem::path(folder->empty() ? "." : *folder) / *file).string());
  auto rows = ReadGroupList(files.back(), {column.name});
  if (!rows.ok()) return section.Fail("file", Concat(rows.status().message()));
  column.values.emplace();
  for (std::vector<std::string>& row : *rows) column.values->push_back(std::move(row[0]));
}

void ReadColumn(Section section, const std::optional<std::string>& folder, PlanColumn& column,
                std::vector<std::string>& files) {
  section.List("values", column.values, ScalarText, "texts, numbers or dates");
  ReadValuesFile(section, folder, column, files);
  std::optional<std::vector<double>> bins;
  section.List("bins", bins, NumberOf, "numbers");
  if (bins && bins->size() < 2) section.Fail("bins", "'bins' needs at least two edges");
  if (bins) column.bins = *std::move(bins);
  std::optional<std::vector<double>> bounds;
  section.List("bounds", bounds, NumberOf, "numbers");
  if (bounds && bounds->size() != 2) section.Fail("bounds", "'bounds' must be [low, high]");
  if (bounds && bounds->size() == 2) column.bounds = {bounds->front(), bounds->back()};
  section.One("total_per_person", column.total_per_person, NumberOf, "a number");
  section.RefuseOtherKeys();
}

std::optional<PlanTable::Quantile> QuantileOf(const toml::node& node) {
  const std::string text = TextOf(node).value_or("");
  const size_t colon = text.find(':');
  if (colon == std::string::npos) return std::nullopt;
  const absl::StatusOr<double> rank = ParseDouble(text.substr(0, colon), Rounding::kNearest);
  if (!rank.ok()) return std::nullopt;
  return PlanTable::Quantile{*rank, text.substr(colon + 1)};
}

void ReadTable(Section section, PlanTable& table) {
  section.Text("name", table.name);
  section.List("group_by", table.group_by, TextOf, "columns' names in quotes");
  section.Text("running", table.running);
  section.Truth("count", table.count);
  section.Truth("people", table.people);
  for (const auto& [key, member] : kStatisticKeys) {
    section.List(key, table.*member, TextOf, "columns' names in quotes");
  }
  section.List("quantile", table.quantile, QuantileOf, "texts such as \"0.9:minutes\"");
  section.One("weight", table.weight, NumberOf, "a number");
  section.RefuseOtherKeys();
}

void ReadSettings(Section& top, PublicationPlan& plan) {
  top.Amount("epsilon", plan.budget.epsilon);
  top.Amount("delta", plan.budget.delta);
  top.Amount("mu_squared", plan.budget.mu_squared);
  top.Text("title", plan.title);
  top.Text("person", plan.person);
  top.Truth("row_is_person", plan.row_is_person);
  top.One(
      "rows_per_person", plan.rows_per_person,
      [](const toml::node& node) { return node.value_exact<int64_t>(); }, "a whole number");
  top.Word("person_keys", plan.person_keys, kPersonKeyNames);
  top.Word("bad_cells", plan.bad_cells, kBadCellNames);
  top.Truth("totals_are_rows", plan.totals_are_rows);
  top.Truth("intervals", plan.intervals);
  std::vector<std::string> filters;
  top.List("where", filters, TextOf, "texts such as \"age>=18\"");
  for (const std::string& text : filters) {
    absl::StatusOr<RowFilter> filter = RowFilter::Parse(text);
    if (!filter.ok()) return top.Fail("where", Concat(filter.status().message()));
    plan.where.push_back(*std::move(filter));
  }
}

absl::Status ReadSections(const toml::table& root, const std::optional<std::string>& folder,
                          PublicationPlan& plan) {
  absl::Status status;
  Section top(root, "", plan, status);
  ReadSettings(top, plan);
  const toml::node* columns = top.Find("columns");
  const toml::node* tables = top.Find("tables");
  top.RefuseOtherKeys();
  if (columns != nullptr) {
    constexpr std::string_view kForm = "each column is a section of its own, such as [columns.age]";
    if (!columns->is_table()) return plan.ErrorAt("columns", kForm);
    Section all(*columns->as_table(), "columns", plan, status);
    for (const auto& [name, node] : *columns->as_table()) {
      if (!node.is_table()) all.Fail(name.str(), kForm);
      if (!status.ok()) return status;
      ReadColumn({*node.as_table(), Concat("columns.", name.str()), plan, status}, folder,
                 plan.columns.emplace_back(PlanColumn{std::string(name.str())}), plan.origin.files);
    }
  }
  if (tables != nullptr && !tables->is_array_of_tables()) {
    top.Fail("tables", "'tables' needs at least one table, and each begins with [[tables]]");
  } else if (tables != nullptr) {
    for (const toml::node& node : *tables->as_array()) {
      const std::string path = Concat("tables.", plan.tables.size());
      ReadTable({*node.as_table(), path, plan, status}, plan.tables.emplace_back());
    }
  }
  return status;
}

}  // namespace
}  // namespace internal

absl::StatusOr<PublicationPlan> PublicationPlan::Parse(std::string_view toml, std::string source,
                                                       const std::optional<std::string>& folder) {
  PublicationPlan plan;
  plan.origin.source = std::move(source);
  const auto error_at = [&plan](int64_t line, std::string_view message) {
    plan.origin.lines["text"] = line;
    return plan.ErrorAt("text", message);
  };
  if (toml.size() > kMostBytes) {
    return plan.ErrorAt(
        "", Concat("a plan has at most ", kMostBytes, " bytes; put long lists in files"));
  }
  if (toml.starts_with("\xff\xfe") || toml.starts_with("\xfe\xff")) {
    return plan.ErrorAt("", "the plan is UTF-16 text; save it in UTF-8");
  }
  if (const auto line = internal::LineOfDeepKey(toml))
    return error_at(*line, "a key has too many dots");
  const toml::parse_result parsed = toml::parse(toml);
  if (!parsed) {
    return error_at(parsed.error().source().begin.line,
                    Concat("this is not TOML: ", parsed.error().description()));
  }
  OPTNOISE_RETURN_IF_ERROR(internal::ReadSections(parsed.table(), folder, plan));
  return plan;
}

}  // namespace optnoise
