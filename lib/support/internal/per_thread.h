// One object of a type for each thread.
#pragma once

#include <pthread.h>

#include <optional>

namespace optnoise::internal {

// A key whose values go to `destroy` as each thread ends, or none if the system has run out. The
// shared object that holds `destroy` can no longer be unloaded, since threads may outlive a
// dlclose.
std::optional<pthread_key_t> MakeThreadKey(void (*destroy)(void*));

template <class T>
class ThreadSlot {
 public:
  static T& Get() { return instance_ != nullptr ? *instance_ : Make(); }
  static T* IfMade() { return instance_; }

 private:
  [[gnu::noinline, gnu::cold]] static T& Make() {
    static const std::optional<pthread_key_t> key = MakeThreadKey([](void* owned) {
      instance_ = nullptr;
      delete static_cast<T*>(owned);
    });
    instance_ = new T();
    if (key) pthread_setspecific(*key, instance_);
    return *instance_;
  }

  static inline thread_local T* instance_ = nullptr;
};

// Unlike a thread_local object, this is still usable from destructors that run as a thread or the
// process ends: it is simply made again.
template <class T>
T& PerThread() {
  return ThreadSlot<T>::Get();
}

}  // namespace optnoise::internal
