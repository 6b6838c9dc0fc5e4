#include <absl/strings/str_format.h>

#include <algorithm>
#include <cstdio>
#include <map>

#include "optnoise/lib/support/status.h"
#include "optnoise/lib/tables/csv/csv_writer.h"
#include "optnoise/lib/tables/csv/totals_check.h"
#include "optnoise/mechanisms/response/randomized_response.h"
#include "optnoise/tools/cli/files/shuffler.h"
#include "optnoise/tools/cli/options/command.h"
#include "optnoise/tools/cli/options/table_options.h"
#include "optnoise/tools/cli/output/output.h"
#include "optnoise/tools/cli/surveys/survey_options.h"
#include "optnoise/tools/cli/tables/table_input.h"

namespace optnoise::cli {
namespace {

struct RespondOptions : Options {
  InputFile file{this, "file", "The table, or - for standard input", Option::kRequired};
  Single<std::string> column{
      this, {"--column", "A", "The column of answers", Option::kRequired}, AsSurveyColumn()};
  List<std::string> keep{this, {"--keep", "C[,D]", "Public columns to copy"}, AsText()};
  SurveyOptions survey{this};
  TableOptions table{this};
  OutputFile output = OutputOption(this);
};

// The table's columns in the file's order. Column 0 holds the answers, and the rest are kept.
absl::StatusOr<std::vector<size_t>> ColumnsToWrite(const TableReader& table) {
  std::map<size_t, size_t> by_position;
  for (size_t column = 0; column < table.columns().size(); ++column) {
    if (column > 0 && table.position(column) == table.position(0)) {
      return Invalid("--keep names the column '", table.columns()[0],
                     "', which would publish the true answers");
    }
    by_position.emplace(table.position(column), column);
  }
  std::vector<size_t> order;
  order.reserve(by_position.size());
  for (const auto& entry : by_position) order.push_back(entry.second);
  return order;
}

// Rows wait here, so that their answers are randomized many at a time.
class AnswerBatch {
 public:
  AnswerBatch(const Categories& categories, const RandomizedResponse& survey,
              std::vector<size_t> order)
      : categories_(categories), survey_(survey), order_(std::move(order)) {}

  absl::Status Add(const TableReader& table) {
    const absl::StatusOr<int32_t> answer = categories_.Find(table.Text(0));
    if (!answer.ok()) return table.CellError(0, Concat(answer.status().message()));
    answers_.push_back(*answer);
    for (const size_t column : order_) {
      if (column != 0) kept_ += table.Text(column);
      kept_ends_.push_back(kept_.size());
    }
    return absl::OkStatus();
  }

  bool full() const {
    constexpr size_t kRoom = size_t{1} << 18;
    return kept_.size() + answers_.size() * (categories_.size() + order_.size()) >= kRoom;
  }

  absl::Status MoveTo(Shuffler& lines) {
    OPTNOISE_ASSIGN_OR_RETURN(const Reports reports, survey_.Respond(answers_));
    size_t start = 0;
    std::string line;
    for (size_t row = 0; row < reports.size(); ++row) {
      OPTNOISE_ASSIGN_OR_RETURN(const std::string report, categories_.WriteReport(reports[row]));
      line.clear();
      for (size_t i = 0; i < order_.size(); ++i) {
        const size_t end = kept_ends_[row * order_.size() + i];
        if (order_[i] != 0) {
          AppendCsvText(std::string_view(kept_).substr(start, end - start), line);
        } else if (report.empty()) {
          line += R"("")";  // An empty report is a value, unlike an empty cell.
        } else {
          AppendCsvText(report, line);
        }
        line += ',';
        start = end;
      }
      line.back() = '\n';
      OPTNOISE_RETURN_IF_ERROR(lines.Add(line));
    }
    answers_.clear();
    kept_.clear();
    kept_ends_.clear();
    return absl::OkStatus();
  }

 private:
  const Categories& categories_;
  const RandomizedResponse& survey_;
  std::vector<size_t> order_;
  std::vector<int32_t> answers_;
  std::string kept_;
  std::vector<size_t> kept_ends_;
};

absl::Status RunRespond(const RespondOptions& options) {
  OPTNOISE_ASSIGN_OR_RETURN(const SurveyQuestion survey, options.survey.Read());
  OPTNOISE_ASSIGN_OR_RETURN(const RandomizedResponse mechanism,
                            MakeRandomizedResponse(survey.request));
  std::vector<std::string> columns = *options.keep;
  columns.insert(columns.begin(), *options.column);
  OPTNOISE_ASSIGN_OR_RETURN(Output output, Output::Open(options.output));
  OPTNOISE_ASSIGN_OR_RETURN(TableReader table,
                            OpenTable(*options.file, columns, options.table.format()));
  OPTNOISE_ASSIGN_OR_RETURN(const std::vector<size_t> order, ColumnsToWrite(table));

  std::string header;
  for (const size_t column : order) {
    AppendCsvText(table.columns()[column], header);
    header += ',';
  }
  header.back() = '\n';
  output.Write(header);
  Shuffler lines;
  AnswerBatch batch(survey.categories, mechanism, order);
  TotalsCheck totals(TotalsCheck::Rows::kRaw, table, {0});
  while (table.Next()) {
    OPTNOISE_RETURN_IF_ERROR(totals.See());
    OPTNOISE_RETURN_IF_ERROR(batch.Add(table));
    if (batch.full()) OPTNOISE_RETURN_IF_ERROR(batch.MoveTo(lines));
  }
  OPTNOISE_RETURN_IF_ERROR(table.status());
  OPTNOISE_RETURN_IF_ERROR(totals.Finish());
  OPTNOISE_RETURN_IF_ERROR(batch.MoveTo(lines));
  OPTNOISE_RETURN_IF_ERROR(lines.Drain([&output](std::string_view some) { output.Write(some); }));
  OPTNOISE_RETURN_IF_ERROR(output.Commit());
  if (table.named_width() == 1 && table.skipped_rows() > 0) {
    absl::FPrintF(
        stderr,
        "Blank lines between the answers were skipped (%d). If they are people who did not "
        "answer, give them a category such as 'none'.\n",
        table.skipped_rows());
  }
  const ResponseProtocol& protocol = mechanism.protocol();
  absl::FPrintF(stderr,
                "Randomized with the %s protocol at epsilon %g. Pass the same --categories, "
                "--epsilon and --protocol to 'optnoise estimate'.\n",
                std::string(ProtocolName(protocol.kind())), protocol.epsilon());
  return absl::OkStatus();
}

}  // namespace

Command RespondCommand() {
  return {
      .name = "respond",
      .summary = "Randomize the answers to a survey question",
      .details =
          "Writes the reports and the kept columns as CSV, and no others. The rows come in a "
          "random "
          "order, since the place of a row in a sorted file would give its answer away. A "
          "report is one category or a set such as a|c, spelled as in --categories. Answers match "
          "whatever their letter case and surrounding spaces. Nothing is written until every "
          "answer has passed that check.\n\n"
          "Each row's answer is protected at epsilon. The kept columns are published as they are, "
          "and randomizing the same answers again spends epsilon again.",
      .examples = {"optnoise respond answers.csv --column smokes --categories yes,no --epsilon 1 "
                   "-o reports.csv"},
      .run = RunRespond};
}

}  // namespace optnoise::cli
