// Shares independent tasks among the cores.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <future>
#include <thread>
#include <vector>

namespace optnoise::internal {

// How many threads are worth starting for tasks that have so many rows in all. It may be 0.
inline size_t ThreadsFor(size_t tasks, size_t rows) {
  constexpr size_t kRowsPerThread = 1 << 14;
  constexpr size_t kMostThreads = 8;
  const size_t wanted = std::min({kMostThreads, tasks, rows / kRowsPerThread});
  return wanted > 1 ? std::min<size_t>(wanted, std::thread::hardware_concurrency()) : wanted;
}

// Calls run(task) once for each task below `tasks`, in no order, and waits for all.
template <class Run>
void RunInParallel(size_t tasks, size_t rows, const Run& run) {
  std::atomic<size_t> next = 0;
  const auto run_tasks = [&] {
    for (size_t task = next++; task < tasks; task = next++) run(task);
  };
  std::vector<std::future<void>> others;
  for (size_t left = ThreadsFor(tasks, rows); left > 1; --left) {
    others.push_back(std::async(run_tasks));
  }
  run_tasks();
  for (std::future<void>& other : others) other.get();
}

}  // namespace optnoise::internal
