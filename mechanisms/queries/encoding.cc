// Format version 1 of a partial result. Numbers are 64-bit words, least significant byte first,
// and 128-bit numbers are two words, low then high.
//
//   "optnoise", version, the query's fingerprint
//   how many sources, and each of them
//   how many groups, and for each, in the order of their bytes:
//     the name's length, the name, people, rows, and for each column: present, units
//   the digest of everything before
#include <algorithm>
#include <boost/endian/conversion.hpp>
#include <utility>
#include <vector>

#include "optnoise/lib/support/internal/digest.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/queries/internal/totals.h"

namespace optnoise {
namespace {

using internal::Digest;
using internal::kDigestSize;

constexpr std::string_view kPartialMagic = "optnoise";
constexpr uint64_t kPartialVersion = 1;

void PutWord(uint64_t word, std::string& bytes) {
  boost::endian::native_to_little_inplace(word);
  bytes.append(reinterpret_cast<const char*>(&word), sizeof word);
}

void PutWide(absl::uint128 wide, std::string& bytes) {
  PutWord(absl::Uint128Low64(wide), bytes);
  PutWord(absl::Uint128High64(wide), bytes);
}

// Past the end it gives nothing, or zeros, and ok() turns false for good.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  std::string_view Bytes(uint64_t size) {
    ok_ = ok_ && size <= rest_.size();
    return ok_ ? std::exchange(rest_, rest_.substr(size)).substr(0, size) : "";
  }
  uint64_t Word() {
    const auto* bytes = reinterpret_cast<const unsigned char*>(Bytes(sizeof(uint64_t)).data());
    return ok_ ? boost::endian::load_little_u64(bytes) : 0;
  }
  absl::uint128 Wide() {
    const uint64_t low = Word();
    return absl::MakeUint128(Word(), low);
  }
  bool ok() const { return ok_; }
  size_t left() const { return rest_.size(); }

 private:
  std::string_view rest_;
  bool ok_ = true;
};

// Whether bounded rows can add up to these totals.
bool IsPossible(const QueryShape& shape, const GroupTotals& group) {
  if (group.people < 1 || group.rows < group.people || group.rows > GroupTotals::kMostRows ||
      group.rows > absl::int128(group.people) * shape.spec.rows_per_group) {
    return false;
  }
  for (size_t i = 0; i < shape.columns.size(); ++i) {
    const SummedColumn& column = shape.columns[i];
    const absl::int128 present = group.columns[i].present;
    const absl::int128 units = group.columns[i].units;
    if (present < 0 || present > group.rows || units < present * column.ToUnits(column.low) ||
        units > present * column.ToUnits(column.high)) {
      return false;
    }
  }
  return true;
}

bool ReadTotals(ByteReader& reader, TableTotals& totals) {
  const QueryShape& shape = *totals.shape;
  for (uint64_t left = reader.Word(); left > 0 && reader.ok(); --left) {
    if (!totals.sources.insert(reader.Wide()).second) return false;
  }
  for (uint64_t left = reader.Word(); left > 0 && reader.ok(); --left) {
    const std::string_view name = reader.Bytes(reader.Word());
    GroupTotals group(shape.columns.size());
    group.people = static_cast<int64_t>(reader.Word());
    group.rows = static_cast<int64_t>(reader.Word());
    for (ColumnTotal& column : group.columns) {
      column.present = static_cast<int64_t>(reader.Word());
      column.units = static_cast<absl::int128>(reader.Wide());
    }
    std::string scratch;
    if (shape.GroupKey(name, scratch) != name || !IsPossible(shape, group) ||
        !totals.groups.try_emplace(std::string(name), std::move(group)).second) {
      return false;
    }
  }
  return reader.ok() && reader.left() == kDigestSize && !totals.sources.empty();
}

}  // namespace

absl::StatusOr<std::string> EncodeTotals(const TableTotals& totals) {
  std::string bytes(kPartialMagic);
  PutWord(kPartialVersion, bytes);
  bytes += totals.shape->fingerprint;
  PutWord(totals.sources.size(), bytes);
  for (const absl::uint128 source : totals.sources) PutWide(source, bytes);

  std::vector<std::pair<std::string_view, const GroupTotals*>> groups;
  groups.reserve(totals.groups.size());
  for (const auto& [name, group] : totals.groups) groups.emplace_back(name, &group);
  std::sort(groups.begin(), groups.end());
  PutWord(groups.size(), bytes);
  for (const auto& [name, group] : groups) {
    PutWord(name.size(), bytes);
    bytes += name;
    PutWord(group->people, bytes);
    PutWord(group->rows, bytes);
    for (const ColumnTotal& column : group->columns) {
      PutWord(column.present, bytes);
      PutWide(column.units, bytes);
    }
  }
  OPTNOISE_ASSIGN_OR_RETURN(const std::string digest, Digest({bytes}));
  return bytes += digest;
}

absl::StatusOr<TableTotals> DecodeTotals(std::shared_ptr<const QueryShape> shape,
                                         std::string_view bytes) {
  ByteReader reader(bytes);
  if (reader.Bytes(kPartialMagic.size()) != kPartialMagic) {
    return Invalid("these bytes are not a partial result");
  }
  if (const uint64_t version = reader.Word(); reader.ok() && version != kPartialVersion) {
    return Invalid("the partial result has format version ", version,
                   ", and this program reads version ", kPartialVersion);
  }
  const std::string_view fingerprint = reader.Bytes(kDigestSize);
  if (!reader.ok()) return Invalid("the partial result is damaged: it ends too soon");
  const size_t body = bytes.size() - kDigestSize;
  OPTNOISE_ASSIGN_OR_RETURN(const std::string digest, Digest({bytes.substr(0, body)}));
  if (digest != bytes.substr(body)) return Invalid("the partial result is damaged: wrong checksum");
  if (fingerprint != shape->fingerprint) {
    return Invalid("the partial result belongs to a query with other parameters");
  }
  TableTotals totals{std::move(shape), {}, {}};
  if (!ReadTotals(reader, totals)) {
    return Invalid("the partial result is damaged: no table has such totals");
  }
  return totals;
}

}  // namespace optnoise
