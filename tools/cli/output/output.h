// A command's result, held back until it is complete.
//
//   OPTNOISE_ASSIGN_OR_RETURN(Output output, Output::Open(options.output));  // Before the work.
//   output.BeforeRelease([&] { return ledger.Charge(cost); });
//   output.Write(text);
//   return output.Commit();
//
// An output that is dropped without Commit leaves nothing behind.
#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <string>
#include <string_view>

#include "optnoise/tools/cli/files/destination.h"
#include "optnoise/tools/cli/files/spool.h"
#include "optnoise/tools/cli/options/option.h"

namespace optnoise::cli {

OutputFile OutputOption(Options* group);  // -o

class Output {
 public:
  // The file that `option` names, or else standard output. It may not be one that is read.
  static absl::StatusOr<Output> Open(const OutputFile& option);

  // Runs once, before any readable byte of the result leaves memory. If it fails, none does.
  void BeforeRelease(std::function<absl::Status()> hook) { hook_ = std::move(hook); }

  // A failure is kept, and returned by status() and Commit().
  void Write(std::string_view text);
  const absl::Status& status() const { return status_; }
  bool SharesDestination(const Output& other) const {
    return destination_.IsSame(other.destination_);
  }
  bool on_terminal() const { return destination_.on_terminal(); }

  // Optional, for a long result once every check has passed: lets later writes through without
  // staging, unless there is a hook, which waits until the whole result is known to have room. A
  // file still appears only at Commit.
  absl::Status Release();
  absl::Status Commit();

 private:
  explicit Output(Destination destination) : destination_(std::move(destination)) {}
  absl::Status SendStaged();
  absl::Status SendStagedOnce();

  Destination destination_;
  Spool staged_;
  std::function<absl::Status()> hook_;
  bool released_ = false;
  absl::Status status_;
};

}  // namespace optnoise::cli
