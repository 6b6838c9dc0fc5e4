// An open file descriptor, with errors that name the file.
#pragma once

#include <absl/status/statusor.h>
#include <sys/stat.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace optnoise::cli {

inline constexpr mode_t kNewFileMode = 0666;  // Less the umask.

class File {
 public:
  File() = default;
  File(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}
  File(File&& other) noexcept { *this = std::move(other); }
  File& operator=(File&& other) noexcept;
  ~File() { Close().IgnoreError(); }

  static absl::StatusOr<File> OpenToRead(const std::string& path);  // "-" is standard input.

  // Reads fewer than `size` bytes only at the end of the file.
  absl::StatusOr<size_t> Read(char* data, size_t size) const;
  absl::Status Write(std::string_view bytes) const;
  // Fails if the next `bytes` are known not to get through: the disk or the limit on file size has
  // no room for them, or a pipe has lost its reader. Nothing is written.
  absl::Status Reserve(int64_t bytes) const;
  absl::Status Sync() const;
  absl::Status Close();

  bool is_open() const { return descriptor_ >= 0; }
  int descriptor() const { return descriptor_; }
  const std::string& name() const { return name_; }
  int64_t size() const;  // 0 for a pipe.

 private:
  int descriptor_ = -1;
  std::string name_;
};

// Keeps each standard stream that is closed from being reused for a file, which would then receive
// messages meant for the holder of the data. Reading and writing it still fail.
void HoldClosedStreams();

// "cannot <action> <name>: <errno's text>". A full disk is not ResourceExhausted, which is kept
// for the privacy budget.
absl::Status SystemError(std::string_view action, std::string_view name,
                         absl::StatusCode code = absl::StatusCode::kUnavailable);

// Of the file behind any links, or of the standard stream for "-". Nothing if there is none.
using FileFacts = std::optional<struct stat>;
FileFacts FactsOf(const std::string& path, int standard_stream);
bool SameFile(const FileFacts& a, const FileFacts& b);

// All of a small file that is not a table. "-" is standard input.
absl::StatusOr<std::string> ReadWholeFile(const std::string& path, size_t most_bytes);

}  // namespace optnoise::cli
