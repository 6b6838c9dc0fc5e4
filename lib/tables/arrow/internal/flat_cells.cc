#include "optnoise/lib/tables/arrow/internal/flat_cells.h"

#include <absl/strings/numbers.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <type_traits>

#include "optnoise/lib/support/status.h"
#include "optnoise/lib/tables/arrow/internal/typed_keys.h"
#include "optnoise/lib/tables/internal/key_cache.h"

namespace optnoise::internal {
namespace {

constexpr double kNoValue = std::numeric_limits<double>::quiet_NaN();
// More spellings than this are forgotten, so that memory does not grow with the rows.
constexpr size_t kMostSpelledValues = 1 << 21;

uint8_t BitAt(const void* bits, size_t place) {
  return static_cast<const uint8_t*>(bits)[place / 8] >> place % 8 & 1;
}

double FromHalf(uint16_t half) {
  const int exponent = half >> 10 & 31;
  const int fraction = half & 1023;
  double size = std::ldexp(exponent == 0 ? 2 * fraction : 1024 + fraction, exponent - 25);
  if (exponent == 31) size = fraction == 0 ? HUGE_VAL : kNoValue;
  return half >> 15 != 0 ? -size : size;
}

}  // namespace

BatchColumn SpelledValues::Keys(const IntegerKeys& values, Speller spell,
                                std::vector<CellFault>& faults) {
  if (entries_.size() > kMostSpelledValues) *this = SpelledValues();
  const bool goes_on = !entries_.empty();
  const auto add = [&](absl::StatusOr<std::string> key) {
    const bool ok = key.ok();
    texts_.push_back(ok ? *std::move(key) : std::string(key.status().message()));
    entries_.push_back(ok ? std::string_view(texts_.back()) : "");
    is_fault_.push_back(!ok);
    has_fault_ |= !ok;
  };
  if (!goes_on) add(std::string());  // For nulls.
  const bool has_nulls = !values.is_null.empty();
  const std::vector<int64_t> present = has_nulls ? PresentValues(values) : std::vector<int64_t>();
  const absl::Span<const int64_t> looked = has_nulls ? present : values.values;
  codes_.resize(values.values.size());
  auto next = static_cast<uint32_t>(entries_.size());
  index_.Number(looked, next, codes_.data());
  for (size_t row = 0; entries_.size() < next; ++row) {
    if (codes_[row] == entries_.size()) add(spell(looked[row]));
  }
  if (has_nulls) PutNullsBack(values, 0, codes_.data());
  for (size_t row = 0; has_fault_ && row < codes_.size(); ++row) {
    if (is_fault_[codes_[row]]) faults.push_back({row, texts_[codes_[row]]});
  }
  return DictionaryKeys{entries_, codes_, goes_on};
}

void FlatCells::Seek(const ArrowArray& array, int64_t first, size_t rows) {
  array_ = &array;
  first_ = array.offset + first;
  rows_ = rows;
  is_null_.clear();
  if (type_.kind == ArrowKind::kNull) {
    is_null_.resize(rows, 1);
  } else if (array.null_count != 0 && array.buffers[0] != nullptr) {
    is_null_.resize(rows);
    uint8_t* is_null = is_null_.data();
    const void* valid = array.buffers[0];
    for (size_t place = first_, end = first_ + rows; place < end; ++place) {
      *is_null++ = BitAt(valid, place) ^ 1;
    }
  }
}

// Arrow does not promise that a buffer is aligned.
template <class Cell>
Cell FlatCells::Load(size_t row) const {
  Cell cell;
  std::memcpy(&cell, static_cast<const char*>(array_->buffers[1]) + (first_ + row) * sizeof cell,
              sizeof cell);
  return cell;
}

template <class Cell, class Wide>
absl::Span<const Wide> FlatCells::Widen(std::vector<Wide>& wide) const {
  const char* cells = static_cast<const char*>(array_->buffers[1]) + first_ * sizeof(Cell);
  if (std::is_same_v<Cell, Wide> && reinterpret_cast<uintptr_t>(cells) % alignof(Wide) == 0) {
    return {reinterpret_cast<const Wide*>(cells), rows_};
  }
  wide.resize(rows_);
  for (Wide& out : wide) {
    Cell cell;
    std::memcpy(&cell, cells, sizeof cell);
    cells += sizeof cell;
    out = static_cast<Wide>(cell);  // NOLINT(bugprone-signed-char-misuse): it is a number.
  }
  return wide;
}

std::string_view FlatCells::Bytes(size_t row) const {
  const auto size = static_cast<size_t>(type_.bytes);
  return {static_cast<const char*>(array_->buffers[1]) + (first_ + row) * size, size};
}

// Of a type whose cells are integers underneath. A wider one gives its low 64 bits.
absl::Span<const int64_t> FlatCells::Integers() {
  const bool is_signed = type_.kind != ArrowKind::kUnsigned;
  switch (type_.bytes) {
    case 1:
      return is_signed ? Widen<int8_t>(integers_) : Widen<uint8_t>(integers_);
    case 2:
      return is_signed ? Widen<int16_t>(integers_) : Widen<uint16_t>(integers_);
    case 4:
      return is_signed ? Widen<int32_t>(integers_) : Widen<uint32_t>(integers_);
    case 8:
      return Widen<int64_t>(integers_);
    default:
      integers_.resize(rows_);
      for (size_t row = 0; row < rows_; ++row) {
        if (type_.bytes == 0) {
          integers_[row] = BitAt(array_->buffers[1], first_ + row);
        } else {
          std::memcpy(&integers_[row], Bytes(row).data(), sizeof(int64_t));
        }
      }
      return integers_;
  }
}

bool FlatCells::FitsInteger(size_t row) const {
  if (type_.bytes < 8 || IsNull(row)) return true;
  const std::string_view bytes = Bytes(row);
  const bool has_sign = (bytes[7] & 0x80) != 0;
  if (type_.kind == ArrowKind::kUnsigned) return !has_sign;
  return bytes.find_first_not_of(has_sign ? '\xff' : '\0', 8) == bytes.npos;
}

bool FlatCells::AllFitIntegers() const {
  for (size_t row = 0; type_.bytes >= 8 && row < rows_; ++row) {
    if (!FitsInteger(row)) return false;
  }
  return true;
}

double FlatCells::DecimalValue(size_t row) const {
  double value = 0;
  return absl::SimpleAtod(DecimalKey(Bytes(row), type_.scale), &value) ? value : kNoValue;
}

// The nearest doubles, whatever lies under the nulls.
absl::Span<const double> FlatCells::Reals() {
  if (type_.kind == ArrowKind::kFloat && type_.bytes == 8) return Widen<double>(reals_);
  if (type_.kind == ArrowKind::kFloat && type_.bytes == 4) return Widen<float>(reals_);
  if (type_.kind == ArrowKind::kUnsigned && type_.bytes == 8) return Widen<uint64_t>(reals_);
  reals_.resize(rows_);
  if (type_.kind == ArrowKind::kFloat) {
    for (size_t row = 0; row < rows_; ++row) reals_[row] = FromHalf(Load<uint16_t>(row));
    return reals_;
  }
  const absl::Span<const int64_t> integers = Integers();
  for (size_t row = 0; row < rows_; ++row) reals_[row] = static_cast<double>(integers[row]);
  if (type_.kind == ArrowKind::kBoolean) {
    for (double& real : reals_) real = real != 0 ? 1 : 0;
  } else if (type_.kind == ArrowKind::kDecimal) {
    // One division rounds as reading the text would, if both of its numbers are exact.
    constexpr int kMostExactPowerOfTen = 22;
    const bool exact_unit = type_.scale >= 0 && type_.scale <= kMostExactPowerOfTen;
    double unit = 1;
    for (int place = 0; exact_unit && place < type_.scale; ++place) unit *= 10;
    for (size_t row = 0; row < rows_; ++row) {
      const bool exact = exact_unit && std::abs(reals_[row]) < 0x1p53 && FitsInteger(row);
      reals_[row] = exact ? reals_[row] / unit : DecimalValue(row);
    }
  }
  return reals_;
}

BatchColumn FlatCells::Quantities(std::vector<CellFault>& faults) {
  const KeyType type = type_.key_type();
  if (type != KeyType::kInteger && type != KeyType::kReal && type != KeyType::kBoolean) {
    for (size_t row = 0; row < rows_; ++row) {
      if (!IsNull(row)) faults.push_back({row, std::string(kNotANumberCause)});
    }
    reals_.assign(rows_, kNoValue);
    return Numbers{reals_};
  }
  const absl::Span<const double> reals = Reals();
  if (is_null_.empty()) return Numbers{reals};
  reals_.resize(rows_);
  for (size_t row = 0; row < rows_; ++row) reals_[row] = is_null_[row] != 0 ? kNoValue : reals[row];
  return Numbers{reals_};
}

absl::Span<const int64_t> FlatCells::Codes() {
  const absl::Span<const int64_t> codes = Integers();
  if (is_null_.empty()) return codes;
  integers_.resize(rows_);
  for (size_t row = 0; row < rows_; ++row) integers_[row] = is_null_[row] != 0 ? -1 : codes[row];
  return integers_;
}

template <class Text>
BatchColumn FlatCells::Texts(const Text& text_of) {
  texts_.resize(rows_);
  std::string_view* texts = texts_.data();
  const uint8_t* is_null = is_null_.empty() ? nullptr : is_null_.data();
  for (size_t row = 0, rows = rows_; row < rows; ++row) {
    texts[row] = is_null != nullptr && is_null[row] != 0 ? std::string_view() : text_of(row);
  }
  return TextKeys{texts_};
}

template <class Offset>
BatchColumn FlatCells::OffsetTexts() {
  const char* offsets = static_cast<const char*>(array_->buffers[1]) + first_ * sizeof(Offset);
  return Texts([offsets, bytes = static_cast<const char*>(array_->buffers[2])](size_t row) {
    Offset ends[2];
    std::memcpy(ends, offsets + row * sizeof(Offset), sizeof ends);
    return std::string_view(bytes + ends[0], ends[1] - ends[0]);
  });
}

// A view is a length and up to 12 bytes, or a length, 4 of the bytes, a buffer and an offset.
BatchColumn FlatCells::ViewTexts() {
  constexpr int32_t kMostInlineBytes = 12;
  return Texts([views = Bytes(0).data(), buffers = array_->buffers + 2](size_t row) {
    int32_t view[4];
    const char* start = views + row * sizeof view;
    std::memcpy(view, start, sizeof view);
    return std::string_view(view[0] <= kMostInlineBytes
                                ? start + sizeof(int32_t)
                                : static_cast<const char*>(buffers[view[2]]) + view[3],
                            view[0]);
  });
}

BatchColumn FlatCells::SpellEach(absl::FunctionRef<std::string(size_t)> spell) {
  spelled_.resize(rows_);
  return Texts([&](size_t row) { return std::string_view(spelled_[row] = spell(row)); });
}

BatchColumn FlatCells::RealKeys(std::vector<CellFault>& faults) {
  const int precision = type_.bytes == 8 ? 53 : type_.bytes == 4 ? 24 : 11;
  const double limit = std::ldexp(1.0, precision);
  const absl::Span<const double> reals = Reals();
  integers_.resize(rows_);
  is_null_.resize(rows_);
  bool all_whole = true;
  bool has_null = false;
  for (size_t row = 0; row < rows_; ++row) {
    is_null_[row] |= std::isnan(reals[row]) ? 1 : 0;
    integers_[row] = std::abs(reals[row]) < limit ? static_cast<int64_t>(reals[row]) : 0;
    all_whole &= is_null_[row] != 0 || static_cast<double>(integers_[row]) == reals[row];
    has_null |= is_null_[row] != 0;
  }
  if (!has_null) is_null_.clear();
  if (all_whole) return IntegerKeys{integers_, is_null_};
  for (size_t row = 0; row < rows_; ++row) integers_[row] = std::bit_cast<int64_t>(reals[row]);
  const auto spell = [&](int64_t bits) { return RealKey(std::bit_cast<double>(bits), precision); };
  return values_.Keys({integers_, is_null_}, spell, faults);
}

BatchColumn FlatCells::DecimalKeys(std::vector<CellFault>& faults) {
  if (!AllFitIntegers()) {
    return SpellEach([&](size_t row) { return DecimalKey(Bytes(row), type_.scale); });
  }
  if (type_.scale == 0) return IntegerKeys{Integers(), is_null_};
  const auto spell = [&](int64_t units) -> absl::StatusOr<std::string> {
    return DecimalKey({reinterpret_cast<const char*>(&units), sizeof units}, type_.scale);
  };
  return values_.Keys({Integers(), is_null_}, spell, faults);
}

BatchColumn FlatCells::Keys(std::vector<CellFault>& faults) {
  switch (type_.kind) {
    case ArrowKind::kSigned:
      return IntegerKeys{Integers(), is_null_};
    case ArrowKind::kUnsigned:
      if (AllFitIntegers()) return IntegerKeys{Integers(), is_null_};
      return SpellEach([&](size_t row) { return Concat(Load<uint64_t>(row)); });
    case ArrowKind::kFloat:
      return RealKeys(faults);
    case ArrowKind::kDecimal:
      return DecimalKeys(faults);
    case ArrowKind::kText:
      return type_.bytes == 4 ? OffsetTexts<int32_t>() : OffsetTexts<int64_t>();
    case ArrowKind::kTextView:
      return ViewTexts();
    case ArrowKind::kNull:
    case ArrowKind::kFixedText:
      return Texts([&](size_t row) { return Bytes(row); });
    case ArrowKind::kUuid:
      return SpellEach([&](size_t row) { return UuidKey(Bytes(row)); });
    default:
      break;
  }
  const auto spell = [&](int64_t value) -> absl::StatusOr<std::string> {
    if (type_.kind == ArrowKind::kBoolean) return value != 0 ? "True" : "False";
    return TimeKey(type_, value);
  };
  return values_.Keys({Integers(), is_null_}, spell, faults);
}

}  // namespace optnoise::internal
