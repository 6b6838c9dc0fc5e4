// What the user typed for one command. Options go by their long name, such as "--epsilon", and
// errors name the option.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "optnoise/lib/numbers/rational.h"
#include "optnoise/tools/cli/arguments/command.h"

namespace optnoise::cli {

inline constexpr std::string_view kLossTablePrefix = "table:";

class Arguments {
 public:
  void Set(const Option& option, std::vector<std::string> texts);

  bool Has(std::string_view name) const { return !Texts(name).empty(); }
  std::string Text(std::string_view name, std::string_view fallback = "") const;
  const std::vector<std::string>& Texts(std::string_view name) const;  // One for each repeat.
  // All repeats, split at commas and trimmed. An item that holds a comma goes in double quotes.
  absl::StatusOr<std::vector<std::string>> List(std::string_view name) const;
  // One of `choices`, in lower case. The first is the default.
  absl::StatusOr<std::string> Choice(std::string_view name,
                                     const std::vector<std::string_view>& choices) const;

  // Numbers are decimals or p/q. Without a fallback, a missing option is an error.
  absl::StatusOr<Rational> Exact(std::string_view name,
                                 const std::optional<Rational>& fallback = {}) const;
  // Round toward more noise: a sensitivity up, epsilon and delta down.
  absl::StatusOr<double> Number(std::string_view name, Rounding rounding,
                                std::optional<double> fallback = {}) const;
  // A whole number, which may be written 1e6.
  absl::StatusOr<int64_t> Count(std::string_view name, std::optional<int64_t> fallback = {},
                                int64_t least = 1,
                                int64_t most = std::numeric_limits<int64_t>::max()) const;
  // Rounded down and checked. Epsilon has no default, and delta's is 0.
  absl::StatusOr<double> Epsilon() const;
  absl::StatusOr<double> Delta() const;

  // Every file that the command reads. "-" is standard input.
  const std::vector<std::string>& inputs() const { return inputs_; }

 private:
  std::vector<std::pair<std::string, std::vector<std::string>>> given_;
  std::vector<std::string> inputs_;
};

// As Arguments::Number and Arguments::Epsilon, for one item of a list.
absl::StatusOr<double> ParseOptionNumber(std::string_view name, std::string_view text,
                                         Rounding rounding);
absl::StatusOr<double> ParseEpsilon(std::string_view text);

}  // namespace optnoise::cli
