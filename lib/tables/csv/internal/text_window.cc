#include "optnoise/lib/tables/csv/internal/text_window.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <istream>
#include <memory>
#include <system_error>
#include <utility>

#include "optnoise/lib/support/status.h"

namespace optnoise::internal {
namespace {

std::string CannotRead(const std::string& name) {
  const int cause = errno;
  return Concat("cannot read ", name, ": ", std::generic_category().message(cause));
}

class InputFile {
 public:
  InputFile(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile() { close(descriptor_); }

  absl::StatusOr<size_t> Read(char* data, size_t size) const {
    size_t done = 0;
    while (done < size) {
      const ssize_t count = read(descriptor_, data + done, size - done);
      if (count == 0) break;
      if (count > 0) {
        done += count;
      } else if (errno == EISDIR) {
        return Invalid(name_, " is a folder, not a file");
      } else if (errno != EINTR) {
        return absl::UnavailableError(CannotRead(name_));
      }
    }
    return done;
  }

 private:
  int descriptor_;
  std::string name_;
};

}  // namespace

TextWindow::TextWindow(Read read, std::string name, int64_t size, size_t block_bytes)
    : read_(std::move(read)),
      name_(std::move(name)),
      size_(size),
      block_bytes_(size > 0 ? std::min<size_t>(block_bytes, size + 1) : block_bytes) {}

absl::StatusOr<TextWindow> TextWindow::FromFile(const std::string& path) {
  const std::string name = path == "-" ? "standard input" : path;
  if (path.find('\0') != std::string::npos) return Invalid("a path cannot hold a zero byte");
  const int descriptor = path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                     : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return Invalid(CannotRead(name));
  struct stat facts {};
  const bool regular = fstat(descriptor, &facts) == 0 && S_ISREG(facts.st_mode);
  return TextWindow([file = std::make_shared<InputFile>(descriptor, name)](
                        char* data, size_t size) { return file->Read(data, size); },
                    name, regular ? facts.st_size : 0);
}

TextWindow TextWindow::FromStream(std::istream& stream, std::string name) {
  Read read = [&stream, name](char* data, size_t size) -> absl::StatusOr<size_t> {
    stream.read(data, static_cast<std::streamsize>(size));
    if (stream.bad() || (stream.fail() && !stream.eof())) {
      return absl::UnavailableError(Concat("cannot read ", name));
    }
    return stream.gcount();
  };
  return {std::move(read), std::move(name), 0};
}

TextWindow TextWindow::FromText(std::string text, size_t block_bytes) {
  const int64_t length = std::ssize(text);
  return {[text = std::move(text), done = size_t{0}](char* data, size_t size) mutable {
            const size_t count = text.copy(data, size, done);
            done += count;
            return absl::StatusOr<size_t>(count);
          },
          "the table", length, block_bytes};
}

absl::Status TextWindow::Refill() {
  std::memmove(buffer_.data(), buffer_.data() + start_, end_ - start_);
  end_ -= std::exchange(start_, 0);
  const size_t capacity = std::max(block_bytes_, 2 * end_);
  if (buffer_.size() < capacity + kPadding) buffer_.resize(capacity + kPadding);
  OPTNOISE_ASSIGN_OR_RETURN(const size_t count, read_(&buffer_[end_], capacity - end_));
  end_ += count;
  buffer_[end_] = '\n';
  bytes_read_ += static_cast<int64_t>(count);
  exhausted_ = end_ < capacity;
  return absl::OkStatus();
}

void TextWindow::SwapBuffer(std::vector<char>& buffer) {
  const std::string_view rest = unread();
  if (buffer.size() < rest.size() + kPadding) buffer.resize(rest.size() + kPadding);
  start_ = 0;
  end_ = rest.copy(buffer.data(), rest.size());
  buffer[end_] = '\n';
  buffer_.swap(buffer);
}

}  // namespace optnoise::internal
