// What a command found, printed as a readable table or as one JSON object.
//
//   Report report;
//   report.Set("epsilon", 1.5).Set("steps", std::vector{0.0, 1.0});
//   report.Set("rows", std::vector{Report().Set("category", "a").Set("share", 0.25)});
//   return PrintReport(report, options.report);
#pragma once

#include <absl/status/status.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "optnoise/tools/cli/options/option.h"
#include "optnoise/tools/cli/output/output.h"

namespace optnoise::cli {

class Report {
 public:
  enum class Kind { kObject, kList, kText, kNumber, kInteger, kTruth };

  Report() = default;  // An object without fields.
  // NOLINTBEGIN(google-explicit-constructor): values convert as they do in JSON.
  Report(std::string_view text) : kind_(Kind::kText), text_(text) {}
  Report(const std::string& text) : Report(std::string_view(text)) {}
  Report(const char* text) : Report(std::string_view(text)) {}
  Report(double number) : kind_(Kind::kNumber), number_(number) {}
  template <class Whole>
  requires std::is_integral_v<Whole> Report(Whole value)
      : kind_(std::is_same_v<Whole, bool> ? Kind::kTruth : Kind::kInteger),
        integer_(static_cast<int64_t>(value)) {}
  template <class Item>
  Report(const std::vector<Item>& items) : kind_(Kind::kList), items_(items.begin(), items.end()) {}
  // NOLINTEND(google-explicit-constructor)

  // Adds a field, whose key must be new. Fields keep their order.
  Report& Set(std::string_view key, Report value) {
    keys_.emplace_back(key);
    items_.push_back(std::move(value));
    return *this;
  }

  // Numbers round-trip. Infinity is "inf" or "-inf", and NaN is null.
  std::string ToJson() const;
  // Numbers have up to 10 digits. A list of objects is a table with a column for each key.
  std::string ToText() const;

  Kind kind() const { return kind_; }
  const std::string& text() const { return text_; }
  double number() const { return number_; }
  int64_t integer() const { return integer_; }
  const std::vector<std::string>& keys() const { return keys_; }
  const std::vector<Report>& items() const { return items_; }  // Of a list or an object.

 private:
  Kind kind_ = Kind::kObject;
  std::string text_;
  double number_ = 0;
  int64_t integer_ = 0;
  std::vector<std::string> keys_;
  std::vector<Report> items_;
};

struct ReportOptions : Options {
  using Options::Options;

  Flag json{this, "--json", "Print one JSON object instead of a table"};
  OutputFile output = OutputOption(this);
};

// Writes and commits the report, in the form that the options ask for.
absl::Status PrintReport(const Report& report, const ReportOptions& options);
absl::Status PrintReport(const Report& report, const ReportOptions& options, Output& output);

}  // namespace optnoise::cli
