// A privacy budget in a file, which outlasts crashes and is shared by threads and processes.
//
//   absl::StatusOr<Ledger> ledger = Ledger::Open("budget.db");
//   absl::Status charged = ledger->Charge({.epsilon = Rational(1, 10)}, "payroll", "staircase");
//   if (charged.ok()) Publish(noisy);
//
// Guaranteed: the epsilons that were charged add up to no more than the total, and so do the
// deltas. That rule holds even if each release and its amount are chosen after seeing earlier
// ones, which a tighter figure composed afterwards does not. Once Charge returns OK the entry is
// on disk, and nothing refunds it.
// Not guaranteed: whoever can write the file can put an older copy back. The file system must have
// working locks, which some network mounts lack.
#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <string_view>
#include <vector>

#include "optnoise/lib/privacy/budget.h"

namespace optnoise {

struct LedgerEntry {
  std::string time;  // UTC, as 2030-01-31T12:00:00Z.
  std::string label;
  std::string mechanism;
  Budget cost;
};

struct LedgerStatement {
  Budget total;
  Budget spent;
  std::vector<LedgerEntry> entries;  // Oldest first.

  Budget left() const { return total - spent; }
};

// Holds only the path, and connects for each call, so it may be copied, shared and forked.
class Ledger {
 public:
  static constexpr size_t kMostLabelBytes = 4096;

  // Refuses a path that exists.
  static absl::StatusOr<Ledger> Create(std::string_view path, const Budget& total);
  // Checks every entry. Refuses a file that is missing or damaged, and never repairs it.
  static absl::StatusOr<Ledger> Open(std::string_view path);

  // What `part` of the whole budget buys under the ledger's rule, for a part above 0 and at most 1.
  // Parts that add up to 1 are all granted. It reserves nothing.
  absl::StatusOr<Budget> Share(const Rational& part) const;

  // ResourceExhausted, with nothing recorded, if the cost is more than is left. After any error
  // nothing may be published. The label and the mechanism's name must not hold private data.
  absl::Status Charge(const Budget& cost, std::string_view label, std::string_view mechanism) const;
  // What Charge would say now, for stopping before long work. It reserves nothing.
  absl::Status CheckCharge(const Budget& cost, std::string_view label) const;
  absl::StatusOr<LedgerStatement> Read() const;

  const std::string& path() const { return path_; }

 private:
  explicit Ledger(std::string path) : path_(std::move(path)) {}

  std::string path_;
};

}  // namespace optnoise
