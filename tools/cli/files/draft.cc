#include "optnoise/tools/cli/files/draft.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstdio>
#include <system_error>

#include "optnoise/lib/support/linux_calls.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/tools/cli/files/file.h"

namespace optnoise::cli {
namespace {

constexpr int kMostLinks = 40;

bool CopyAccessList(const std::filesystem::path& target, int draft) {
  constexpr const char* kName = "system.posix_acl_access";
  constexpr size_t kMostBytes = 1 << 16;  // Linux's limit.
  std::string list(kMostBytes, '\0');
  const ssize_t size = getxattr(target.c_str(), kName, list.data(), list.size());
  if (size >= 0) return fsetxattr(draft, kName, list.data(), size, 0) == 0;
  fremovexattr(draft, kName);  // The draft may have inherited one from its folder.
  return true;
}

}  // namespace

void RemoveDraft::operator()(std::filesystem::path* path) const {
  std::error_code ignored;
  std::filesystem::remove_all(*path, ignored);
  delete path;
}

std::filesystem::path FollowLinks(const std::string& start) {
  std::error_code error;
  std::filesystem::path path = std::filesystem::absolute(start, error);
  for (int i = 0; i < kMostLinks && std::filesystem::is_symlink(path, error); ++i) {
    path = path.parent_path() / std::filesystem::read_symlink(path, error);
  }
  const std::filesystem::path folder = std::filesystem::canonical(path.parent_path(), error);
  return error ? path : folder / path.filename();
}

std::filesystem::path DraftPath(const std::filesystem::path& target) {
  const auto now = std::chrono::steady_clock::now().time_since_epoch().count();
  return target.parent_path() / Concat("optnoise-", getpid(), "-", now, ".partial");
}

bool CanBeReplaced(const std::filesystem::path& target) {
  struct statx folder {};
  struct statx old {};
  if (statx(AT_FDCWD, target.parent_path().c_str(), 0, STATX_MODE | STATX_UID, &folder) != 0) {
    return true;  // Making the draft will name the cause.
  }
  if ((folder.stx_attributes & STATX_ATTR_APPEND) != 0) return false;
  if (statx(AT_FDCWD, target.c_str(), 0, STATX_UID, &old) != 0) return true;
  constexpr auto kFixed = kStatxMountRoot | STATX_ATTR_APPEND | STATX_ATTR_IMMUTABLE;
  // Root is not exempt, since in a container it may lack the right.
  const bool protected_from_us =
      (folder.stx_mode & S_ISVTX) != 0 && old.stx_uid != geteuid() && folder.stx_uid != geteuid();
  return (old.stx_attributes & kFixed) == 0 && !protected_from_us;
}

bool CopyAccess(const std::filesystem::path& target, int draft) {
  struct stat old {};
  struct stat fresh {};
  if (stat(target.c_str(), &old) != 0 || fstat(draft, &fresh) != 0) return false;
  const mode_t mode = old.st_mode & (S_ISDIR(old.st_mode) ? ALLPERMS : ACCESSPERMS);
  // Some file systems refuse every change, and give all files the same owner and mode.
  return ((fresh.st_mode & ALLPERMS) == mode || fchmod(draft, mode) == 0) &&
         CopyAccessList(target, draft) &&
         ((fresh.st_uid == old.st_uid && fresh.st_gid == old.st_gid) ||
          fchown(draft, old.st_uid, old.st_gid) == 0);
}

absl::Status PutInPlace(Draft draft, const std::filesystem::path& target) {
  const std::unique_ptr<std::filesystem::path> kept(draft.release());
  if (std::rename(kept->c_str(), target.c_str()) != 0) {
    const absl::Status failure = SystemError("write", target.string());
    return absl::UnavailableError(Concat(failure.message(), "; the result is in ", kept->string()));
  }
  // A folder that may be written but not read cannot be synced.
  const File folder(open(target.parent_path().c_str(), O_RDONLY | O_CLOEXEC), target.string());
  return folder.is_open() ? folder.Sync() : absl::OkStatus();
}

absl::Status CannotWrite(const std::string& path) {
  return SystemError("write", path,
                     errno == ENOSPC || errno == EDQUOT ? absl::StatusCode::kUnavailable
                                                        : absl::StatusCode::kInvalidArgument);
}

}  // namespace optnoise::cli
