#include "optnoise/tools/cli/add/cell_batch.h"

#include "optnoise/lib/support/status.h"

namespace optnoise::cli {
namespace {

absl::Status ReadExactly(Spool& spool, char* data, size_t size) {
  OPTNOISE_ASSIGN_OR_RETURN(const size_t count, spool.Read(data, size));
  return count == size ? absl::OkStatus() : absl::DataLossError("a temporary file was cut short");
}

}  // namespace

absl::Status CellBatch::MoveTo(Spool& spool) {
  OPTNOISE_RETURN_IF_ERROR(spool.Write({reinterpret_cast<const char*>(&size_), sizeof(size_)}));
  return spool.Write({bytes_.data(), std::exchange(size_, 0)});
}

absl::StatusOr<CellBatch> CellBatch::TakeFrom(Spool& spool) {
  CellBatch batch;
  OPTNOISE_RETURN_IF_ERROR(
      ReadExactly(spool, reinterpret_cast<char*>(&batch.size_), sizeof(batch.size_)));
  batch.bytes_.resize(batch.size_);
  OPTNOISE_RETURN_IF_ERROR(ReadExactly(spool, batch.bytes_.data(), batch.size_));
  return batch;
}

}  // namespace optnoise::cli
