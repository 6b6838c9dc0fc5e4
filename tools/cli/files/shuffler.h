// Puts any number of rows in a uniformly random order, in bounded memory.
//
// Rows that outgrow memory are dealt independently to spools, and each spool is then shuffled in
// the same way. No step looks at a row's place, so every order is as likely as any other.
#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "optnoise/tools/cli/files/spool.h"

namespace optnoise::cli {

class Shuffler {
 public:
  static constexpr size_t kMemoryBytes = 4 << 20;

  explicit Shuffler(size_t memory_bytes = kMemoryBytes) : memory_bytes_(memory_bytes) {}

  absl::Status Add(std::string_view row);
  // Hands out every row once, joined in blocks. Nothing may be added afterwards.
  absl::Status Drain(absl::FunctionRef<void(std::string_view rows)> take);

 private:
  std::string_view Row(size_t number) const {
    return std::string_view(rows_).substr(starts_[number], starts_[number + 1] - starts_[number]);
  }
  size_t held() const { return starts_.size() - 1; }
  absl::Status Deal();
  absl::Status AddPile(Spool pile);

  size_t memory_bytes_;
  std::string rows_;
  std::vector<size_t> starts_ = {0};
  std::vector<Spool> piles_;
};

}  // namespace optnoise::cli
