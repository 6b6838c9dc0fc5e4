// Where a result goes: standard output, a device or pipe, or a file that is replaced in one step.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "optnoise/tools/cli/files/file.h"

namespace optnoise::cli {

class Destination {
 public:
  // "-" is standard output. Refuses any of `inputs`, under whatever name or link.
  static absl::StatusOr<Destination> Open(const std::string& path,
                                          const std::vector<std::string>& inputs);

  // Finds out early if the disk has no room for this much.
  absl::Status Reserve(int64_t bytes) const;
  absl::Status Write(std::string_view bytes) const { return file_.Write(bytes); }
  bool IsSame(const Destination& other) const {
    return target_.empty() ? other.target_.empty() && file_.name() == other.file_.name()
                           : target_ == other.target_;
  }
  bool on_terminal() const;
  // Until this call, a file keeps its old contents or stays absent.
  absl::Status Finish();

 private:
  struct RemoveDraft {
    void operator()(std::string* path) const;
  };
  absl::Status OpenDraft(const std::string& path);

  File file_;
  std::string target_;  // The file that the draft replaces. Empty for a stream.
  std::unique_ptr<std::string, RemoveDraft> draft_;  // Its path, once it has one.
};

}  // namespace optnoise::cli
