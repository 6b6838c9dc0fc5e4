// How the text of an option becomes its value.
#pragma once

#include <absl/status/statusor.h>
#include <absl/strings/ascii.h>

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "optnoise/lib/numbers/rational.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/tools/cli/options/option.h"

namespace optnoise::cli {

Parser<std::string> AsText();
// The items of one occurrence, as SplitList finds them.
Parser<std::vector<std::string>> AsItems();

// Numbers are decimals or p/q.
Parser<Rational> AsExact();
// Round toward more noise: a sensitivity up, epsilon and delta down.
Parser<double> AsNumber(Rounding rounding);
// A whole number, which may be written 1e6.
Parser<int64_t> AsCount(int64_t least = 1, int64_t most = std::numeric_limits<int64_t>::max());
// Rounded down and checked.
Parser<double> AsEpsilon();

// One of these words, in any letter case.
Parser<std::string> AsOneOf(const std::vector<std::string_view>& words);

// What one of these words stands for.
template <class T>
Parser<T> AsChoice(std::vector<std::pair<std::string_view, T>> choices) {
  return [choices = std::move(choices)](std::string_view name,
                                        std::string_view text) -> absl::StatusOr<T> {
    const std::string typed = absl::AsciiStrToLower(std::string(text));
    std::string known;
    for (const auto& [word, value] : choices) {
      if (word == typed) return value;
      known += Concat(known.empty() ? "" : ", ", word);
    }
    return Invalid(name, " '", text, "' is not one of ", known);
  };
}

// A word that the library parses, in any letter case.
template <class T>
Parser<T> AsWord(absl::StatusOr<T> (*parse)(std::string_view)) {
  return [parse](std::string_view name, std::string_view text) -> absl::StatusOr<T> {
    absl::StatusOr<T> value = parse(absl::AsciiStrToLower(std::string(text)));
    if (!value.ok()) return Invalid(name, ": ", value.status().message());
    return value;
  };
}

// For amounts that a ledger needs exactly and noise as doubles: rounded down and checked. Epsilon
// has no default, and delta's is 0.
absl::StatusOr<double> ReadEpsilon(const Single<Rational>& epsilon);
absl::StatusOr<double> ReadDelta(const Single<Rational>& delta);

}  // namespace optnoise::cli
