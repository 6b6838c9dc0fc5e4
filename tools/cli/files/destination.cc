#include "optnoise/tools/cli/files/destination.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "optnoise/lib/support/status.h"

namespace optnoise::cli {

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
    if ((fcntl(STDOUT_FILENO, F_GETFL) & O_ACCMODE) == O_RDONLY) {
      return Invalid("cannot write standard output: it is closed");
    }
    destination.file_ = File(dup(STDOUT_FILENO), "standard output");
  } else if (facts && !regular) {
    destination.file_ = File(open(path.c_str(), O_WRONLY | O_CLOEXEC), path);
  } else {
    OPTNOISE_RETURN_IF_ERROR(destination.OpenFile(path, facts.has_value()));
  }
  if (!destination.file_.is_open()) return CannotWrite(path);
  OPTNOISE_RETURN_IF_ERROR(destination.Reserve(0));
  return destination;
}

absl::Status Destination::OpenFile(const std::string& path, bool exists) {
  target_ = FollowLinks(path);
  const bool replaceable = CanBeReplaced(target_);
  if (!exists) {
    return replaceable ? OpenDraft(path)
                       : Invalid("cannot write ", path, ": its folder only grows");
  }
  File old(open(path.c_str(), O_WRONLY | O_CLOEXEC), path);
  if (!old.is_open()) return CannotWrite(path);
  if (replaceable) {
    absl::Status drafted = OpenDraft(path);
    if (absl::IsUnavailable(drafted)) return drafted;
    if (drafted.ok() && CopyAccess(target_, file_.descriptor())) return drafted;
  }
  draft_.reset();
  file_ = std::move(old);
  in_place_ = true;
  return absl::OkStatus();
}

// A draft without a name vanishes if the process is killed. Not every file system has them.
absl::Status Destination::OpenDraft(const std::string& path) {
  int descriptor = -1;
  if (access("/proc/self/fd", X_OK) == 0) {
    descriptor =
        open(target_.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, kNewFileMode);
  }
  if (descriptor < 0) {
    const std::filesystem::path draft = DraftPath(target_);
    descriptor = open(draft.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, kNewFileMode);
    if (descriptor < 0) return CannotWrite(path);
    draft_.reset(new std::filesystem::path(draft));
  }
  file_ = File(descriptor, path);
  return absl::OkStatus();
}

bool Destination::on_terminal() const { return isatty(file_.descriptor()) != 0; }

absl::Status Destination::Finish() {
  if (target_.empty()) return file_.Close();
  // Emptying the file first would have given up the room that was reserved.
  if (in_place_ && ftruncate(file_.descriptor(), lseek(file_.descriptor(), 0, SEEK_CUR)) != 0) {
    return SystemError("write", file_.name());
  }
  OPTNOISE_RETURN_IF_ERROR(file_.Sync());
  if (in_place_) return file_.Close();
  if (!draft_) {
    const std::filesystem::path draft = DraftPath(target_);
    const std::string open_file = Concat("/proc/self/fd/", file_.descriptor());
    if (linkat(AT_FDCWD, open_file.c_str(), AT_FDCWD, draft.c_str(), AT_SYMLINK_FOLLOW) != 0) {
      return SystemError("write", file_.name());
    }
    draft_.reset(new std::filesystem::path(draft));
  }
  OPTNOISE_RETURN_IF_ERROR(file_.Close());
  return PutInPlace(std::move(draft_), target_);
}

}  // namespace optnoise::cli
