#include "optnoise/tools/cli/files/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "optnoise/lib/support/status.h"

namespace optnoise::cli {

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
    } else if (errno != EINTR) {
      return SystemError("write", name_);
    }
  }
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
