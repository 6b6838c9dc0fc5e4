#include "optnoise/tools/cli/output/messages.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <iostream>

namespace optnoise::cli {

std::string WithOptionNames(std::string_view message,
                            std::initializer_list<std::string_view> settings) {
  std::string text(message);
  for (const std::string_view setting : settings) {
    std::string option = "--" + std::string(setting);
    std::replace(option.begin(), option.end(), '_', '-');
    for (size_t at = text.find(setting); at != std::string::npos; at = text.find(setting, at + 1)) {
      // Only a whole word: a path, or a column's name in quotes, stays as it is.
      const char next = text[at + setting.size()];
      if ((at == 0 || text[at - 1] == ' ') && !absl::ascii_isalnum(next) && next != '_') {
        text.replace(at, setting.size(), option);
      }
    }
  }
  return text;
}

void PrintNotice(std::string_view notice) { std::cerr << WithOptionNames(notice) << '\n'; }

}  // namespace optnoise::cli
