#include "optnoise/tools/cli/options/option.h"

#include <absl/strings/ascii.h>

#include "optnoise/tools/cli/options/parsers.h"

namespace optnoise::cli {

std::vector<std::string> Options::FilesRead() const {
  std::vector<std::string> paths;
  for (const Option* option : all()) {
    for (std::string& path : option->FilesRead()) paths.push_back(std::move(path));
  }
  return paths;
}

Option::Option(Options* group, Usage usage, unsigned traits)
    : command_(*group->command_), usage_(std::move(usage)) {
  usage_.traits |= traits;
  group->command_->all_.push_back(this);
}

absl::Status Option::Give(std::string_view text) {
  OPTNOISE_RETURN_IF_ERROR(Parse(text));
  given_ = true;
  return absl::OkStatus();
}

absl::StatusOr<std::vector<std::string>> SplitList(std::string_view name, std::string_view text) {
  std::vector<std::string> items(1);
  bool quoted = false;
  for (const char character : text) {
    const bool at_start = items.back().find_first_not_of(' ') == std::string::npos;
    if (character == '"' && (quoted || at_start)) {
      quoted = !quoted;
    } else if (character == ',' && !quoted) {
      items.emplace_back();
    } else {
      items.back() += character;
    }
  }
  if (quoted) return Invalid(name, " has a quote that is never closed");
  for (std::string& item : items) {
    absl::StripAsciiWhitespace(&item);
    if (item.empty()) return Invalid(name, " has an empty item");
  }
  return items;
}

InputFile::InputFile(Options* group, std::string names, std::string help, unsigned traits)
    : Single(group, {std::move(names), "FILE", std::move(help), traits}, AsText()) {}

std::vector<std::string> InputFile::FilesRead() const {
  if (!given()) return {};
  return {**this};
}

InputFiles::InputFiles(Options* group, std::string names, std::string help)
    : Repeated(group, {std::move(names), "FILE", std::move(help)}, AsText()) {}

OutputFile::OutputFile(Options* group, std::string names, std::string help)
    : Single(group, {std::move(names), "FILE", std::move(help)}, AsText()) {}

}  // namespace optnoise::cli
