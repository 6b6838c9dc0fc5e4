// A progress bar on standard error. It shows only on a terminal, only once the work has taken a
// while, and never a count, which could be private.
#pragma once

#include <chrono>
#include <string>

namespace optnoise::cli {

class Progress {
 public:
  // A total of 0 is unknown.
  Progress(std::string label, double total);
  ~Progress() { Clear(); }
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void Advance(double amount);  // Reads the clock, so call it once for each block of work.
  void Clear();

 private:
  std::string label_;
  double total_;
  double done_ = 0;
  bool on_terminal_;
  int frames_ = 0;
  std::chrono::steady_clock::time_point next_frame_;
};

}  // namespace optnoise::cli
