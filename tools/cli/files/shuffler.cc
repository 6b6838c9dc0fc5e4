#include "optnoise/tools/cli/files/shuffler.h"

#include <cstdint>
#include <cstring>
#include <utility>

#include "optnoise/lib/random/bit_source.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/response/order.h"

namespace optnoise::cli {
namespace {

// Each is an open file, at every level. It divides 256, so a random byte picks one fairly.
constexpr size_t kPiles = 128;
constexpr size_t kBlockBytes = 1 << 16;

// In a pile, a row follows its length.
using RowLength = uint32_t;

}  // namespace

absl::Status Shuffler::Add(std::string_view row) {
  constexpr size_t kBytesToOrderARow = 2 * sizeof(size_t);
  if (held() > 0 && rows_.size() + row.size() + held() * kBytesToOrderARow > memory_bytes_) {
    OPTNOISE_RETURN_IF_ERROR(Deal());
  }
  rows_ += row;
  starts_.push_back(rows_.size());
  return absl::OkStatus();
}

absl::Status Shuffler::Deal() {
  while (piles_.size() < kPiles) piles_.emplace_back(/*memory_bytes=*/0);
  std::vector<uint64_t> words(held() / 8 + 1);
  OPTNOISE_RETURN_IF_ERROR(SecureBits().Fill(absl::MakeSpan(words)));
  std::vector<std::string> hands(kPiles);
  for (size_t number = 0; number < held(); ++number) {
    const std::string_view row = Row(number);
    const auto length = static_cast<RowLength>(row.size());
    hands[(words[number / 8] >> (number % 8 * 8)) % kPiles]
        .append(reinterpret_cast<const char*>(&length), sizeof length)
        .append(row);
  }
  for (size_t pile = 0; pile < kPiles; ++pile) {
    OPTNOISE_RETURN_IF_ERROR(piles_[pile].Write(hands[pile]));
  }
  rows_.clear();
  starts_.resize(1);
  return absl::OkStatus();
}

absl::Status Shuffler::AddPile(Spool pile) {
  std::string unread;
  while (true) {
    const size_t carried = unread.size();
    unread.resize(carried + kBlockBytes);
    OPTNOISE_ASSIGN_OR_RETURN(const size_t count, pile.Read(&unread[carried], kBlockBytes));
    if (count == 0) return absl::OkStatus();
    std::string_view rest(unread.data(), carried + count);
    for (RowLength length = 0; rest.size() >= sizeof length;) {
      std::memcpy(&length, rest.data(), sizeof length);
      if (rest.size() - sizeof length < length) break;
      OPTNOISE_RETURN_IF_ERROR(Add(rest.substr(sizeof length, length)));
      rest.remove_prefix(sizeof length + length);
    }
    unread = std::string(rest);
  }
}

absl::Status Shuffler::Drain(absl::FunctionRef<void(std::string_view rows)> take) {
  if (piles_.empty()) {
    OPTNOISE_ASSIGN_OR_RETURN(const std::vector<size_t> order, RandomOrder(held()));
    std::string block;
    for (const size_t number : order) {
      block += Row(number);
      if (block.size() < kBlockBytes) continue;
      take(block);
      block.clear();
    }
    take(block);
    return absl::OkStatus();
  }
  OPTNOISE_RETURN_IF_ERROR(Deal());
  rows_.shrink_to_fit();
  starts_.shrink_to_fit();
  for (Spool& pile : piles_) {
    Shuffler part(memory_bytes_);
    OPTNOISE_RETURN_IF_ERROR(part.AddPile(std::move(pile)));
    OPTNOISE_RETURN_IF_ERROR(part.Drain(take));
  }
  return absl::OkStatus();
}

}  // namespace optnoise::cli
