// A moving window on the bytes of a file, a stream or a text.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <functional>
#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

namespace optnoise::internal {

class TextWindow {
 public:
  // A line feed follows the window, and this many bytes may be read there, so that scans need no
  // bounds check.
  static constexpr size_t kPadding = 128;
  static constexpr size_t kBlockBytes = 1 << 18;

  static absl::StatusOr<TextWindow> FromFile(const std::string& path);  // "-" is standard input.
  static TextWindow FromStream(std::istream& stream, std::string name);
  static TextWindow FromText(std::string text, size_t block_bytes = kBlockBytes);

  // Keeps what is unread, and adds at least as much again unless the input ends.
  absl::Status Refill();
  void Consume(size_t count) { start_ += count; }
  // Gives the buffer away, and goes on in the one that `buffer` held.
  void SwapBuffer(std::vector<char>& buffer);

  std::string_view unread() const { return {buffer_.data() + start_, end_ - start_}; }
  size_t offset() const { return start_; }       // Of the unread bytes in the buffer.
  bool exhausted() const { return exhausted_; }  // Nothing follows them.

  const std::string& name() const { return name_; }
  int64_t size() const { return size_; }  // 0 for a pipe or a stream.
  int64_t bytes_read() const { return bytes_read_; }

 private:
  // Reads fewer than `size` bytes only at the end.
  using Read = std::function<absl::StatusOr<size_t>(char* data, size_t size)>;
  TextWindow(Read read, std::string name, int64_t size, size_t block_bytes = kBlockBytes);

  Read read_;
  std::string name_;
  int64_t size_;
  size_t block_bytes_;
  std::vector<char> buffer_ = std::vector<char>(kPadding, '\n');
  size_t start_ = 0;
  size_t end_ = 0;
  int64_t bytes_read_ = 0;
  bool exhausted_ = false;
};

}  // namespace optnoise::internal
