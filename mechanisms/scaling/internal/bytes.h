// The pieces of stored totals. A word has 64 bits, least significant byte first. A wide number is
// two words, low then high. A text is its length, then its bytes.
#pragma once

#include <absl/numeric/int128.h>

#include <boost/endian/conversion.hpp>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace optnoise::internal {

// The step and the finaliser of SplitMix64.
inline constexpr uint64_t kGoldenWord = 0x9e3779b97f4a7c15;
inline uint64_t Scramble(uint64_t word) {
  word = (word ^ (word >> 30)) * 0xbf58476d1ce4e5b9;
  word = (word ^ (word >> 27)) * 0x94d049bb133111eb;
  return word ^ (word >> 31);
}

class ByteWriter {
 public:
  ByteWriter& Bytes(std::string_view more) {
    bytes += more;
    return *this;
  }
  ByteWriter& Word(uint64_t word) {
    boost::endian::native_to_little_inplace(word);
    return Bytes({reinterpret_cast<const char*>(&word), sizeof word});
  }
  ByteWriter& Wide(absl::uint128 wide) {
    return Word(absl::Uint128Low64(wide)).Word(absl::Uint128High64(wide));
  }
  ByteWriter& Text(std::string_view text) { return Word(text.size()).Bytes(text); }

  std::string bytes;
};

// Past the end it gives nothing, or zeros, and ok() turns false for good.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  std::string_view Bytes(uint64_t size) {
    ok_ = ok_ && size <= rest_.size();
    return ok_ ? std::exchange(rest_, rest_.substr(size)).substr(0, size) : "";
  }
  uint64_t Word() {
    const auto* bytes = reinterpret_cast<const unsigned char*>(Bytes(sizeof(uint64_t)).data());
    return ok_ ? boost::endian::load_little_u64(bytes) : 0;
  }
  absl::uint128 Wide() {
    const uint64_t low = Word();
    return absl::MakeUint128(Word(), low);
  }
  std::string_view Text() { return Bytes(Word()); }
  bool ok() const { return ok_; }
  size_t left() const { return rest_.size(); }

 private:
  std::string_view rest_;
  bool ok_ = true;
};

}  // namespace optnoise::internal
