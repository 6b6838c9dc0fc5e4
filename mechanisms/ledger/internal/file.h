// A ledger as a file: making it in one step, and taking turns at it.
#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include <functional>
#include <string>
#include <utility>

namespace optnoise::internal {

enum class LedgerAccess { kRead, kWrite };

// Has `write` fill an empty file beside `path`, and then gives it that name unless it is taken.
absl::Status CreateLedgerFile(const std::string& path,
                              absl::FunctionRef<absl::Status(const std::string& draft)> write);

// Cancelled, if there is such a function and it says yes.
absl::Status CheckNotInterrupted(const std::function<bool()>& interrupted);

// The right to use a ledger, against every other thread and process.
//
// SQLite's own locks belong to the process, which loses them all when any of its threads closes any
// descriptor of the file. This one belongs to an open file description, which nothing else can
// close. It covers the whole file, so it also excludes programs that use SQLite's locks.
class LedgerLock {
 public:
  // Waits for up to a minute. Refuses a file that has a second name.
  static absl::StatusOr<LedgerLock> Take(const std::string& path, LedgerAccess access,
                                         const std::function<bool()>& interrupted);

  LedgerLock(LedgerLock&& other) noexcept
      : descriptor_(std::exchange(other.descriptor_, -1)), writable_(other.writable_) {}
  LedgerLock& operator=(LedgerLock&&) = delete;
  ~LedgerLock();

  // A reader is alone too if it may write, because it may have to undo a charge that crashed.
  bool writable() const { return writable_; }

 private:
  LedgerLock(int descriptor, bool writable) : descriptor_(descriptor), writable_(writable) {}
  absl::Status Wait(const std::string& path, const std::function<bool()>& interrupted) const;

  int descriptor_;
  bool writable_;
};

}  // namespace optnoise::internal
