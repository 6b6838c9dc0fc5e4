// A folder of results that appears whole or not at all.
//
//   OPTNOISE_ASSIGN_OR_RETURN(OutputFolder folder, OutputFolder::Open(path));  // Before the work.
//   folder.Add("visits.csv", std::move(text));
//   return folder.Commit();
#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "optnoise/tools/cli/files/draft.h"

namespace optnoise::cli {

class OutputFolder {
 public:
  // The folder must be absent or empty, so no file is ever lost. Refuses what cannot be written.
  static absl::StatusOr<OutputFolder> Open(const std::string& path);

  // Runs once there is room for every file, before any byte of them leaves memory. If it fails,
  // none does.
  void BeforeRelease(std::function<absl::Status()> hook) { hook_ = std::move(hook); }
  // The name is new, and holds no slash.
  void Add(std::string name, std::string content) {
    files_.emplace_back(std::move(name), std::move(content));
  }
  absl::Status Commit();

 private:
  OutputFolder(std::string name, std::filesystem::path target)
      : name_(std::move(name)), target_(std::move(target)) {}
  absl::StatusOr<Draft> MakeDraft() const;

  std::string name_;  // As typed.
  std::filesystem::path target_;
  std::function<absl::Status()> hook_;
  std::vector<std::pair<std::string, std::string>> files_;
};

}  // namespace optnoise::cli
