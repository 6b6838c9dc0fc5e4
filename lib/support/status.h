// Building and passing on absl::Status values. The library throws nothing.
#pragma once

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include <array>
#include <charconv>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace optnoise {

// Joins text and numbers. Unlike absl::StrCat, doubles keep every digit that tells them apart.
template <class... Parts>
std::string Concat(const Parts&... parts) {
  std::string text;
  const auto append = [&text]<class Part>(const Part& part) {
    if constexpr (std::is_same_v<Part, char>) {
      text += part;
    } else if constexpr (std::is_arithmetic_v<Part>) {
      std::array<char, 48> digits{};
      text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), part).ptr);
    } else if constexpr (std::is_convertible_v<const Part&, std::string_view>) {
      text += std::string_view(part);
    } else {
      text.append(part.data(), part.size());
    }
  };
  (append(parts), ...);
  return text;
}

// The error for a bad argument or bad input.
template <class... Parts>
absl::Status Invalid(const Parts&... parts) {
  return absl::InvalidArgumentError(Concat(parts...));
}

}  // namespace optnoise

#define OPTNOISE_RETURN_IF_ERROR(expression)                                  \
  do {                                                                        \
    if (absl::Status optnoise_status = (expression); !optnoise_status.ok()) { \
      return optnoise_status;                                                 \
    }                                                                         \
  } while (false)

#define OPTNOISE_PASTE_EXPANDED(a, b) a##b
#define OPTNOISE_PASTE(a, b) OPTNOISE_PASTE_EXPANDED(a, b)

// OPTNOISE_ASSIGN_OR_RETURN(const double value, Parse(text));
// NOLINTBEGIN(bugprone-macro-parentheses): the target may be a declaration.
#define OPTNOISE_ASSIGN_OR_RETURN(target, ...)                    \
  auto OPTNOISE_PASTE(optnoise_result, __LINE__) = (__VA_ARGS__); \
  if (!OPTNOISE_PASTE(optnoise_result, __LINE__).ok())            \
    return OPTNOISE_PASTE(optnoise_result, __LINE__).status();    \
  target = *std::move(OPTNOISE_PASTE(optnoise_result, __LINE__))
// NOLINTEND(bugprone-macro-parentheses)
