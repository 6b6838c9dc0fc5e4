#include "optnoise/tools/cli/arguments/arguments.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "optnoise/lib/privacy/parameters.h"
#include "optnoise/lib/support/status.h"

namespace optnoise::cli {
namespace {

absl::Status BadValue(std::string_view name, std::string_view text, const absl::Status& cause) {
  const bool has_comma = text.find(',') != std::string_view::npos;
  return Invalid(name, " '", text, "': ", cause.message(),
                 has_comma ? " (give one number, with a decimal point)" : "");
}

}  // namespace

void Arguments::Set(const Option& option, std::vector<std::string> texts) {
  for (const std::string& text : texts) {
    if (option.value == "FILE" && (option.traits & Option::kWritten) == 0) inputs_.push_back(text);
    if (option.value == "LOSS" && text.starts_with(kLossTablePrefix)) {
      inputs_.push_back(text.substr(kLossTablePrefix.size()));
    }
  }
  given_.emplace_back(option.name.substr(option.name.rfind(',') + 1), std::move(texts));
}

const std::vector<std::string>& Arguments::Texts(std::string_view name) const {
  static const std::vector<std::string> kNone;
  for (const auto& [known, texts] : given_) {
    if (known == name) return texts;
  }
  return kNone;
}

std::string Arguments::Text(std::string_view name, std::string_view fallback) const {
  return Has(name) ? Texts(name).back() : std::string(fallback);
}

absl::StatusOr<std::vector<std::string>> Arguments::List(std::string_view name) const {
  std::vector<std::string> items;
  for (const std::string& text : Texts(name)) {
    items.emplace_back();
    bool quoted = false;
    for (const char character : text) {
      const bool at_start = items.back().find_first_not_of(' ') == std::string::npos;
      if (character == '"' && (quoted || at_start)) {
        quoted = !quoted;
      } else if (character == ',' && !quoted) {
        items.emplace_back();
      } else {
        items.back() += character;
      }
    }
    if (quoted) return Invalid(name, " has a quote that is never closed");
  }
  for (std::string& item : items) {
    absl::StripAsciiWhitespace(&item);
    if (item.empty()) return Invalid(name, " has an empty item");
  }
  return items;
}

absl::StatusOr<std::string> Arguments::Choice(std::string_view name,
                                              const std::vector<std::string_view>& choices) const {
  std::string text = absl::AsciiStrToLower(Text(name, choices.front()));
  if (std::find(choices.begin(), choices.end(), text) != choices.end()) return text;
  std::string known;
  for (const std::string_view choice : choices) known += Concat(known.empty() ? "" : ", ", choice);
  return Invalid(name, " '", Text(name), "' is not one of ", known);
}

absl::StatusOr<Rational> Arguments::Exact(std::string_view name,
                                          const std::optional<Rational>& fallback) const {
  if (!Has(name)) {
    if (fallback) return *fallback;
    return Invalid(name, " is required");
  }
  absl::StatusOr<Rational> value = ParseRational(Text(name));
  if (!value.ok()) return BadValue(name, Text(name), value.status());
  return value;
}

absl::StatusOr<double> Arguments::Number(std::string_view name, Rounding rounding,
                                         std::optional<double> fallback) const {
  if (Has(name)) return ParseOptionNumber(name, Text(name), rounding);
  if (fallback) return *fallback;
  return Invalid(name, " is required");
}

absl::StatusOr<int64_t> Arguments::Count(std::string_view name, std::optional<int64_t> fallback,
                                         int64_t least, int64_t most) const {
  if (!Has(name) && fallback) return *fallback;
  OPTNOISE_ASSIGN_OR_RETURN(const Rational value, Exact(name));
  if (denominator(value) != 1 || numerator(value) < least || numerator(value) > most) {
    return Invalid(name, " must be a whole number from ", least, " to ", most);
  }
  return numerator(value).convert_to<int64_t>();
}

absl::StatusOr<double> Arguments::Epsilon() const {
  if (!Has("--epsilon")) return Invalid("--epsilon is required");
  return ParseEpsilon(Text("--epsilon"));
}

absl::StatusOr<double> Arguments::Delta() const {
  OPTNOISE_ASSIGN_OR_RETURN(const double delta, Number("--delta", Rounding::kDown, 0));
  OPTNOISE_RETURN_IF_ERROR(CheckDelta(delta));
  return delta;
}

absl::StatusOr<double> ParseOptionNumber(std::string_view name, std::string_view text,
                                         Rounding rounding) {
  absl::StatusOr<double> value = ParseDouble(text, rounding);
  if (!value.ok()) return BadValue(name, text, value.status());
  return value;
}

absl::StatusOr<double> ParseEpsilon(std::string_view text) {
  OPTNOISE_ASSIGN_OR_RETURN(const double epsilon,
                            ParseOptionNumber("--epsilon", text, Rounding::kDown));
  OPTNOISE_RETURN_IF_ERROR(CheckEpsilon(epsilon));
  return epsilon;
}

}  // namespace optnoise::cli
