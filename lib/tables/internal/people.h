// Numbers the people of a table.
//
// Two rows get one number exactly when their cells have one key, and a key depends on its cell
// alone. So adding a person's rows changes no other row's person, whatever the cells hold.
#pragma once

#include <absl/types/span.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "optnoise/lib/tables/internal/key_cache.h"
#include "optnoise/lib/tables/keys.h"

namespace optnoise::internal {

// Writes the key and gives 0, or gives kLeftOut if the cell names nobody, or why the cell is bad.
uint32_t ReadPersonKey(std::string_view cell, PersonKeys rule, std::string& key);

class PersonNumbers {
 public:
  // With `skips_totals`, a person with a usual label for a total is a bad cell.
  PersonNumbers(PersonKeys rule, BadCells bad_cells, bool skips_totals)
      : rule_(rule), bad_cells_(bad_cells), skips_totals_(skips_totals) {}

  // Writes a meaning for each row. People are numbered from 0.
  void Look(const BatchColumn& column, uint32_t* meanings);

  // As KeyCache::Recall.
  uint32_t Recall(std::string_view text) const;
  // Whether Look will take long enough to be worth a thread.
  bool IsSlow(const BatchColumn& column) const;
  // Lets `hash` know the people whom Look has added. So that may be called while Look runs.
  void PublishHashes();

  uint32_t size() const { return size_; }
  // A function of the person's key alone, which is the same in every process.
  uint64_t hash(uint32_t person) const { return hashes_[person]; }
  // How many spellings were merged with an earlier one because nothing may be refused.
  int64_t respelled() const { return respelled_; }
  // Whether any person has a usual label for a total.
  bool has_total_label() const { return has_total_label_; }

 private:
  void NumberIntegers(absl::Span<const int64_t> keys, uint32_t* people);
  bool LookPlainIntegers(absl::Span<const std::string_view> texts, uint32_t* meanings);
  void Resolve(absl::Span<const std::string_view> cells, uint32_t* meanings);
  uint32_t CheckSpelling(uint32_t person, bool is_new, uint64_t spelling);

  PersonKeys rule_;
  BadCells bad_cells_;
  bool skips_totals_;
  KeyCache cells_;
  // A key is in one of these two, and an integer cell is its own key.
  IntegerIndex integer_keys_;
  TextIndex text_keys_;
  uint32_t size_ = 0;
  std::vector<uint64_t> hashes_;
  std::vector<uint64_t> new_hashes_;
  uint32_t hashed_ = 0;  // In those two together.
  // A hash of how each person was first written, or 0 if that was their key. Zeros at the end are
  // not stored.
  std::vector<uint64_t> spellings_;
  bool has_respelled_integer_ = false;  // Such as "007". Integer cells must then be checked too.
  int64_t respelled_ = 0;
  bool has_total_label_ = false;
  std::vector<int64_t> integers_;  // Scratch space.
  std::vector<std::string> keys_;
  std::vector<std::string_view> run_;
};

}  // namespace optnoise::internal
