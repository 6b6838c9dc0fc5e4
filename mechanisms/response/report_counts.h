// How many reports hold each category: all that estimation needs to keep.
//
//   ReportCounts counts(survey->protocol());
//   absl::Status added = counts.Add(*report);
//
// A report that the protocol cannot produce is refused. On any error the counts are unchanged.
#pragma once

#include <absl/status/statusor.h>
#include <absl/types/span.h>

#include <cstdint>
#include <vector>

#include "optnoise/mechanisms/response/protocol.h"
#include "optnoise/mechanisms/response/reports.h"

namespace optnoise {

class ReportCounts {
 public:
  static constexpr int64_t kMostReports = 1'000'000'000'000;

  explicit ReportCounts(const ResponseProtocol& protocol)
      : protocol_(protocol), counts_(protocol.categories()) {}
  // From the reports() and counts() of another machine or an earlier day.
  static absl::StatusOr<ReportCounts> FromCounts(const ResponseProtocol& protocol, int64_t reports,
                                                 std::vector<int64_t> counts);

  absl::Status Add(absl::Span<const int32_t> report);  // One report, in any order.
  absl::Status AddAll(const Reports& reports);
  // Reports of the protocol's fixed size, one after another, as RespondInPlace leaves them.
  absl::Status AddRows(absl::Span<const int32_t> members);
  absl::Status Merge(const ReportCounts& other);

  const ResponseProtocol& protocol() const { return protocol_; }
  int64_t reports() const { return reports_; }
  const std::vector<int64_t>& counts() const { return counts_; }

 private:
  absl::Status Check(absl::Span<const int32_t> report) const;
  absl::Status Count(absl::Span<const int32_t> members, int64_t reports);

  ResponseProtocol protocol_;
  int64_t reports_ = 0;
  std::vector<int64_t> counts_;
};

}  // namespace optnoise
