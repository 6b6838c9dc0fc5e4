#include "optnoise/mechanisms/publication/publication_totals.h"

#include "optnoise/lib/support/status.h"
#include "optnoise/lib/tables/internal/reading_notices.h"
#include "optnoise/mechanisms/publication/internal/totals_of_parts.h"

namespace optnoise {

PublicationTotals::PublicationTotals(internal::TotalsOfParts totals)
    : totals_(std::make_unique<internal::TotalsOfParts>(std::move(totals))) {}
PublicationTotals::PublicationTotals(PublicationTotals&&) noexcept = default;
PublicationTotals& PublicationTotals::operator=(PublicationTotals&&) noexcept = default;
PublicationTotals::~PublicationTotals() = default;

absl::Status PublicationTotals::CheckUnused() const {
  return totals_ != nullptr ? absl::OkStatus() : Invalid("these totals have been used up");
}

absl::Status PublicationTotals::CheckPlan(const std::string& fingerprint) const {
  OPTNOISE_RETURN_IF_ERROR(CheckUnused());
  return totals_->fingerprint == fingerprint ? absl::OkStatus() : internal::OfAnotherPlan();
}

absl::Status PublicationTotals::Merge(PublicationTotals other) {
  OPTNOISE_RETURN_IF_ERROR(CheckUnused());
  OPTNOISE_RETURN_IF_ERROR(other.CheckPlan(totals_->fingerprint));
  for (const std::string& reading : other.totals_->readings) {
    if (totals_->readings.contains(reading))
      return Invalid("these totals have been merged in already");
  }
  for (size_t i = 0; i < totals_->parts.size(); ++i) {
    if (absl::Status merged = totals_->parts[i]->Merge(*other.totals_->parts[i]); !merged.ok()) {
      totals_.reset();  // Some parts have the other people and some do not.
      return merged;
    }
  }
  totals_->readings.merge(other.totals_->readings);
  totals_->report = internal::AddReports(totals_->report, other.totals_->report);
  return absl::OkStatus();
}

absl::StatusOr<std::string> PublicationTotals::Serialize() const {
  OPTNOISE_RETURN_IF_ERROR(CheckUnused());
  return totals_->Encode();
}

absl::StatusOr<ReadingReport> PublicationTotals::Report() const {
  OPTNOISE_RETURN_IF_ERROR(CheckUnused());
  return totals_->report;
}

}  // namespace optnoise
