#include "optnoise/tools/cli/files/file.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "optnoise/lib/support/status.h"

namespace optnoise::cli {

void HoldClosedStreams() {
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; ++stream) {
    if (fcntl(stream, F_GETFD) < 0) open("/", O_PATH);  // It gets the lowest free number.
  }
}

absl::Status SystemError(std::string_view action, std::string_view name, absl::StatusCode code) {
  const std::string cause = std::generic_category().message(errno);
  return {code, Concat("cannot ", action, " ", name, ": ", cause)};
}

File& File::operator=(File&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(name_, other.name_);
  return *this;
}

absl::StatusOr<File> File::OpenToRead(const std::string& path) {
  std::string name = path == "-" ? "standard input" : path;
  const int descriptor = path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return SystemError("read", name, absl::StatusCode::kInvalidArgument);
  return File(descriptor, std::move(name));
}

absl::StatusOr<size_t> File::Read(char* data, size_t size) const {
  size_t done = 0;
  while (done < size) {
    const ssize_t count = read(descriptor_, data + done, size - done);
    if (count == 0) break;
    if (count > 0) {
      done += count;
    } else if (errno == EISDIR) {
      return Invalid(name_, " is a folder, not a file");
    } else if (errno != EINTR) {
      return SystemError("read", name_);
    }
  }
  return done;
}

absl::Status File::Write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor_, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(count);
    } else if (errno == EAGAIN) {  // Another program made the stream non-blocking.
      pollfd room = {descriptor_, POLLOUT, 0};
      poll(&room, 1, -1);
    } else if (errno != EINTR) {
      return SystemError("write", name_);
    }
  }
  return absl::OkStatus();
}

absl::Status File::Reserve(int64_t bytes) const {
  struct stat facts {};
  if (fstat(descriptor_, &facts) != 0) return SystemError("write", name_);
  if (!S_ISREG(facts.st_mode)) {
    pollfd state = {descriptor_, 0, 0};
    if (poll(&state, 1, 0) > 0) {
      return absl::UnavailableError(Concat("cannot write ", name_, ": nothing is reading it"));
    }
    if (S_ISCHR(facts.st_mode) && write(descriptor_, "", 0) < 0) return SystemError("write", name_);
    return absl::OkStatus();
  }
  if (bytes == 0) return absl::OkStatus();
  const bool appending = (fcntl(descriptor_, F_GETFL) & O_APPEND) != 0;
  const off_t start = appending ? facts.st_size : lseek(descriptor_, 0, SEEK_CUR);
  if (rlimit most{};
      getrlimit(RLIMIT_FSIZE, &most) == 0 && static_cast<rlim_t>(start + bytes) > most.rlim_cur) {
    errno = EFBIG;
    return SystemError("write", name_);
  }
  if (fallocate(descriptor_, FALLOC_FL_KEEP_SIZE, start, bytes) != 0 &&
      (errno == ENOSPC || errno == EDQUOT || errno == EFBIG)) {
    return SystemError("write", name_);
  }
  return absl::OkStatus();
}

absl::Status File::Sync() const {
  // EINVAL: this file system has nothing to sync.
  if (fsync(descriptor_) != 0 && errno != EINVAL) return SystemError("write", name_);
  return absl::OkStatus();
}

absl::Status File::Close() {
  if (is_open() && close(std::exchange(descriptor_, -1)) != 0) return SystemError("write", name_);
  return absl::OkStatus();
}

int64_t File::size() const {
  struct stat facts {};
  return fstat(descriptor_, &facts) == 0 && S_ISREG(facts.st_mode) ? facts.st_size : 0;
}

FileFacts FactsOf(const std::string& path, int standard_stream) {
  struct stat facts {};
  if ((path == "-" ? fstat(standard_stream, &facts) : stat(path.c_str(), &facts)) != 0) return {};
  return facts;
}

bool SameFile(const FileFacts& a, const FileFacts& b) {
  return a && b && a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

absl::StatusOr<std::string> ReadWholeFile(const std::string& path, size_t most_bytes) {
  constexpr size_t kStep = 1 << 16;
  OPTNOISE_ASSIGN_OR_RETURN(const File file, File::OpenToRead(path));
  std::string text;
  while (text.size() <= most_bytes) {
    const size_t start = text.size();
    text.resize(start + kStep);
    OPTNOISE_ASSIGN_OR_RETURN(const size_t count, file.Read(&text[start], kStep));
    text.resize(start + count);
    if (count < kStep && text.size() <= most_bytes) return text;
  }
  return Invalid(file.name(), " is over the limit of ", most_bytes, " bytes");
}

}  // namespace optnoise::cli
