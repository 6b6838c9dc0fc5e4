#include "optnoise/mechanisms/ledger/internal/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <string_view>
#include <system_error>
#include <thread>

#include "optnoise/lib/support/linux_calls.h"
#include "optnoise/lib/support/status.h"

namespace optnoise::internal {
namespace {

constexpr std::chrono::seconds kMostWait(60);
constexpr std::chrono::microseconds kFirstPause(250);
constexpr std::chrono::microseconds kLongestPause(8'000);

absl::Status CannotUseLedger(std::string_view action, const std::string& path) {
  const int error = errno;
  const bool passing = error == ENOSPC || error == EDQUOT || error == EIO || error == ENOLCK;
  return {passing ? absl::StatusCode::kUnavailable : absl::StatusCode::kInvalidArgument,
          Concat("cannot ", action, " the ledger ", path, ": ",
                 std::generic_category().message(error))};
}

absl::Status NameIsTaken(const std::string& path) {
  return Invalid(path, " already exists, and a ledger never replaces a file");
}

bool NameExists(const std::string& path) {
  struct stat facts {};
  return lstat(path.c_str(), &facts) == 0;
}

absl::Status NameDraft(const std::string& draft, const std::string& path) {
  const bool named =
      renameat2(AT_FDCWD, draft.c_str(), AT_FDCWD, path.c_str(), RENAME_NOREPLACE) == 0 ||
      (errno == EINVAL && link(draft.c_str(), path.c_str()) == 0);  // NFS has no such renaming.
  if (named) return absl::OkStatus();
  return errno == EEXIST ? NameIsTaken(path) : CannotUseLedger("create", path);
}

bool SetLock(int descriptor, short type) {  // NOLINT(google-runtime-int): flock's own type.
  struct flock whole_file {};
  whole_file.l_type = type;
  whole_file.l_whence = SEEK_SET;
  return fcntl(descriptor, F_OFD_SETLK, &whole_file) == 0;
}

// SQLite keeps its journal beside the name that it was given. After a crash under one name, a
// charge under another would miss that journal, and be wiped out when the first name is next used.
// Symbolic links are safe, because SQLite follows them first.
absl::Status CheckOnlyName(int descriptor, const std::string& path) {
  constexpr unsigned kWanted = STATX_TYPE | STATX_NLINK | STATX_INO;
  struct statx held {};
  struct statx named {};
  if (statx(descriptor, "", AT_EMPTY_PATH, kWanted, &held) != 0 ||
      statx(AT_FDCWD, path.c_str(), 0, kWanted, &named) != 0) {
    return CannotUseLedger("open", path);
  }
  if (held.stx_ino != named.stx_ino) {
    return absl::UnavailableError(Concat("the ledger ", path, " was replaced while in use"));
  }
  if (!S_ISREG(held.stx_mode)) return Invalid(path, " is not a ledger: it is not a regular file");
  if (held.stx_nlink > 1) {
    return Invalid("the ledger ", path, " has a second name (a hard link), under which a crash ",
                   "could undo a charge; remove the other, or make it a symbolic link");
  }
  if ((held.stx_attributes & kStatxMountRoot) != 0) {
    return Invalid("the ledger ", path, " is mounted on its own, which is a second name under ",
                   "which a crash could undo a charge; mount the folder that holds it");
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CreateLedgerFile(const std::string& path,
                              absl::FunctionRef<absl::Status(const std::string& draft)> write) {
  if (NameExists(path)) return NameIsTaken(path);
  if (NameExists(path + "-journal")) {  // SQLite would play it back into the new file.
    return Invalid(path, "-journal belongs to an earlier ledger of this name; keep it with that ",
                   "ledger, or remove it if that is gone");
  }
  const std::filesystem::path folder = std::filesystem::path(path).parent_path();
  const std::string draft =
      folder / Concat("optnoise-", ThreadId(), "-",
                      std::chrono::steady_clock::now().time_since_epoch().count(), ".partial");
  const int file = open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (file < 0) return CannotUseLedger("create", path);
  close(file);
  absl::Status status = write(draft);
  if (status.ok()) status = NameDraft(draft, path);
  unlink(draft.c_str());
  // If the name is lost with the power, no charge is lost with it: each one syncs the folder too.
  if (const int names = open(folder.c_str(), O_RDONLY | O_CLOEXEC); names >= 0) {
    fsync(names);
    close(names);
  }
  return status;
}

absl::Status CheckNotInterrupted(const std::function<bool()>& interrupted) {
  if (interrupted && interrupted()) return absl::CancelledError("interrupted; nothing was charged");
  return absl::OkStatus();
}

absl::StatusOr<LedgerLock> LedgerLock::Take(const std::string& path, LedgerAccess access,
                                            const std::function<bool()>& interrupted) {
  // Without O_CREAT: a ledger that has gone missing must not come back empty.
  constexpr int kFlags = O_CLOEXEC | O_NONBLOCK | O_NOCTTY;
  int descriptor = open(path.c_str(), O_RDWR | kFlags);
  const bool writable = descriptor >= 0;
  if (!writable && (errno == EACCES || errno == EPERM || errno == EROFS)) {
    if (access == LedgerAccess::kWrite) return CannotUseLedger("write", path);
    descriptor = open(path.c_str(), O_RDONLY | kFlags);
  }
  if (descriptor < 0) return CannotUseLedger("open", path);
  LedgerLock lock(descriptor, writable);
  OPTNOISE_RETURN_IF_ERROR(lock.Wait(path, interrupted));
  OPTNOISE_RETURN_IF_ERROR(CheckOnlyName(descriptor, path));
  return lock;
}

absl::Status LedgerLock::Wait(const std::string& path,
                              const std::function<bool()>& interrupted) const {
  const auto deadline = std::chrono::steady_clock::now() + kMostWait;
  auto pause = kFirstPause;
  while (!SetLock(descriptor_, writable_ ? F_WRLCK : F_RDLCK)) {
    if (errno != EAGAIN && errno != EACCES && errno != EINTR) return CannotUseLedger("lock", path);
    OPTNOISE_RETURN_IF_ERROR(CheckNotInterrupted(interrupted));
    if (std::chrono::steady_clock::now() > deadline) {
      return absl::UnavailableError(Concat("cannot use the ledger ", path,
                                           ": it has been locked for ", kMostWait.count(), " s"));
    }
    std::this_thread::sleep_for(pause);
    pause = std::min(2 * pause, kLongestPause);
  }
  return absl::OkStatus();
}

LedgerLock::~LedgerLock() {
  if (descriptor_ < 0) return;
  SetLock(descriptor_, F_UNLCK);  // Closing is not enough if a child was forked meanwhile.
  close(descriptor_);
}

}  // namespace optnoise::internal
