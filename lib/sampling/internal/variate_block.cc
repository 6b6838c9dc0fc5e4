#include "optnoise/lib/sampling/internal/variate_block.h"

#include <algorithm>

#include "optnoise/lib/support/status.h"

namespace optnoise::internal {
namespace {

// Bits, middles and radii of a full block stay in the first-level cache together.
constexpr size_t kBlockVariates = 512;
constexpr size_t kUsualBlockBytes = size_t{32} << 10;

}  // namespace

absl::Status VariateBlock::Refill(uint64_t owner, const Transform& transform,
                                  absl::Span<const Enclosure> constants, size_t wanted,
                                  BitSource& bits) {
  // Doubling keeps a mechanism that is used once cheap, and one that is used often fast.
  if (memory_.data() != nullptr && header().owner == owner) {
    wanted = std::max(wanted, 2 * header().size);
  } else {
    Discard();
  }
  ForgetRefinement();
  const size_t group_variates = kGroup * transform.outputs;
  size_t groups = (std::min(wanted, kBlockVariates) - 1) / group_variates + 1;
  if (groups > 4) groups -= groups % 4;  // The filter is fastest on four at a time.
  const size_t variates = groups * group_variates;
  const size_t words = groups * kGroup * transform.uniforms;
  const size_t scratch = group_variates;
  const size_t bytes = std::max(kUsualBlockBytes,
                                sizeof(Header) + sizeof(double) * (words + 2 * variates + scratch));
  if (memory_.size() < bytes || memory_.size() > 8 * bytes) {
    OPTNOISE_RETURN_IF_ERROR(memory_.Resize(bytes));
  }
  auto* first_word = reinterpret_cast<uint64_t*>(&header() + 1);
  auto* middles = reinterpret_cast<double*>(first_word + words);
  header() = {};
  OPTNOISE_RETURN_IF_ERROR(bits.Fill({first_word, words}));
  const FilterBatch batch = {
      constants, transform.uniforms, transform.outputs,     groups, first_word,
      middles,   middles + variates, middles + 2 * variates};
  transform.formula.filter(batch);
  if (transform.outputs > 1) Wipe(batch.scratch, scratch * sizeof(double));
  header() = {owner,      variates, 0,          transform.uniforms, transform.outputs,
              first_word, middles,  batch.radii};
  return absl::OkStatus();
}

RefinedDraw& VariateBlock::Refined() {
  if (refined_ == nullptr) {
    std::vector<uint64_t> words(header().uniforms);
    const uint64_t* first = FirstWord(header().used / header().outputs);
    for (size_t i = 0; i < words.size(); ++i) words[i] = first[i * kGroup];
    refined_ = std::make_unique<RefinedDraw>(std::move(words));
  }
  return *refined_;
}

void VariateBlock::ForgetRefinement() { refined_.reset(); }

void VariateBlock::Discard() {
  ForgetRefinement();
  if (memory_.data() == nullptr || header().owner == 0) return;
  const double* end = header().radii + header().size;
  Wipe(memory_.data(), reinterpret_cast<const char*>(end) - static_cast<char*>(memory_.data()));
}

void VariateBlock::Advance(size_t count) {
  Header& block = header();
  size_t draw = block.used / block.outputs;
  block.used += count;
  const size_t finished = block.used / block.outputs;
  const size_t uniforms = block.uniforms;
  if (draw == finished) return;
  ForgetRefinement();
  if (const size_t from = draw / kGroup * kGroup, to = finished / kGroup * kGroup; from < to) {
    Wipe(FirstWord(from), (to - from) * uniforms * sizeof(uint64_t));
    draw = to;
  }
  for (; draw < finished; ++draw) {
    uint64_t* word = FirstWord(draw);
    for (size_t i = 0; i < uniforms; ++i) word[i * kGroup] = 0;
  }
}

}  // namespace optnoise::internal
