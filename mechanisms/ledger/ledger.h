// A privacy budget in a file, which outlasts crashes and is shared by threads and processes.
//
//   absl::StatusOr<Ledger> ledger = Ledger::Open("budget.db");
//   absl::Status charged = ledger->Charge({.epsilon = Rational(1, 10)}, "payroll", "staircase");
//   if (charged.ok()) Publish(noisy);
//
// Guaranteed: all releases that were charged are together (epsilon, delta)-DP at the ledger's
// total, even if each release and its amount are chosen after seeing earlier ones. Once Charge
// returns OK the entry is on disk, and nothing refunds it.
// Not guaranteed: whoever can write the file can put an older copy back. The file system must have
// working locks, which some network mounts lack.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "optnoise/lib/privacy/budget.h"
#include "optnoise/lib/privacy/guarantee.h"
#include "optnoise/mechanisms/ledger/balance.h"

namespace optnoise {

struct LedgerEntry {
  std::string time;  // UTC, as 2030-01-31T12:00:00Z.
  std::string label;
  std::string mechanism;
  Budget cost;                 // What it took from the allowance.
  std::string guarantee = {};  // What the release promised, as Guarantee::Parse reads it.
};

struct LedgerStatement : LedgerBalance {
  std::vector<LedgerEntry> entries;  // Oldest first.
};

// Holds only the path, and connects for each call, so it may be copied, shared and forked. Every
// call but Read takes the same time however many entries there are.
class Ledger {
 public:
  static constexpr size_t kMostLabelBytes = 4096;
  static constexpr int64_t kMostReleases = 1'000'000'000;

  // Takes the rule under which `releases` equal shares of the total get the least noise. That
  // number is no limit. The file appears whole or not at all, and never replaces another.
  static absl::StatusOr<Ledger> Create(std::string_view path, const Budget& total,
                                       int64_t releases = 1);
  // Checks the balance and the latest entries. Refuses a file that is missing, is damaged or has a
  // second name, and never repairs it.
  //
  // Every call asks `interrupted` while it waits for its turn, and Charge asks once more before it
  // commits. If that says yes, the call returns Cancelled and has charged nothing.
  static absl::StatusOr<Ledger> Open(std::string_view path, std::function<bool()> interrupted = {});

  // What `part` of the whole budget buys under the ledger's rule, for a part above 0 and at most 1.
  // Parts that add up to 1 are all granted. It reserves nothing.
  absl::StatusOr<Budget> Share(const Rational& part) const;

  // ResourceExhausted, with nothing recorded, if the cost is more than is left. After any error
  // nothing may be published. The label and the mechanism's name must not hold private data.
  //
  // Give the release's own `guarantee` if it says more than its cost does. The entry records it,
  // and under the Gaussian rule it can make an epsilon and a delta far cheaper.
  absl::Status Charge(const Budget& cost, std::string_view label, std::string_view mechanism,
                      const std::optional<Guarantee>& guarantee = {}) const;
  // Does all that Charge does and takes it back, for stopping before long work.
  absl::Status CheckCharge(const Budget& cost, std::string_view label,
                           const std::optional<Guarantee>& guarantee = {}) const;

  absl::StatusOr<LedgerBalance> Balance() const;
  absl::StatusOr<LedgerStatement> Read() const;  // Checks every entry.

  const std::string& path() const { return path_; }

 private:
  Ledger(std::string path, std::function<bool()> interrupted)
      : path_(std::move(path)), interrupted_(std::move(interrupted)) {}

  std::string path_;
  std::function<bool()> interrupted_;
};

}  // namespace optnoise
