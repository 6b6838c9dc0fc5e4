// The text form of a Guarantee.
#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <map>
#include <optional>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/numbers/rational.h"
#include "optnoise/lib/privacy/guarantee.h"
#include "optnoise/lib/support/status.h"

namespace optnoise {
namespace {

using internal::DefaultFloatingPoint;

// The key=value pairs of an event. Reading one removes it, and the first fault is kept.
class EventFields {
 public:
  explicit EventFields(const std::string& text) {
    for (const absl::string_view field : absl::StrSplit(text, ',', absl::SkipWhitespace())) {
      const std::pair<std::string, std::string> pair =
          absl::StrSplit(field, absl::MaxSplits('=', 1));
      const std::string key(absl::StripAsciiWhitespace(pair.first));
      if (!fields_.emplace(key, absl::StripAsciiWhitespace(pair.second)).second) {
        status_.Update(Invalid(key, " is given twice"));
      }
    }
  }

  bool Has(const std::string& key) const { return fields_.count(key) > 0; }

  double Number(const std::string& key, Rounding rounding = Rounding::kUp) {
    return Rounded(key, Take(key), rounding);
  }

  double Reciprocal(const std::string& key) {
    const Rational value = Exact(key, Take(key));
    if (value * static_cast<int64_t>(Guarantee::kMostStrength) >= 1) {
      return ToDouble(1 / value, Rounding::kUp);
    }
    status_.Update(Invalid(key, " must be at least ", 1 / Guarantee::kMostStrength));
    return 0;
  }

  int64_t Whole(const std::string& key) {
    const Rational value = Exact(key, Take(key));
    if (denominator(value) == 1 && value >= 1 && value <= Guarantee::kMostCount) {
      return static_cast<int64_t>(numerator(value));
    }
    status_.Update(Invalid(key, " must be a whole number from 1 to 10^15"));
    return 1;
  }

  std::vector<double> List(const std::string& key) {
    std::vector<double> values;
    const std::string text = Take(key);
    for (const absl::string_view item : absl::StrSplit(text, ';')) {
      values.push_back(Rounded(key, std::string(item), Rounding::kNearest));
    }
    return values;
  }

  // A stray key comes first, since a misspelling also makes a key go missing.
  absl::Status Finish() const {
    if (fields_.empty()) return status_;
    return Invalid("'", fields_.begin()->first.substr(0, 40), "' is not one of its parameters (",
                   absl::StrJoin(asked_, ", "), ")");
  }

 private:
  std::string Take(const std::string& key) {
    asked_.push_back(key);
    auto field = fields_.extract(key);
    if (field.empty()) status_.Update(Invalid(key, " is missing"));
    return field.empty() ? "1" : field.mapped();
  }

  Rational Exact(const std::string& key, const std::string& text) {
    absl::StatusOr<Rational> value = ParseRational(text);
    if (!value.ok()) status_.Update(Invalid(key, " must be a number"));
    if (value.ok() && *value < 0) status_.Update(Invalid(key, " must not be negative"));
    return value.value_or(1);
  }

  double Rounded(const std::string& key, const std::string& text, Rounding rounding) {
    const Rational exact = Exact(key, text);
    const double value = ToDouble(exact, rounding);
    if (value == 0 && exact != 0) status_.Update(Invalid(key, " is too small to tell from 0"));
    return value;
  }

