// The text of one event, "name:key=value,key=value": how it is written, and how it is read.
#pragma once

#include <absl/status/status.h>

#include <compare>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace optnoise::internal::accounting {

// Made by the function of the same name as the FieldReader's that reads it.
struct Field {
  static Field Up(std::string_view key, double value) { return {key, {value}, true}; }
  static Field Nearest(std::string_view key, double value) { return {key, {value}, false}; }
  static Field List(std::string_view key, std::vector<double> values) {
    return {key, std::move(values), false};
  }

  std::string ToString() const;  // Reading it gives the same doubles.
  // NOLINTNEXTLINE(modernize-use-nullptr): misreads a defaulted comparison.
  friend auto operator<=>(const Field&, const Field&) = default;

  std::string_view key;
  std::vector<double> values;
  bool read_upward;
};

struct EventText {
  std::string ToString() const;
  double Number(std::string_view key) const;  // 0 if there is no such field.
  // NOLINTNEXTLINE(modernize-use-nullptr): misreads a defaulted comparison.
  friend auto operator<=>(const EventText&, const EventText&) = default;

  std::string_view name;
  std::vector<Field> fields;
};

// Reading a field removes it, and the first fault is kept for Finish.
class FieldReader {
 public:
  explicit FieldReader(std::string_view fields);

  bool Has(const std::string& key) const { return fields_.contains(key); }
  double Up(const std::string& key);  // Where more means less privacy.
  // Where it does not. Also for a delta, which then equals the same text given as a question.
  double Nearest(const std::string& key);
  double Reciprocal(const std::string& key);  // Rounded up.
  int64_t Whole(const std::string& key);
  std::vector<double> List(const std::string& key);

  absl::Status Finish() const;

 private:
  std::string Take(const std::string& key);

  std::map<std::string, std::string> fields_;
  std::vector<std::string> asked_;
  absl::Status status_;
};

}  // namespace optnoise::internal::accounting
