#include "optnoise/mechanisms/response/report_counts.h"

#include <algorithm>
#include <functional>
#include <numeric>

#include "optnoise/lib/support/status.h"

namespace optnoise {
namespace {

absl::Status TooManyReports() {
  return Invalid("there are over ", ReportCounts::kMostReports, " reports");
}

}  // namespace

absl::StatusOr<ReportCounts> ReportCounts::FromCounts(const ResponseProtocol& protocol,
                                                      int64_t reports,
                                                      std::vector<int64_t> counts) {
  if (std::ssize(counts) != protocol.categories()) {
    return Invalid("there are ", counts.size(), " counts for ", protocol.categories(),
                   " categories");
  }
  if (reports > kMostReports) return TooManyReports();
  for (const int64_t count : counts) {
    if (count < 0 || count > reports) return Invalid("a count is not between 0 and the reports");
  }
  const int64_t members = std::accumulate(counts.begin(), counts.end(), int64_t{0});
  if (protocol.set_size() != 0 && members != reports * protocol.set_size()) {
    return Invalid("the counts must sum to ", protocol.set_size(), " for each report");
  }
  ReportCounts result(protocol);
  result.reports_ = reports;
  result.counts_ = std::move(counts);
  return result;
}

absl::Status ReportCounts::Check(absl::Span<const int32_t> report) const {
  if (protocol_.set_size() != 0 && std::ssize(report) != protocol_.set_size()) {
    return Invalid("the report holds ", report.size(), " categories, but a ",
                   ProtocolName(protocol_.kind()), " report at this epsilon holds ",
                   protocol_.set_size(), ": was it made with another protocol or epsilon?");
  }
  if (std::adjacent_find(report.begin(), report.end(), std::greater_equal<>()) == report.end()) {
    return absl::OkStatus();
  }
  std::vector<int32_t> sorted(report.begin(), report.end());
  std::sort(sorted.begin(), sorted.end());
  if (std::adjacent_find(sorted.begin(), sorted.end()) == sorted.end()) return absl::OkStatus();
  return Invalid("the report holds a category twice");
}

absl::Status ReportCounts::Count(absl::Span<const int32_t> members, int64_t reports) {
  if (reports > kMostReports - reports_) return TooManyReports();
  const size_t categories = counts_.size();
  for (size_t i = 0; i < members.size(); ++i) {
    if (static_cast<uint32_t>(members[i]) >= categories) {
      while (i > 0) --counts_[members[--i]];
      return Invalid("a report is outside the categories 0 to ", categories - 1);
    }
    ++counts_[members[i]];
  }
  reports_ += reports;
  return absl::OkStatus();
}

absl::Status ReportCounts::Add(absl::Span<const int32_t> report) {
  OPTNOISE_RETURN_IF_ERROR(Check(report));
  return Count(report, 1);
}

absl::Status ReportCounts::AddAll(const Reports& reports) {
  const std::vector<int64_t>& ends = reports.ends;
  const bool fits = ends.empty() ? reports.members.empty()
                                 : ends.front() >= 0 && std::is_sorted(ends.begin(), ends.end()) &&
                                       ends.back() == std::ssize(reports.members);
  if (!fits) return Invalid("the reports' ends must rise from 0 to the number of members");
  // Reports usually list their categories in rising order, which rules out repeats. One flat pass
  // shows that much faster than a loop for each report, whose length the processor cannot foresee.
  const std::vector<int32_t>& members = reports.members;
  int64_t falls = 0;
  for (size_t i = 1; i < members.size(); ++i) falls += members[i - 1] >= members[i];
  bool sizes_fit = true;
  int64_t start = 0;
  for (const int64_t end : ends) {
    if (start > 0 && end > start) falls -= members[start - 1] >= members[start];
    sizes_fit &= protocol_.set_size() == 0 || end - start == protocol_.set_size();
    start = end;
  }
  for (size_t person = 0; (falls > 0 || !sizes_fit) && person < reports.size(); ++person) {
    OPTNOISE_RETURN_IF_ERROR(Check(reports[person]));
  }
  return Count(reports.members, std::ssize(reports));
}

absl::Status ReportCounts::AddRows(absl::Span<const int32_t> members) {
  const size_t size = protocol_.set_size();
  if (size == 0) return Invalid("unary reports have no fixed size: use AddAll");
  if (members.size() % size != 0) return Invalid("each report must hold ", size, " categories");
  for (size_t start = 0; size > 1 && start < members.size(); start += size) {
    OPTNOISE_RETURN_IF_ERROR(Check(members.subspan(start, size)));
  }
  return Count(members, static_cast<int64_t>(members.size() / size));
}

absl::Status ReportCounts::Merge(const ReportCounts& other) {
  if (protocol_ != other.protocol_) {
    return Invalid("counts merge only under one protocol, epsilon and number of categories");
  }
  if (other.reports_ > kMostReports - reports_) return TooManyReports();
  for (size_t category = 0; category < counts_.size(); ++category) {
    counts_[category] += other.counts_[category];
  }
  reports_ += other.reports_;
  return absl::OkStatus();
}

}  // namespace optnoise
