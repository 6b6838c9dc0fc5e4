// A command, described as a value.
//
//   absl::Status RunShow(const ShowOptions& options);
//
//   Command ShowCommand() {
//     return {.name = "show",
//             .summary = "Print a table's totals",
//             .examples = {"optnoise show sales.csv --column units"},
//             .run = RunShow};
//   }
#pragma once

#include <absl/status/status.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "optnoise/tools/cli/options/option.h"

namespace optnoise::cli {

// A function, with the options that its parameter's type declares.
class Action {
 public:
  Action() = default;
  template <class Declared>
  Action(absl::Status (*run)(const Declared&)) {  // NOLINT(google-explicit-constructor)
    const auto options = std::make_shared<Declared>();
    options_ = options;
    run_ = [run, options] { return run(*options); };
  }

  explicit operator bool() const { return options_ != nullptr; }
  const Options& options() const { return *options_; }
  absl::Status operator()() const { return run_(); }

 private:
  std::shared_ptr<Options> options_;
  std::function<absl::Status()> run_;
};

struct Command {
  std::string name;
  std::string summary;       // One line.
  std::string details = {};  // Paragraphs for the command's own help, which wraps them.
  std::vector<std::string> examples = {};
  // InvalidArgument exits with 2, ResourceExhausted with 3 and any other error with 1.
  Action run = {};
  std::vector<Command> subcommands = {};  // In place of `run`.
};

std::vector<Command> AllCommands();

}  // namespace optnoise::cli
