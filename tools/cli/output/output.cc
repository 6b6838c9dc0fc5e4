#include "optnoise/tools/cli/output/output.h"

#include "optnoise/lib/support/status.h"

namespace optnoise::cli {

OutputFile OutputOption(Options* group) {
  return {group, "-o,--output", "Write here instead of to standard output"};
}

absl::StatusOr<Output> Output::Open(const OutputFile& option) {
  OPTNOISE_ASSIGN_OR_RETURN(Destination destination,
                            Destination::Open(option.value_or("-"), option.command().FilesRead()));
  return Output(std::move(destination));
}

void Output::Write(std::string_view text) {
  if (status_.ok()) status_ = released_ ? destination_.Write(text) : staged_.Write(text);
}

absl::Status Output::SendStaged() {
  OPTNOISE_RETURN_IF_ERROR(destination_.Reserve(staged_.size()));
  if (hook_) OPTNOISE_RETURN_IF_ERROR(hook_());
  std::string block(size_t{1} << 18, '\0');
  while (true) {
    OPTNOISE_ASSIGN_OR_RETURN(const size_t count, staged_.Read(block.data(), block.size()));
    if (count == 0) return absl::OkStatus();
    OPTNOISE_RETURN_IF_ERROR(destination_.Write({block.data(), count}));
  }
}

absl::Status Output::SendStagedOnce() {
  if (status_.ok() && !std::exchange(released_, true)) status_ = SendStaged();
  return status_;
}

absl::Status Output::Release() { return hook_ ? status_ : SendStagedOnce(); }

absl::Status Output::Commit() {
  OPTNOISE_RETURN_IF_ERROR(SendStagedOnce());
  return destination_.Finish();
}

}  // namespace optnoise::cli
