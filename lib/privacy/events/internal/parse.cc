// The text of a whole Guarantee:
//
//   guarantee = part { "+" part }
//   part      = name ":" fields | "(" guarantee ")" { "," modifier }
#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/privacy/events/internal/kinds.h"
#include "optnoise/lib/privacy/guarantee.h"
#include "optnoise/lib/support/status.h"

namespace optnoise::internal::accounting {
namespace {

#define OPTNOISE_LIST_EVENT_READER(reader) &(reader),
constexpr std::array kEventReaders = {OPTNOISE_FOR_EACH_EVENT_READER(OPTNOISE_LIST_EVENT_READER)};
#undef OPTNOISE_LIST_EVENT_READER

std::string_view Stripped(std::string_view text) {
  const absl::string_view stripped = absl::StripAsciiWhitespace({text.data(), text.size()});
  return {stripped.data(), stripped.size()};
}

// A plus before a digit or a point belongs to a number, as in 1e+06.
absl::StatusOr<std::vector<std::string_view>> SplitParts(std::string_view text) {
  std::vector<std::string_view> parts;
  size_t start = 0;
  int depth = 0;
  for (size_t i = 0; i < text.size() && depth >= 0; ++i) {
    if (text[i] == '(' && ++depth > Guarantee::kMostDepth) {
      return Invalid("brackets may be at most ", Guarantee::kMostDepth, " deep");
    }
    if (text[i] == ')') --depth;
    if (text[i] != '+' || depth > 0) continue;
    if (i + 1 < text.size() && (absl::ascii_isdigit(text[i + 1]) || text[i + 1] == '.')) continue;
    parts.push_back(Stripped(text.substr(start, i - start)));
    start = i + 1;
  }
  if (depth != 0) return Invalid("its brackets do not match");
  parts.push_back(Stripped(text.substr(start)));
  return parts;
}

absl::StatusOr<Guarantee> ReadKind(std::string_view name, FieldReader& fields) {
  if (name == "nothing") return Guarantee();
  for (EventReader* const read : kEventReaders) {
    if (std::optional<Guarantee> guarantee = read(name, fields)) return *std::move(guarantee);
  }
  return Invalid(
      "an event is gaussian:sigma=S, laplace:scale=B, staircase:epsilon=E,gamma=G, gdp:mu=M, "
      "zcdp:rho=R, dp:epsilon=E,delta=D or response:epsilon=E,categories=K, with optional ,count=N "
      "and ,sample=Q");
}

absl::StatusOr<Guarantee> ReadComposition(std::string_view text, Neighbours neighbours);

absl::StatusOr<Guarantee> ReadPart(std::string_view text, Neighbours neighbours) {
  const bool bracketed = text.starts_with('(');
  const size_t end = std::min(bracketed ? text.rfind(')') : text.find(':'), text.size());
  FieldReader fields(text.substr(std::min(end + 1, text.size())));
  OPTNOISE_ASSIGN_OR_RETURN(Guarantee part,
                            bracketed ? ReadComposition(text.substr(1, end - 1), neighbours)
                                      : ReadKind(Stripped(text.substr(0, end)), fields));
  if (neighbours == Neighbours::kReplace) part = part.Under(neighbours);
  if (fields.Has("per-sample")) part = part.Repeated(fields.Whole("per-sample"));
  if (fields.Has("sample")) part = part.Sampled(fields.Up("sample"));
  if (fields.Has("count")) part = part.Repeated(fields.Whole("count"));
  OPTNOISE_RETURN_IF_ERROR(fields.Finish());
  return part;
}

absl::StatusOr<Guarantee> ReadComposition(std::string_view text, Neighbours neighbours) {
  OPTNOISE_ASSIGN_OR_RETURN(const std::vector<std::string_view> texts, SplitParts(text));
  std::vector<Guarantee> parts;
  for (const std::string_view part : texts) {
    OPTNOISE_ASSIGN_OR_RETURN(parts.emplace_back(), ReadPart(part, neighbours));
  }
  Guarantee all = Guarantee::Composed(parts);
  OPTNOISE_RETURN_IF_ERROR(all.Check());
  return all;
}

}  // namespace
}  // namespace optnoise::internal::accounting

namespace optnoise {

absl::StatusOr<Guarantee> Guarantee::Parse(std::string_view event, Neighbours neighbours) {
  constexpr size_t kMostEventLength = 2'000'000;
  constexpr size_t kMostQuoted = 120;
  const internal::DefaultFloatingPoint environment;
  absl::StatusOr<Guarantee> guarantee =
      event.size() > kMostEventLength
          ? Invalid("it is longer than ", kMostEventLength, " characters")
          : internal::accounting::ReadComposition(absl::AsciiStrToLower(std::string(event)),
                                                  neighbours);
  if (guarantee.ok()) return guarantee;
  return Invalid("event '", event.substr(0, kMostQuoted), event.size() > kMostQuoted ? "..." : "",
                 "': ", guarantee.status().message());
}

std::string Guarantee::ToString() const {
  const internal::DefaultFloatingPoint environment;
  if (IsNothing()) return "nothing:";
  const auto append = [](std::string* text, const Guarantee& part) { *text += part.ToString(); };
  std::string text = event_ ? event_->Text().ToString() : absl::StrJoin(parts(), " + ", append);
  if (!event_ && rate_ < 1) text = Concat("(", text, ")");
  if (per_sample_ > 1) text += Concat(",per-sample=", per_sample_);
  if (rate_ < 1) text += Concat(",", internal::accounting::Field::Up("sample", rate_).ToString());
  if (count_ > 1) text += Concat(",count=", count_);
  return text;
}

}  // namespace optnoise