  std::map<std::string, std::string> fields_;
  std::vector<std::string> asked_;
  absl::Status status_;
};

std::optional<Guarantee> ReadFamily(std::string_view name, EventFields& fields) {
  if (name == "nothing") return Guarantee();
  if (name == "gaussian") return Guarantee::Gaussian(fields.Reciprocal("sigma"));
  if (name == "gdp") return Guarantee::Gaussian(fields.Number("mu"));
  if (name == "laplace" && !fields.Has("epsilon")) {
    return Guarantee::Laplace(fields.Reciprocal("scale"));
  }
  if (name == "shaped") {
    const double width = fields.Number("width", Rounding::kNearest);
    return Guarantee::Shaped(static_cast<float>(std::min(width, 1e30)), fields.List("slopes"));
  }
  if (name == "curve") return Guarantee::Curve(fields.List("corners"));
  const double epsilon = fields.Number("epsilon");
  const auto gamma = [&] { return fields.Number("gamma", Rounding::kNearest); };
  // The nearest double, so that an event's delta equals the same text given as a question.
  const auto delta = [&] { return fields.Number("delta", Rounding::kNearest); };
  if (name == "laplace") return Guarantee::Laplace(epsilon);
  if (name == "geometric") return Guarantee::Geometric(epsilon, fields.Number("steps"));
  if (name == "staircase") return Guarantee::Staircase(epsilon, gamma());
  if (name == "dp") return Guarantee::Dp(epsilon, fields.Has("delta") ? delta() : 0);
  if (name == "truncated-laplace") return Guarantee::TruncatedLaplace(epsilon, delta());
  if (name == "truncated-staircase") {
    const double shape = gamma();
    return Guarantee::TruncatedStaircase(epsilon, shape, delta());
  }
  if (name == "response") return Guarantee::Response(epsilon, fields.Whole("categories"));
  if (name == "unary-response") return Guarantee::UnaryResponse(epsilon);
  if (name == "subset-response") {
    const int64_t categories = fields.Whole("categories");
    return Guarantee::SubsetResponse(epsilon, categories, fields.Whole("size"));
  }
  return std::nullopt;
}

absl::StatusOr<Guarantee> ReadEvent(const std::string& event, Neighbours neighbours) {
  const std::pair<std::string, std::string> parts = absl::StrSplit(event, absl::MaxSplits(':', 1));
  EventFields fields(parts.second);
  std::optional<Guarantee> guarantee =
      ReadFamily(std::string(absl::StripAsciiWhitespace(parts.first)), fields);
  if (!guarantee) {
    return Invalid(
        "an event is gaussian:sigma=S, laplace:scale=B, staircase:epsilon=E,gamma=G, gdp:mu=M, "
        "dp:epsilon=E,delta=D or response:epsilon=E,categories=K, with optional ,count=N and "
        ",sample=Q");
  }
  if (neighbours == Neighbours::kReplace) guarantee = guarantee->Under(neighbours);
  if (fields.Has("per-sample")) guarantee = guarantee->Repeated(fields.Whole("per-sample"));
  if (fields.Has("sample")) guarantee = guarantee->Sampled(fields.Number("sample"));
  if (fields.Has("count")) guarantee = guarantee->Repeated(fields.Whole("count"));
  OPTNOISE_RETURN_IF_ERROR(fields.Finish());
  OPTNOISE_RETURN_IF_ERROR(guarantee->Check());
  return *guarantee;
}

std::string FamilyText(const Guarantee& guarantee) {
  using Kind = Guarantee::Kind;
  const Guarantee::Parameters& p = guarantee.parameters();
  const std::string epsilon = Concat(":epsilon=", p.epsilon);
  const std::string table = absl::StrJoin(
      guarantee.table(), ";", [](std::string* text, double value) { *text += Concat(value); });
  switch (guarantee.kind()) {
    case Kind::kNothing:
      break;
    case Kind::kGaussian:
      return Concat("gdp:mu=", p.mu);
    case Kind::kLaplace:
      return Concat("laplace", epsilon);
    case Kind::kGeometric:
      return Concat("geometric", epsilon, ",steps=", p.steps);
    case Kind::kStaircase:
      return Concat("staircase", epsilon, ",gamma=", p.gamma);
    case Kind::kTruncatedLaplace:
      return Concat("truncated-laplace", epsilon, ",delta=", p.delta);
    case Kind::kTruncatedStaircase:
      return Concat("truncated-staircase", epsilon, ",gamma=", p.gamma, ",delta=", p.delta);
    case Kind::kDp:
      return Concat("dp", epsilon, ",delta=", p.delta);
    case Kind::kResponse:
      return Concat("response", epsilon, ",categories=", p.categories);
    case Kind::kUnaryResponse:
      return Concat("unary-response", epsilon);
    case Kind::kSubsetResponse:
      return Concat("subset-response", epsilon, ",categories=", p.categories, ",size=", p.size);
    case Kind::kShaped:
      return Concat("shaped:width=", p.size, ",slopes=", table);
    case Kind::kCurve:
      return Concat("curve:corners=", table);
  }
  return "nothing:";
}

}  // namespace

absl::StatusOr<Guarantee> Guarantee::Parse(std::string_view event, Neighbours neighbours) {
  constexpr size_t kMostEventLength = 2'000'000;
  constexpr size_t kMostQuoted = 120;
  const DefaultFloatingPoint environment;
  absl::StatusOr<Guarantee> guarantee =
      event.size() > kMostEventLength
          ? Invalid("it is longer than ", kMostEventLength, " characters")
          : ReadEvent(absl::AsciiStrToLower(std::string(event)), neighbours);
  if (guarantee.ok()) return guarantee;
  return Invalid("event '", event.substr(0, kMostQuoted), event.size() > kMostQuoted ? "..." : "",
                 "': ", guarantee.status().message());
}

std::string Guarantee::ToString() const {
  std::string text = FamilyText(*this);
  if (per_sample_ > 1) text += Concat(",per-sample=", per_sample_);
  if (rate_ < 1) text += Concat(",sample=", rate_);
  if (count_ > 1) text += Concat(",count=", count_);
  return text;
}

}  // namespace optnoise
