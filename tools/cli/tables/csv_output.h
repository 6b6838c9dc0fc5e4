// A command's output as CSV.
//
//   CsvOutput csv(output);
//   csv.Text(name).Number(noisy).EndRow();
//   return csv.Commit();
#pragma once

#include <absl/status/status.h>

#include <string_view>

#include "optnoise/lib/tables/csv/csv_writer.h"
#include "optnoise/tools/cli/output/output.h"

namespace optnoise::cli {

class CsvOutput : public CsvWriter {
 public:
  explicit CsvOutput(Output& output)
      : CsvWriter([&output](std::string_view text) { output.Write(text); }), output_(output) {}

  absl::Status Commit() {
    Flush();
    return output_.Commit();
  }

 private:
  Output& output_;
};

}  // namespace optnoise::cli
