// Fills items in order on a second thread, a few ahead of the one that is in use.
#pragma once

#include <array>
#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>

namespace optnoise::internal {

template <class Item>
class ReadAhead {
 public:
  // `fill` returns whether more items follow. Destruction waits for it, so one that may wait long
  // for input should not get a thread.
  ReadAhead(std::function<bool(Item&)> fill, bool threaded) : fill_(std::move(fill)) {
    if (!threaded) return;
    try {
      thread_ = std::thread([this] { Work(); });
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): Next then does the work.
    }
  }
  ReadAhead(const ReadAhead&) = delete;
  ReadAhead& operator=(const ReadAhead&) = delete;
  ~ReadAhead() {
    if (!thread_.joinable()) return;
    Announce([&] { stopping_ = true; });
    thread_.join();
  }

  // Not to be called after the last item. An item lasts until the next call.
  Item& Next() {
    if (!thread_.joinable()) {
      fill_(items_[0]);
      return items_[0];
    }
    std::unique_lock lock(mutex_);
    released_ = taken_;
    // Waking the thread for each item would cost more than a short item does.
    if (filled_ - released_ <= kItems / 2) changed_.notify_all();
    changed_.wait(lock, [&] { return filled_ > taken_ || failure_; });
    if (filled_ == taken_) std::rethrow_exception(failure_);
    return items_[taken_++ % kItems];
  }

 private:
  static constexpr size_t kItems = 6;

  template <class Change>
  void Announce(Change change) {
    const std::lock_guard lock(mutex_);
    change();
    changed_.notify_all();
  }

  void Work() {
    try {
      for (bool more = true; more && WaitForRoom();) {
        more = fill_(items_[filled_ % kItems]);
        Announce([&] { ++filled_; });
      }
    } catch (...) {  // Memory ran out, which is for the caller's thread to hear.
      Announce([&] { failure_ = std::current_exception(); });
    }
  }

  bool WaitForRoom() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return stopping_ || filled_ - released_ < kItems; });
    return !stopping_;
  }

  std::function<bool(Item&)> fill_;
  std::array<Item, kItems> items_;
  std::mutex mutex_;
  std::condition_variable changed_;
  size_t filled_ = 0;
  size_t taken_ = 0;
  size_t released_ = 0;
  bool stopping_ = false;
  std::exception_ptr failure_;
  std::thread thread_;
};

}  // namespace optnoise::internal
