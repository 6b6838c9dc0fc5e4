// One object of a type for each thread.
#pragma once

#include <pthread.h>

namespace optnoise::internal {

template <class T>
class ThreadSlot {
 public:
  static T& Get() { return instance_ != nullptr ? *instance_ : Make(); }

 private:
  [[gnu::noinline, gnu::cold]] static T& Make() {
    static const pthread_key_t key = [] {
      pthread_key_t created{};
      pthread_key_create(&created, [](void* owned) {
        instance_ = nullptr;
        delete static_cast<T*>(owned);
      });
      return created;
    }();
    instance_ = new T();
    pthread_setspecific(key, instance_);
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
