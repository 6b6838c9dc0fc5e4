#include "optnoise/lib/support/internal/per_thread.h"

#include <dlfcn.h>

namespace optnoise::internal {

std::optional<pthread_key_t> MakeThreadKey(void (*destroy)(void*)) {
  // It fails only for the program itself, which is never unloaded.
  if (Dl_info object{};
      dladdr(reinterpret_cast<void*>(destroy), &object) != 0 &&
      dlopen(object.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE) == nullptr) {
    dlerror();
  }
  pthread_key_t key{};
  if (pthread_key_create(&key, destroy) != 0) return std::nullopt;
  return key;
}

}  // namespace optnoise::internal
