// Where a result goes: standard output, a device or pipe, or a file.
//
// A file is replaced in one step and keeps its owner, group and permissions. Where that cannot be
// done, as with a file that is mounted into a container, it is overwritten in place.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "optnoise/tools/cli/files/draft.h"
#include "optnoise/tools/cli/files/file.h"

namespace optnoise::cli {

class Destination {
 public:
  // "-" is standard output. Refuses what cannot be written, and any of `inputs` under whatever
  // name or link.
  static absl::StatusOr<Destination> Open(const std::string& path,
                                          const std::vector<std::string>& inputs);

  // Finds out, before anything is paid or written, if this much could not be delivered.
  absl::Status Reserve(int64_t bytes) const { return file_.Reserve(bytes); }
  absl::Status Write(std::string_view bytes) const { return file_.Write(bytes); }
  bool IsSame(const Destination& other) const {
    return target_.empty() ? other.target_.empty() && file_.name() == other.file_.name()
                           : target_ == other.target_;
  }
  bool on_terminal() const;
  // Until this call, a file that is replaced keeps its old contents or stays absent. After it, a
  // file is on disk.
  absl::Status Finish();

 private:
  absl::Status OpenFile(const std::string& path, bool exists);
  absl::Status OpenDraft(const std::string& path);

  File file_;
  std::filesystem::path target_;  // Empty for a stream.
  Draft draft_;                   // Once the draft has a name.
  bool in_place_ = false;
};

}  // namespace optnoise::cli
