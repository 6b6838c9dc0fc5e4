#include "optnoise/lib/support/internal/digest.h"

#include <openssl/evp.h>

#include <memory>

#include "optnoise/lib/support/status.h"

namespace optnoise::internal {

absl::StatusOr<std::string> Digest(const std::vector<std::string_view>& fields) {
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(),
                                                                        EVP_MD_CTX_free);
  bool ok = context && EVP_DigestInit_ex(context.get(), EVP_sha256(), nullptr) == 1;
  for (const std::string_view field : fields) {
    const std::string length = Concat(field.size(), ':');
    ok = ok && EVP_DigestUpdate(context.get(), length.data(), length.size()) == 1 &&
         EVP_DigestUpdate(context.get(), field.data(), field.size()) == 1;
  }
  std::string digest(kDigestSize, '\0');
  auto* bytes = reinterpret_cast<unsigned char*>(digest.data());
  if (ok && EVP_DigestFinal_ex(context.get(), bytes, nullptr) == 1) return digest;
  return absl::InternalError("OpenSSL could not compute SHA-256");
}

}  // namespace optnoise::internal
