// Typed options. A command's options are the members of a struct, each declared once with its help
// and its parser, and all are parsed before the command runs.
//
//   struct ShowOptions : Options {
//     InputFile file{this, "file", "The table", Option::kRequired};
//     List<std::string> columns{this, {"--column", "A[,B]", "Which columns"}, AsText()};
//     Single<int64_t> top{this, {"--top", "N", "How many rows (default 10)"}, AsCount()};
//     Flag totals{this, "--totals", "Add a line of totals"};
//     TableOptions table{this};  // A group that commands share.
//   };
//
//   if (options.totals) Show(*options.file, *options.columns, options.top.value_or(10));
#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "optnoise/lib/support/status.h"

namespace optnoise::cli {

class Option;

// The base of a command's options, and of a group within them. Help keeps the members' order.
class Options {
 public:
  Options() = default;
  explicit Options(Options* parent) : command_(parent->command_) {}
  Options(const Options&) = delete;
  Options& operator=(const Options&) = delete;
  virtual ~Options() = default;

  // Of the whole command, whichever group is asked.
  const std::vector<Option*>& all() const { return command_->all_; }
  std::vector<std::string> FilesRead() const;  // "-" is standard input.

 private:
  friend class Option;

  Options* command_ = this;
  std::vector<Option*> all_;
};

class Option {
 public:
  enum Trait : unsigned { kRequired = 1, kRepeated = 2 };

  struct Usage {
    std::string names;  // "--epsilon", "-o,--output", or a word without dashes for a positional.
    std::string value;  // What help calls the value. Empty for a flag.
    std::string help;
    unsigned traits = 0;
  };

  Option(const Option&) = delete;
  Option& operator=(const Option&) = delete;
  virtual ~Option() = default;

  const Usage& usage() const { return usage_; }
  std::string name() const { return usage_.names.substr(usage_.names.rfind(',') + 1); }
  const Options& command() const { return command_; }
  bool given() const { return given_; }
  explicit operator bool() const { return given_; }

  // Takes the text of one occurrence. An error names the option.
  absl::Status Give(std::string_view text);
  // Output never overwrites these.
  virtual std::vector<std::string> FilesRead() const { return {}; }

 protected:
  Option(Options* group, Usage usage, unsigned traits = 0);

 private:
  virtual absl::Status Parse(std::string_view text) = 0;

  const Options& command_;
  Usage usage_;
  bool given_ = false;
};

// parsers.h has the usual ones.
template <class T>
using Parser = std::function<absl::StatusOr<T>(std::string_view name, std::string_view text)>;

class Flag : public Option {
 public:
  Flag(Options* group, std::string names, std::string help)
      : Option(group, {std::move(names), "", std::move(help)}) {}

 private:
  absl::Status Parse(std::string_view /*text*/) override { return absl::OkStatus(); }
};

// Given at most once, and read like a std::optional.
template <class T>
class Single : public Option {
 public:
  Single(Options* group, Usage usage, Parser<T> parser)
      : Option(group, std::move(usage)), parser_(std::move(parser)) {}

  const std::optional<T>& optional() const { return value_; }
  const T& operator*() const { return value_.value(); }  // NOLINT(*-unchecked-optional-access)
  const T* operator->() const { return &**this; }
  T value_or(T fallback) const { return value_.value_or(std::move(fallback)); }

 private:
  absl::Status Parse(std::string_view text) override {
    OPTNOISE_ASSIGN_OR_RETURN(value_, parser_(name(), text));
    return absl::OkStatus();
  }

  Parser<T> parser_;
  std::optional<T> value_;
};

// One value for each occurrence.
template <class T>
class Repeated : public Option {
 public:
  Repeated(Options* group, Usage usage, Parser<T> parser)
      : Option(group, std::move(usage), kRepeated), parser_(std::move(parser)) {}

  const std::vector<T>& operator*() const { return values_; }
  const std::vector<T>* operator->() const { return &values_; }

 protected:
  absl::Status Parse(std::string_view text) override {
    OPTNOISE_ASSIGN_OR_RETURN(T value, parser_(name(), text));
    values_.push_back(std::move(value));
    return absl::OkStatus();
  }

 private:
  Parser<T> parser_;
  std::vector<T> values_;
};

// Splits at commas and trims. An item that holds a comma goes in double quotes.
absl::StatusOr<std::vector<std::string>> SplitList(std::string_view name, std::string_view text);

// The items of all occurrences, as SplitList finds them.
template <class T>
class List : public Repeated<T> {
 public:
  using Repeated<T>::Repeated;

 private:
  absl::Status Parse(std::string_view text) override {
    OPTNOISE_ASSIGN_OR_RETURN(const std::vector<std::string> items, SplitList(this->name(), text));
    for (const std::string& item : items) OPTNOISE_RETURN_IF_ERROR(Repeated<T>::Parse(item));
    return absl::OkStatus();
  }
};

class InputFile : public Single<std::string> {
 public:
  InputFile(Options* group, std::string names, std::string help, unsigned traits = 0);
  std::vector<std::string> FilesRead() const override;
};

class InputFiles : public Repeated<std::string> {
 public:
  InputFiles(Options* group, std::string names, std::string help);
  std::vector<std::string> FilesRead() const override { return **this; }
};

class OutputFile : public Single<std::string> {
 public:
  OutputFile(Options* group, std::string names, std::string help);
};

}  // namespace optnoise::cli
