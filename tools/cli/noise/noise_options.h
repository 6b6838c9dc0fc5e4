// The options that say which noise is wanted, shared by the commands that plan or draw it.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "optnoise/optimizer/request.h"
#include "optnoise/tools/cli/options/parsers.h"
#include "optnoise/tools/cli/options/table_options.h"

namespace optnoise::cli {

// Where private data is read, the sensitivity has no default.
enum class DataRead { kNone, kPrivate };

struct AskedNoise {
  std::string family;
  Request request;
  ValueType type = ValueType::kReal;
};

// Its text may name a file.
class LossOption : public Single<std::string> {
 public:
  explicit LossOption(Options* group);
  std::vector<std::string> FilesRead() const override;
};

// Apart from NoiseOptions, since some commands take several epsilons or find one.
Single<Rational> EpsilonOption(Options* group);

struct NoiseOptions : Options {
  // A loss table follows the --decimal of the command's `table`. Without one, it has its own.
  NoiseOptions(Options* parent, DataRead data_read, const TableOptions* table = nullptr);

  absl::StatusOr<AskedNoise> Read(const Single<Rational>& epsilon) const;
  absl::StatusOr<AskedNoise> ReadWithoutEpsilon() const;

  DataRead data;
  Single<Rational> delta;
  Single<double> sensitivity;
  Single<int64_t> values_per_person;
  Single<double> l1;
  Single<double> l2;
  Flag only_adds;
  Single<std::string> mechanism;
  LossOption loss;
  Flag integer;
  Single<double> gamma;
  Single<int64_t> dimension;
  Single<int64_t> releases;

 private:
  const TableOptions* table_;
  std::optional<Single<DecimalMark>> decimal_;
};

}  // namespace optnoise::cli
