// Randomized response and estimation, on numbered or named categories.
#include <algorithm>

#include "optnoise/mechanisms/response/categories.h"
#include "optnoise/mechanisms/response/estimation.h"
#include "optnoise/mechanisms/response/order.h"
#include "optnoise/mechanisms/response/randomized_response.h"
#include "optnoise/tools/python/bindings/cells.h"
#include "optnoise/tools/python/bindings/numbers.h"

namespace optnoise::python {
namespace {

struct Survey {
  RandomizedResponse response;
  std::optional<Categories> names;

  const ResponseProtocol& protocol() const { return response.protocol(); }
};

Survey MakeSurvey(nb::handle epsilon, nb::handle categories, const std::string& protocol) {
  std::optional<Categories> names;
  if (nb::isinstance<nb::list>(categories)) names = Take(Categories::Make(ReadTexts(categories)));
  const ResponseRequest request = {ReadDouble(epsilon, "epsilon", Rounding::kDown),
                                   names ? names->size() : ReadCount(categories, "categories"),
                                   Take(ParseProtocol(protocol))};
  return {Take(MakeRandomizedResponse(request)), std::move(names)};
}

// Calls `use` with 32-bit numbers. One that does not fit becomes -1, which the library refuses.
template <class Use>
auto WithCategoryNumbers(const Array<nb::ro>& array, const Use& use) {
  return WithoutGilIfLong(array.size(), [&] {
    if (const auto narrow = Items<const int32_t>(array)) return use(*narrow);
    const absl::Span<const int64_t> wide = Items<const int64_t>(array).value();
    std::vector<int32_t> numbers(wide.size());
    std::transform(wide.begin(), wide.end(), numbers.begin(), [](int64_t number) {
      return number == static_cast<int32_t>(number) ? static_cast<int32_t>(number) : -1;
    });
    return use(absl::MakeConstSpan(numbers));
  });
}

// Fixed-size reports one after another, or for unary ones a byte for each person and category.
nb::object RespondToNumbers(const Survey& survey, const Array<nb::ro>& given) {
  const ResponseProtocol& protocol = survey.protocol();
  if (protocol.set_size() == 1) {
    return ToNumpy(WithCategoryNumbers(given, [&](absl::Span<const int32_t> answers) {
      std::vector<int32_t> reports(answers.begin(), answers.end());
      Check(survey.response.RespondInPlace(absl::MakeSpan(reports)));
      return reports;
    }));
  }
  Reports reports = WithCategoryNumbers(given, [&](absl::Span<const int32_t> answers) {
    return Take(survey.response.Respond(answers));
  });
  if (protocol.set_size() > 0) return ToNumpy(std::move(reports.members));
  const auto width = static_cast<size_t>(protocol.categories());
  std::vector<uint8_t> marks(reports.size() * width);
  for (size_t person = 0; person < reports.size(); ++person) {
    for (const int32_t member : reports[person]) marks[person * width + member] = 1;
  }
  return ToNumpy(std::move(marks));
}

nb::list RespondToNames(const Survey& survey, nb::handle column) {
  std::vector<std::string> texts = ReadTexts(column);
  const Categories& names = survey.names.value();
  WithoutGilIfLong(texts.size(), [&] {
    std::vector<int32_t> answers(texts.size());
    for (size_t i = 0; i < texts.size(); ++i) {
      const absl::StatusOr<int32_t> answer = names.Find(texts[i]);
      if (!answer.ok()) ColumnPlace{"answers"}.Refuse(i, Concat(answer.status().message()));
      answers[i] = *answer;
    }
    const Reports reports = Take(survey.response.Respond(answers));
    for (size_t i = 0; i < texts.size(); ++i) texts[i] = Take(names.WriteReport(reports[i]));
  });
  nb::list written;
  for (const std::string& text : texts) written.append(ToPythonText(text));
  return written;
}

ReportCounts CountNumbers(const Survey& survey, const Array<nb::ro>& reports) {
  ReportCounts counts(survey.protocol());
  if (survey.protocol().set_size() > 0) {
    Check(WithCategoryNumbers(
        reports, [&](absl::Span<const int32_t> members) { return counts.AddRows(members); }));
    return counts;
  }
  const absl::Span<const uint8_t> marks = Items<const uint8_t>(reports).value();
  std::vector<int64_t> totals(survey.protocol().categories());
  const size_t people = marks.size() / totals.size();
  WithoutGil([&] {
    const uint8_t* mark = marks.data();
    for (size_t person = 0; person < people; ++person) {
      for (int64_t& total : totals) total += *mark++ != 0 ? 1 : 0;
    }
  });
  return Take(ReportCounts::FromCounts(survey.protocol(), static_cast<int64_t>(people), totals));
}

ReportCounts CountNames(const Survey& survey, nb::handle column) {
  const std::vector<std::string> texts = ReadTexts(column);
  const ReleasedGil released;
  ReportCounts counts(survey.protocol());
  std::vector<int32_t> report;
  for (size_t i = 0; i < texts.size(); ++i) {
    absl::Status status = survey.names.value().ReadReport(texts[i], report);
    if (status.ok()) status = counts.Add(report);
    if (!status.ok()) ColumnPlace{"reports"}.Refuse(i, Concat(status.message()));
  }
  return counts;
}

// (share, low, high, projected) for each category, and whether the counts fit the protocol.
nb::tuple EstimateFrom(const ReportCounts& counts, double confidence) {
  nb::list rows;
  for (const ShareEstimate& one :
       Take(WithoutGil([&] { return EstimateShares(counts, confidence); }))) {
    rows.append(nb::make_tuple(one.share, one.low, one.high, one.projected));
  }
  return nb::make_tuple(rows, CountsArePlausible(counts));
}

}  // namespace

void BindSurveys(nb::module_& module) {
  module.def("random_order", [](size_t count) {
    return ToNumpy(Take(WithoutGil([count] { return RandomOrder(count); })));
  });
  nb::class_<ReportCounts>(module, "ReportCounts").def("estimate", EstimateFrom);
  nb::class_<Survey>(module, "Survey")
      .def(
          "__init__",
          [](Survey* self, nb::handle epsilon, nb::handle categories, const std::string& protocol) {
            new (self) Survey(MakeSurvey(epsilon, categories, protocol));
          })
      .def("_respond_to_numbers", RespondToNumbers)
      .def("_respond_to_number",
           [](const Survey& self, int32_t answer) { return Take(self.response.Respond(answer)); })
      .def("_respond_to_names", RespondToNames)
      .def("_count_numbers", CountNumbers)
      .def("_count_names", CountNames)
      .def_prop_ro(
          "protocol", [](const Survey& self) { return ProtocolName(self.protocol().kind()); },
          "'direct', 'unary' or 'subset'.")
      .def_prop_ro(
          "set_size", [](const Survey& self) { return self.protocol().set_size(); },
          "How many categories a report holds, or 0 if that varies.")
      .def_prop_ro(
          "true_rate", [](const Survey& self) { return self.protocol().true_rate(); },
          "The chance that a report holds the true answer.")
      .def_prop_ro(
          "guarantee", [](const Survey& self) { return self.response.guarantee(); },
          "What one answer costs, for account().")
      .def(
          "respondents_needed",
          [](const Survey& self, double margin, double confidence) {
            return Take(RespondentsNeeded(self.protocol(), margin, confidence));
          },
          "margin"_a, "confidence"_a = 0.95, ReleasesGil(),
          "How many people bring half the width of every interval within the margin.");
}

}  // namespace optnoise::python
