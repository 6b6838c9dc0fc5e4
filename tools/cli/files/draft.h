// What files and folders that appear in one step have in common.
#pragma once

#include <absl/status/status.h>

#include <filesystem>
#include <memory>
#include <string>

namespace optnoise::cli {

struct RemoveDraft {
  void operator()(std::filesystem::path* path) const;
};
// The path of a file or folder that is removed unless it was given its real name.
using Draft = std::unique_ptr<std::filesystem::path, RemoveDraft>;

// The absolute path behind any symbolic links, which need not exist yet.
std::filesystem::path FollowLinks(const std::string& start);
// A fresh name in the same folder.
std::filesystem::path DraftPath(const std::filesystem::path& target);

// False if no other file or folder can be renamed to this one: it is a mount point, or its folder
// is sticky and it is another user's, or its folder only grows.
bool CanBeReplaced(const std::filesystem::path& target);
// Gives an open draft the owner, group and permissions of what it replaces, if that is allowed.
bool CopyAccess(const std::filesystem::path& target, int draft);

// Renames the draft, and syncs the folder. The result may be paid for, so on failure the draft is
// kept and the error says where.
absl::Status PutInPlace(Draft draft, const std::filesystem::path& target);

// From errno. Anything but a full disk is a bad argument.
absl::Status CannotWrite(const std::string& path);

}  // namespace optnoise::cli
