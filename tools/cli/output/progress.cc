#include "optnoise/tools/cli/output/progress.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>

namespace optnoise::cli {
namespace {

constexpr std::chrono::milliseconds kQuietStart(300);
constexpr std::chrono::milliseconds kFrameTime(100);
constexpr int kBarWidth = 30;

}  // namespace

Progress::Progress(std::string label, double total)
    : label_(std::move(label)),
      total_(total),
      on_terminal_(isatty(STDERR_FILENO) != 0),
      next_frame_(std::chrono::steady_clock::now() + kQuietStart) {}

void Progress::Advance(double amount) {
  done_ += amount;
  if (!on_terminal_) return;
  const auto now = std::chrono::steady_clock::now();
  if (now < next_frame_) return;
  next_frame_ = now + kFrameTime;
  std::string bar(kBarWidth, '.');
  if (total_ > 0) {
    const double share = std::min(done_ / total_, 1.0);
    std::fill_n(bar.begin(), static_cast<int>(share * kBarWidth), '#');
    std::fprintf(stderr, "\r%s [%s] %3.0f%%", label_.c_str(), bar.c_str(), 100 * share);
  } else {
    bar[frames_ % kBarWidth] = '#';
    std::fprintf(stderr, "\r%s [%s]", label_.c_str(), bar.c_str());
  }
  ++frames_;
}

void Progress::Clear() {
  if (frames_ > 0) std::fputs("\r\033[K", stderr);
  frames_ = 0;
}

}  // namespace optnoise::cli
