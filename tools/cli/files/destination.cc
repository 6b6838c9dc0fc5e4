#include "optnoise/tools/cli/files/destination.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstdio>
#include <filesystem>

#include "optnoise/lib/support/status.h"

namespace optnoise::cli {
namespace {

constexpr int kMostLinks = 40;
constexpr mode_t kNewFileMode = 0666;  // Less the umask.

// The file behind any symbolic links, which need not exist yet.
std::filesystem::path FollowLinks(const std::string& start) {
  std::error_code error;
  std::filesystem::path path = std::filesystem::absolute(start, error);
  for (int i = 0; i < kMostLinks && std::filesystem::is_symlink(path, error); ++i) {
    path = path.parent_path() / std::filesystem::read_symlink(path, error);
  }
  const std::filesystem::path folder = std::filesystem::canonical(path.parent_path(), error);
  return error ? path : folder / path.filename();
}

std::string DraftPath(const std::filesystem::path& target) {
  const auto now = std::chrono::steady_clock::now().time_since_epoch().count();
  return target.parent_path() / Concat("optnoise-", getpid(), "-", now, ".partial");
}

absl::Status CannotWrite(const std::string& path) {
  return SystemError("write", path,
                     errno == ENOSPC || errno == EDQUOT ? absl::StatusCode::kUnavailable
                                                        : absl::StatusCode::kInvalidArgument);
}

}  // namespace

void Destination::RemoveDraft::operator()(std::string* path) const {
  unlink(path->c_str());
  delete path;
}

absl::StatusOr<Destination> Destination::Open(const std::string& path,
                                              const std::vector<std::string>& inputs) {
  if (path.empty()) return Invalid("the name of the output file is empty");
  const FileFacts facts = FactsOf(path, STDOUT_FILENO);
  if (!facts && errno != ENOENT) return CannotWrite(path);
  const bool regular = facts && S_ISREG(facts->st_mode);
  for (const std::string& input : inputs) {
    if (regular && SameFile(facts, FactsOf(input, STDIN_FILENO))) {
      return Invalid("the output would overwrite ", input == "-" ? "standard input" : input,
                     ", which this command reads; write to another file");
    }
  }
  Destination destination;
  if (SameFile(facts, FactsOf("-", STDOUT_FILENO))) {
    destination.file_ = File(dup(STDOUT_FILENO), "standard output");
  } else if (facts && !regular) {
    destination.file_ = File(open(path.c_str(), O_WRONLY | O_CLOEXEC), path);
  } else {
    if (facts && access(path.c_str(), W_OK) != 0) return CannotWrite(path);
    OPTNOISE_RETURN_IF_ERROR(destination.OpenDraft(path));
    if (facts) fchmod(destination.file_.descriptor(), facts->st_mode & ACCESSPERMS);
  }
  if (!destination.file_.is_open()) return CannotWrite(path);
  return destination;
}

// A draft without a name vanishes if the process is killed. Not every file system has them.
absl::Status Destination::OpenDraft(const std::string& path) {
  const std::filesystem::path target = FollowLinks(path);
  target_ = target;
  int descriptor = -1;
#ifdef O_TMPFILE
  if (access("/proc/self/fd", X_OK) == 0) {
    descriptor = open(target.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, kNewFileMode);
  }
#endif
  if (descriptor < 0) {
    const std::string draft = DraftPath(target);
    descriptor = open(draft.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, kNewFileMode);
    if (descriptor < 0) return CannotWrite(path);
    draft_.reset(new std::string(draft));
  }
  file_ = File(descriptor, path);
  return absl::OkStatus();
}

absl::Status Destination::Reserve([[maybe_unused]] int64_t bytes) const {
#ifdef FALLOC_FL_KEEP_SIZE
  if (!target_.empty() && bytes > 0 &&
      fallocate(file_.descriptor(), FALLOC_FL_KEEP_SIZE, 0, bytes) != 0 &&
      (errno == ENOSPC || errno == EDQUOT || errno == EFBIG)) {
    return SystemError("write", file_.name());
  }
#endif
  return absl::OkStatus();
}

bool Destination::on_terminal() const { return isatty(file_.descriptor()) != 0; }

absl::Status Destination::Finish() {
  if (target_.empty()) return file_.Close();
  if (!draft_) {
    const std::string draft = DraftPath(target_);
    const std::string open_file = Concat("/proc/self/fd/", file_.descriptor());
    if (linkat(AT_FDCWD, open_file.c_str(), AT_FDCWD, draft.c_str(), AT_SYMLINK_FOLLOW) != 0) {
      return SystemError("write", file_.name());
    }
    draft_.reset(new std::string(draft));
  }
  OPTNOISE_RETURN_IF_ERROR(file_.Close());
  if (std::rename(draft_->c_str(), target_.c_str()) != 0) return SystemError("write", file_.name());
  return absl::OkStatus();
}

}  // namespace optnoise::cli
