#include "optnoise/lib/privacy/events/internal/event_text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <cmath>

#include "optnoise/lib/numbers/rational.h"
#include "optnoise/lib/privacy/guarantee.h"
#include "optnoise/lib/support/status.h"

namespace optnoise::internal::accounting {
namespace {

Rational ExactField(const std::string& key, const std::string& text, absl::Status& status) {
  absl::StatusOr<Rational> value = ParseRational(text);
  if (!value.ok()) status.Update(Invalid(key, " must be a number"));
  if (value.ok() && *value < 0) status.Update(Invalid(key, " must not be negative"));
  return value.value_or(1);
}

double RoundedField(const std::string& key, const std::string& text, Rounding rounding,
                    absl::Status& status) {
  const Rational exact = ExactField(key, text, status);
  const double value = ToDouble(exact, rounding);
  if (value == 0 && exact != 0) status.Update(Invalid(key, " is too small to tell from 0"));
  return value;
}

// A short decimal above the previous double and not above this one.
std::string DecimalThatRoundsUpTo(double value) {
  std::string own = Concat(value);
  if (!(value > 0 && std::isfinite(value))) return own;
  const auto serves = [value](const std::string& text) {
    return ParseDouble(text, Rounding::kUp).value_or(0) == value;
  };
  std::string previous = Concat(std::nextafter(value, 0.0));
  if (previous.size() < own.size() && serves(previous)) return previous;
  for (int digits = 17; !serves(own); ++digits) own = absl::StrFormat("%.*g", digits, value);
  return own;
}

}  // namespace

std::string Field::ToString() const {
  const auto append = [this](std::string* text, double value) {
    *text += read_upward ? DecimalThatRoundsUpTo(value) : Concat(value);
  };
  return Concat(key, "=", absl::StrJoin(values, ";", append));
}

std::string EventText::ToString() const {
  const auto append = [](std::string* text, const Field& field) { *text += field.ToString(); };
  return Concat(name, ":", absl::StrJoin(fields, ",", append));
}

double EventText::Number(std::string_view key) const {
  for (const Field& field : fields) {
    if (field.key == key && field.values.size() == 1) return field.values[0];
  }
  return 0;
}

FieldReader::FieldReader(std::string_view fields) {
  const std::string text(fields);
  for (const absl::string_view field : absl::StrSplit(text, ',', absl::SkipWhitespace())) {
    const std::pair<std::string, std::string> pair = absl::StrSplit(field, absl::MaxSplits('=', 1));
    const std::string key(absl::StripAsciiWhitespace(pair.first));
    if (!fields_.emplace(key, absl::StripAsciiWhitespace(pair.second)).second) {
      status_.Update(Invalid(key.substr(0, 40), " is given twice"));
    }
  }
}

double FieldReader::Up(const std::string& key) {
  return RoundedField(key, Take(key), Rounding::kUp, status_);
}

double FieldReader::Nearest(const std::string& key) {
  return RoundedField(key, Take(key), Rounding::kNearest, status_);
}

double FieldReader::Reciprocal(const std::string& key) {
  const Rational value = ExactField(key, Take(key), status_);
  if (value * static_cast<int64_t>(Guarantee::kMostStrength) >= 1) {
    return ToDouble(1 / value, Rounding::kUp);
  }
  status_.Update(Invalid(key, " must be at least ", 1 / Guarantee::kMostStrength));
  return 0;
}

int64_t FieldReader::Whole(const std::string& key) {
  const Rational value = ExactField(key, Take(key), status_);
  if (denominator(value) == 1 && value >= 1 && value <= Guarantee::kMostCount) {
    return static_cast<int64_t>(numerator(value));
  }
  status_.Update(Invalid(key, " must be a whole number from 1 to 10^15"));
  return 1;
}

std::vector<double> FieldReader::List(const std::string& key) {
  std::vector<double> values;
  const std::string text = Take(key);
  for (const absl::string_view item : absl::StrSplit(text, ';')) {
    values.push_back(RoundedField(key, std::string(item), Rounding::kNearest, status_));
  }
  return values;
}

// A stray key comes first, since a misspelling also makes a key go missing.
absl::Status FieldReader::Finish() const {
  if (fields_.empty()) return status_;
  return Invalid("'", fields_.begin()->first.substr(0, 40), "' is not one of its parameters (",
                 absl::StrJoin(asked_, ", "), ")");
}

std::string FieldReader::Take(const std::string& key) {
  asked_.push_back(key);
  auto field = fields_.extract(key);
  if (field.empty()) status_.Update(Invalid(key, " is missing"));
  return field.empty() ? "1" : field.mapped();
}

}  // namespace optnoise::internal::accounting
