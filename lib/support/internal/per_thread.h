// One object of a type for each thread.
#pragma once

#include <pthread.h>

namespace optnoise {

// Unlike a thread_local object, this is still usable from destructors that run as a thread or the
// process ends: it is simply made again.
template <class T>
T& PerThread() {
  static thread_local T* instance = nullptr;
  if (instance == nullptr) [[unlikely]] {
    static const pthread_key_t key = [] {
      pthread_key_t created{};
      pthread_key_create(&created, [](void* owned) {
        instance = nullptr;
        delete static_cast<T*>(owned);
      });
      return created;
    }();
    instance = new T();
    pthread_setspecific(key, instance);
  }
  return *instance;
}

}  // namespace optnoise
