// A command, described as a value.
//
//   Command ShowCommand() {
//     return {.name = "show",
//             .summary = "Print a table's totals",
//             .examples = {"optnoise show sales.csv --column units"},
//             .options = Join({{{"file", "FILE", "The table", Option::kRequired},
//                               {"--column", "A[,B]", "Which columns", Option::kRepeated}},
//                              TableOptions(), ReportOptions()}),
//             .run = RunShow};
//   }
#pragma once

#include <absl/status/status.h>

#include <initializer_list>
#include <string>
#include <vector>

namespace optnoise::cli {

class Arguments;

struct Option {
  enum Trait : unsigned { kRequired = 1, kRepeated = 2, kWritten = 4 };

  std::string name;  // "--epsilon", "-o,--output", or a word without dashes for a positional.
  // What help calls the value; empty for a flag. Output never overwrites a "FILE" that is not
  // kWritten, nor the file that a "LOSS" names.
  std::string value;
  std::string help;
  unsigned traits = 0;
};
using Options = std::vector<Option>;

inline Options Join(std::initializer_list<Options> groups) {
  Options all;
  for (const Options& group : groups) all.insert(all.end(), group.begin(), group.end());
  return all;
}

struct Command {
  std::string name;
  std::string summary;       // One line.
  std::string details = {};  // Paragraphs for the command's own help, which wraps them.
  std::vector<std::string> examples = {};
  Options options = {};
  // InvalidArgument exits with 2, ResourceExhausted with 3 and any other error with 1.
  absl::Status (*run)(const Arguments&) = nullptr;
  std::vector<Command> subcommands = {};  // In place of `run`.
};

std::vector<Command> AllCommands();

}  // namespace optnoise::cli
