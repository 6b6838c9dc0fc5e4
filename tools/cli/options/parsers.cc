#include "optnoise/tools/cli/options/parsers.h"

#include "optnoise/lib/privacy/parameters.h"

namespace optnoise::cli {
namespace {

template <class T>
absl::StatusOr<T> NamingTheOption(std::string_view name, std::string_view text,
                                  absl::StatusOr<T> value) {
  if (value.ok()) return value;
  const bool has_comma = text.find(',') != std::string_view::npos;
  return Invalid(name, " '", text, "': ", value.status().message(),
                 has_comma ? " (give one number, with a decimal point)" : "");
}

absl::StatusOr<double> CheckedEpsilon(const Rational& exact) {
  const double epsilon = ToDouble(exact, Rounding::kDown);
  OPTNOISE_RETURN_IF_ERROR(CheckEpsilon(epsilon));
  return epsilon;
}

}  // namespace

Parser<std::string> AsText() {
  return [](std::string_view /*name*/, std::string_view text) { return std::string(text); };
}

Parser<std::vector<std::string>> AsItems() { return SplitList; }

Parser<Rational> AsExact() {
  return [](std::string_view name, std::string_view text) {
    return NamingTheOption(name, text, ParseRational(text));
  };
}

Parser<double> AsNumber(Rounding rounding) {
  return [rounding](std::string_view name, std::string_view text) {
    return NamingTheOption(name, text, ParseDouble(text, rounding));
  };
}

Parser<int64_t> AsCount(int64_t least, int64_t most) {
  return [least, most](std::string_view name, std::string_view text) -> absl::StatusOr<int64_t> {
    OPTNOISE_ASSIGN_OR_RETURN(const Rational value, AsExact()(name, text));
    if (denominator(value) != 1 || numerator(value) < least || numerator(value) > most) {
      return Invalid(name, " must be a whole number from ", least, " to ", most);
    }
    return numerator(value).convert_to<int64_t>();
  };
}

Parser<double> AsEpsilon() {
  return [](std::string_view name, std::string_view text) -> absl::StatusOr<double> {
    OPTNOISE_ASSIGN_OR_RETURN(const Rational exact, AsExact()(name, text));
    return CheckedEpsilon(exact);
  };
}

Parser<std::string> AsOneOf(const std::vector<std::string_view>& words) {
  std::vector<std::pair<std::string_view, std::string>> choices;
  choices.reserve(words.size());
  for (const std::string_view word : words) choices.emplace_back(word, word);
  return AsChoice(std::move(choices));
}

absl::StatusOr<double> ReadEpsilon(const Single<Rational>& epsilon) {
  if (!epsilon) return Invalid(epsilon.name(), " is required");
  return CheckedEpsilon(*epsilon);
}

absl::StatusOr<double> ReadDelta(const Single<Rational>& delta) {
  const double rounded = ToDouble(delta.value_or(0), Rounding::kDown);
  OPTNOISE_RETURN_IF_ERROR(CheckDelta(rounded));
  return rounded;
}

}  // namespace optnoise::cli
