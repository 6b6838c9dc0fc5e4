#include "optnoise/tools/cli/files/spool.h"

#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/rand.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "optnoise/lib/support/status.h"

namespace optnoise::cli {
namespace {

constexpr size_t kCipherStep = 1 << 18;
constexpr std::array<unsigned char, 16> kFirstCounter{};  // Safe, since each key is used once.

absl::Status CipherFailed() { return absl::InternalError("cannot encrypt a temporary file"); }

}  // namespace

void Spool::FreeCipher::operator()(evp_cipher_ctx_st* cipher) const { EVP_CIPHER_CTX_free(cipher); }

absl::Status Spool::OpenOverflow() {
  cipher_.reset(EVP_CIPHER_CTX_new());
  std::array<unsigned char, 32> key{};
  const bool keyed = cipher_ && RAND_priv_bytes(key.data(), key.size()) == 1 &&
                     EVP_EncryptInit_ex(cipher_.get(), EVP_aes_256_ctr(), nullptr, key.data(),
                                        kFirstCounter.data()) == 1;
  OPENSSL_cleanse(key.data(), key.size());
  if (!keyed) return CipherFailed();

  const char* const setting = std::getenv("TMPDIR");
  const std::string folder = setting != nullptr && *setting != '\0' ? setting : "/tmp";
  const std::string name = Concat("a temporary file in ", folder, " (set by TMPDIR)");
  std::string path = folder + "/optnoise-XXXXXX";
  const int descriptor = mkstemp(path.data());
  if (descriptor < 0) return SystemError("create", name);
  unlink(path.c_str());
  overflow_ = File(descriptor, name);
  return absl::OkStatus();
}

// Counter mode is its own inverse.
absl::Status Spool::Crypt(const char* from, char* to, size_t size) {
  for (size_t done = 0; done < size; done += kCipherStep) {
    int count = static_cast<int>(std::min(kCipherStep, size - done));
    if (EVP_EncryptUpdate(cipher_.get(), reinterpret_cast<unsigned char*>(to + done), &count,
                          reinterpret_cast<const unsigned char*>(from + done), count) != 1) {
      return CipherFailed();
    }
  }
  return absl::OkStatus();
}

absl::Status Spool::Write(std::string_view bytes) {
  size_ += static_cast<int64_t>(bytes.size());
  const std::string_view fitting = bytes.substr(0, memory_bytes_ - head_.size());
  if (head_.size() + fitting.size() > kCipherStep) head_.reserve(memory_bytes_);
  head_ += fitting;
  bytes.remove_prefix(fitting.size());
  std::string encrypted(std::min(kCipherStep, bytes.size()), '\0');
  while (!bytes.empty()) {
    if (!overflow_.is_open()) OPTNOISE_RETURN_IF_ERROR(OpenOverflow());
    const size_t count = std::min(kCipherStep, bytes.size());
    OPTNOISE_RETURN_IF_ERROR(Crypt(bytes.data(), encrypted.data(), count));
    OPTNOISE_RETURN_IF_ERROR(overflow_.Write({encrypted.data(), count}));
    bytes.remove_prefix(count);
  }
  return absl::OkStatus();
}

absl::StatusOr<size_t> Spool::Read(char* data, size_t size) {
  const size_t from_head = head_.copy(data, size, head_read_);
  head_read_ += from_head;
  if (from_head == size || !overflow_.is_open()) return from_head;
  if (!std::exchange(rewound_, true)) {
    if (lseek(overflow_.descriptor(), 0, SEEK_SET) != 0) {
      return SystemError("read", overflow_.name());
    }
    if (EVP_EncryptInit_ex(cipher_.get(), nullptr, nullptr, nullptr, kFirstCounter.data()) != 1) {
      return CipherFailed();
    }
  }
  char* const rest = data + from_head;
  OPTNOISE_ASSIGN_OR_RETURN(const size_t count, overflow_.Read(rest, size - from_head));
  OPTNOISE_RETURN_IF_ERROR(Crypt(rest, rest, count));
  return from_head + count;
}

}  // namespace optnoise::cli
