// The only file that includes CLI11, which is slow to compile.
#include "optnoise/tools/cli/run.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <exception>
#include <iostream>
#include <sstream>

#include "optnoise/lib/support/status.h"
#include "optnoise/tools/cli/options/command.h"
#include "optnoise/tools/cli/output/messages.h"

namespace optnoise::cli {
namespace {

constexpr size_t kHelpWidth = 96;
constexpr size_t kHelpIndent = 34;

std::string Wrap(const std::string& text, size_t width) {
  std::string wrapped = text;
  size_t line_start = 0;
  size_t last_space = 0;
  for (size_t i = 0; i < wrapped.size(); ++i) {
    if (wrapped[i] == '\n') line_start = i + 1;
    if (wrapped[i] == ' ') last_space = i;
    if (i >= line_start + width && last_space > line_start) {
      wrapped[last_space] = '\n';
      line_start = last_space + 1;
    }
  }
  return wrapped;
}

// Newer versions of CLI11 would wrap a footer again, and break its examples.
template <class Formatter>
void KeepFootersAsWritten([[maybe_unused]] Formatter& formatter) {
  if constexpr (requires { formatter.enable_footer_formatting(false); }) {
    formatter.enable_footer_formatting(false);
  }
}

void Declare(const Option::Usage& option, CLI::App& app) {
  const std::string help = Wrap(option.help, kHelpWidth - kHelpIndent);
  if (option.value.empty()) {
    app.add_flag(option.names, help)->disable_flag_override();
    return;
  }
  CLI::Option* declared = app.add_option(option.names, CLI::callback_t(), help);
  declared->type_name(option.value)->required((option.traits & Option::kRequired) != 0);
  if ((option.traits & Option::kRepeated) == 0) return;
  declared->take_all();
  if (!option.names.starts_with('-')) declared->expected(1, -1)->allow_extra_args();
}

void Declare(const Command& command, CLI::App& app) {
  std::string footer = command.details.empty() ? "" : Wrap(command.details, kHelpWidth) + "\n\n";
  if (!command.examples.empty()) footer += command.examples.size() > 1 ? "Examples:" : "Example:";
  for (const std::string& example : command.examples) footer += "\n  " + example;
  app.footer(footer);
  app.require_subcommand(0, 1);
  if (command.run) {
    for (const Option* option : command.run.options().all()) Declare(option->usage(), app);
  }
  for (const Command& inner : command.subcommands) {
    Declare(inner, *app.add_subcommand(inner.name, inner.summary)->group("Commands"));
  }
}

absl::Status Dispatch(const Command& command, const CLI::App& app) {
  for (const Command& inner : command.subcommands) {
    const CLI::App& chosen = *app.get_subcommand(inner.name);
    if (chosen.parsed()) return Dispatch(inner, chosen);
  }
  if (!command.run) return Invalid("name a command\n\n", app.help());
  for (Option* option : command.run.options().all()) {
    for (const std::string& text : app.get_option(option->name())->results()) {
      OPTNOISE_RETURN_IF_ERROR(option->Give(text));
    }
  }
  const std::vector<std::string> inputs = command.run.options().FilesRead();
  if (std::count(inputs.begin(), inputs.end(), "-") > 1) {
    return Invalid("only one file can come from standard input");
  }
  return command.run();
}

absl::Status ParseAndRun(int argc, const char* const* argv) {
  const Command root = {
      .name = "optnoise",
      .summary = "Differential privacy with the least noise, sampled exactly",
      .details =
          "'optnoise COMMAND --help' explains a command. The exit status is 0 when done, 2 for bad "
          "arguments or input, 3 when the budget refuses, and 1 otherwise.",
      .examples = {"optnoise compare --epsilon 1,4,10"},
      .subcommands = AllCommands()};
  CLI::App app(root.summary, root.name);
  app.get_formatter()->column_width(kHelpIndent);
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  app.get_formatter()->label("REQUIRED", "(required)");
  KeepFootersAsWritten(*app.get_formatter());
  app.set_version_flag("--version", "optnoise " OPTNOISE_VERSION);
  Declare(root, app);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return absl::OkStatus();
  } catch (const CLI::ParseError& error) {
    return Invalid(error.what(), " (see --help)");
  }
  return Dispatch(root, app);
}

}  // namespace

int Run(int argc, const char* const* argv) {
  absl::Status status;
  try {
    status = ParseAndRun(argc, argv);
  } catch (const std::bad_alloc&) {
    status = absl::InternalError("out of memory");
  } catch (const std::exception& error) {
    status = absl::InternalError(error.what());
  }
  std::cout.flush();
  if (status.ok()) return 0;
  std::cerr << "optnoise: " << WithOptionNames(Concat(status.message())) << '\n';
  if (absl::IsInvalidArgument(status)) return 2;
  return absl::IsResourceExhausted(status) ? 3 : 1;
}

}  // namespace optnoise::cli
