#include "optnoise/mechanisms/publication/internal/totals_of_parts.h"

#include <algorithm>

#include "optnoise/lib/support/internal/digest.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/lib/tables/internal/reading_notices.h"
#include "optnoise/mechanisms/scaling/internal/bytes.h"

namespace optnoise::internal {
namespace {

// Then the fingerprint, the readings, the report, each part's bytes, and a digest of all those.
constexpr std::string_view kTotalsMagic = "optnoise publication 1\n";

template <class Texts>
void WriteTexts(const Texts& texts, ByteWriter& bytes) {
  bytes.Word(texts.size());
  for (const std::string& text : texts) bytes.Text(text);
}

std::vector<std::string> ReadTexts(ByteReader& bytes) {
  std::vector<std::string> texts;
  for (uint64_t count = bytes.Word(); count > 0 && bytes.ok(); --count)
    texts.emplace_back(bytes.Text());
  return texts;
}

}  // namespace

absl::Status OfAnotherPlan() {
  return Invalid("these totals are of another plan, or of another version");
}

absl::StatusOr<std::string> TotalsOfParts::Encode() const {
  ByteWriter bytes;
  bytes.Bytes(kTotalsMagic).Text(fingerprint);
  WriteTexts(readings, bytes);
  for (const auto count : kReportCounts) bytes.Word(report.*count);
  WriteTexts(report.notices, bytes);
  for (const auto& part : parts) {
    OPTNOISE_ASSIGN_OR_RETURN(const std::string encoded, part->Encode());
    bytes.Text(encoded);
  }
  OPTNOISE_ASSIGN_OR_RETURN(const std::string digest, Digest({bytes.bytes}));
  return std::move(bytes.Bytes(digest).bytes);
}

absl::StatusOr<TotalsOfParts> TotalsOfParts::Decode(std::string_view encoded,
                                                    const std::string& fingerprint,
                                                    const Parts& parts) {
  if (!encoded.starts_with(kTotalsMagic))
    return Invalid("these bytes are not a publication's totals");
  const std::string_view body =
      encoded.substr(0, encoded.size() - std::min(encoded.size(), kDigestSize));
  OPTNOISE_ASSIGN_OR_RETURN(const std::string digest, Digest({body}));
  if (encoded.substr(body.size()) != digest) return DamagedTotals();
  ByteReader bytes(body);
  bytes.Bytes(kTotalsMagic.size());
  if (bytes.Text() != fingerprint) return OfAnotherPlan();
  const std::vector<std::string> readings = ReadTexts(bytes);
  TotalsOfParts totals = {fingerprint, {readings.begin(), readings.end()}, {}, {}};
  for (const auto count : kReportCounts) totals.report.*count = static_cast<int64_t>(bytes.Word());
  totals.report.notices = ReadTexts(bytes);
  for (const auto& part : parts) {
    OPTNOISE_ASSIGN_OR_RETURN(totals.parts.emplace_back(), part->Decode(bytes.Text()));
  }
  if (!bytes.ok() || bytes.left() != 0) return DamagedTotals();
  return totals;
}

}  // namespace optnoise::internal
