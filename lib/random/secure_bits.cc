// OpenSSL's generator costs 1.7 times its own cipher, so it only supplies keys. The stream is
// Bernstein's fast-key-erasure construction: each block ends with the key of the next.
#include <openssl/evp.h>
#include <openssl/rand.h>
#include <sys/random.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <memory>

#include "optnoise/lib/random/bit_source.h"
#include "optnoise/lib/random/internal/secret_memory.h"
#include "optnoise/lib/support/internal/per_thread.h"
#include "optnoise/lib/support/status.h"

namespace optnoise {
namespace {

using internal::PerThread;
using internal::SecretMemory;
using internal::Wipe;

class Keystream final : public BitSource {
 public:
  absl::Status Prepare() override {
    if (seeded() && pool().blocks_since_seed < kBlocksBetweenSeeds) return absl::OkStatus();
    return Seed();
  }

  absl::Status Fill(absl::Span<uint64_t> words) override {
    if (!seeded()) OPTNOISE_RETURN_IF_ERROR(Seed());
    Pool& from = pool();
    while (!words.empty()) {
      if (from.left == 0) OPTNOISE_RETURN_IF_ERROR(NextBlock());
      const size_t count = std::min(words.size(), from.left);
      uint64_t* first = from.block.words.end() - from.left;
      std::copy_n(first, count, words.begin());
      Wipe(first, count * sizeof(uint64_t));
      from.left -= count;
      words.remove_prefix(count);
    }
    return absl::OkStatus();
  }

 private:
  using Key = std::array<unsigned char, 32>;
  // 32 KiB a block spreads the cost of the key schedule; a fresh seed is due every 32 MiB.
  static constexpr size_t kBlockWords = 4096;
  static constexpr size_t kBlocksBetweenSeeds = 1024;

  struct Pool {
    struct {
      std::array<uint64_t, kBlockWords> words;  // Zero once handed out.
      Key next_key;
    } block;
    size_t left;
    size_t blocks_since_seed;
    bool seeded;
  };

  Pool& pool() const { return *static_cast<Pool*>(memory_.data()); }
  bool seeded() const { return memory_.data() != nullptr && pool().seeded; }

  absl::Status Seed() {
    if (memory_.data() == nullptr) OPTNOISE_RETURN_IF_ERROR(memory_.Resize(sizeof(Pool)));
    Wipe(&pool(), sizeof(Pool));
    if (cipher_ == nullptr) cipher_.reset(EVP_CIPHER_CTX_new());
    if (cipher_ == nullptr ||
        EVP_EncryptInit_ex(cipher_.get(), EVP_aes_256_ctr(), nullptr, nullptr, nullptr) != 1 ||
        RAND_priv_bytes(pool().block.next_key.data(), sizeof(Key)) != 1) {
      return absl::UnavailableError("OpenSSL has no entropy for secure random bits");
    }
    OPTNOISE_RETURN_IF_ERROR(MixInSystemEntropy(pool().block.next_key));
    pool().seeded = true;
    return NextBlock();
  }

  // OpenSSL tells a fork by the process id, which parent and child share if each is the first
  // process of its own namespace. The sum of the two keys is as good as the better one.
  static absl::Status MixInSystemEntropy(Key& key) {
    Key fresh{};
    if (getentropy(fresh.data(), fresh.size()) != 0) {
      return absl::UnavailableError("the system has no entropy for secure random bits");
    }
    for (size_t i = 0; i < key.size(); ++i) key[i] ^= fresh[i];
    Wipe(&fresh, sizeof fresh);
    return absl::OkStatus();
  }

  bool SetKey(const Key& key) {
    const std::array<unsigned char, 16> counter{};  // Each key is used for one block only.
    return EVP_EncryptInit_ex(cipher_.get(), nullptr, nullptr, key.data(), counter.data()) == 1;
  }

  // Encrypts zeros in place. The context lives on the heap, so it keeps no key afterwards.
  absl::Status NextBlock() {
    Pool& into = pool();
    const bool keyed = SetKey(into.block.next_key);
    Wipe(&into.block.next_key, sizeof(Key));
    auto* bytes = reinterpret_cast<unsigned char*>(&into.block);
    int written = 0;
    into.seeded =
        keyed && EVP_EncryptUpdate(cipher_.get(), bytes, &written, bytes, sizeof into.block) == 1 &&
        written == sizeof into.block && SetKey(Key{});
    if (!into.seeded) return absl::InternalError("OpenSSL's cipher failed");
    into.left = kBlockWords;
    ++into.blocks_since_seed;
    return absl::OkStatus();
  }

  SecretMemory memory_;
  std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> cipher_{nullptr,
                                                                          EVP_CIPHER_CTX_free};
};

}  // namespace

BitSource& SecureBits() { return PerThread<Keystream>(); }

}  // namespace optnoise
