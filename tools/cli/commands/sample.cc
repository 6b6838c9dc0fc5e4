#include "optnoise/lib/support/status.h"
#include "optnoise/tools/audit/repeated_releases.h"
#include "optnoise/tools/cli/noise/noise_options.h"
#include "optnoise/tools/cli/options/command.h"
#include "optnoise/tools/cli/output/progress.h"
#include "optnoise/tools/cli/tables/csv_output.h"

namespace optnoise::cli {
namespace {

struct SampleOptions : Options {
  Single<int64_t> count{this, {"--count", "N", "How many releases (default 1)"}, AsCount(0)};
  Single<Rational> value{this, {"--value", "X", "The value before noise (default 0)"}, AsExact()};
  Single<Rational> epsilon = EpsilonOption(this);
  NoiseOptions noise{this, DataRead::kNone};
  OutputFile output = OutputOption(this);
};

constexpr int64_t kMostValuesOnALine = 10'000'000;  // A line is held in memory.

template <Releasable T>
absl::Status WriteSamples(const SampleOptions& options, const AskedNoise& noise) {
  const Rational value = options.value.value_or(0);
  if (std::isinf(ExactValue(value).high())) return Invalid("--value is too large for a double");
  if (std::is_integral_v<T> && !ExactValue(value).ToInteger()) {
    return Invalid("with --integer, --value must be a whole number that fits 64 bits");
  }
  OPTNOISE_ASSIGN_OR_RETURN(const Mechanism<T> mechanism,
                            MakeMechanism<T>(noise.family, noise.request));
  RepeatedReleases<T> releases(mechanism, value);
  const int64_t width = releases.dimension();
  if (width > kMostValuesOnALine) {
    return Invalid("--dimension is over the limit of ", kMostValuesOnALine, " values on a line");
  }
  const int64_t count = options.count.value_or(1);
  if (const int64_t most = std::numeric_limits<int64_t>::max() / width; count > most) {
    return Invalid("--count must be a whole number from 0 to ", most);
  }
  OPTNOISE_ASSIGN_OR_RETURN(Output output, Output::Open(options.output));
  OPTNOISE_RETURN_IF_ERROR(output.Release());

  CsvOutput csv(output);
  Progress progress("sampling", static_cast<double>(count * width));
  int64_t column = 0;
  for (int64_t left = count * width; left > 0 && output.status().ok();) {
    OPTNOISE_ASSIGN_OR_RETURN(const absl::Span<const T> block, releases.Next(left));
    for (const T noisy : block) {
      csv.Number(noisy);
      if (++column < width) continue;
      csv.EndRow();
      column = 0;
    }
    left -= static_cast<int64_t>(block.size());
    if (!output.on_terminal()) progress.Advance(static_cast<double>(block.size()));
  }
  return csv.Commit();
}

absl::Status RunSample(const SampleOptions& options) {
  OPTNOISE_ASSIGN_OR_RETURN(const AskedNoise noise, options.noise.Read(options.epsilon));
  return noise.type == ValueType::kInteger ? WriteSamples<int64_t>(options, noise)
                                           : WriteSamples<double>(options, noise);
}

}  // namespace

Command SampleCommand() {
  return {.name = "sample",
          .summary = "Draw releases of a public value, to study the noise",
          .details =
              "Prints one line for each release; with --dimension, its values are separated by "
              "commas. Every line spends the budget anew, so the value must not be private.",
          .examples = {"optnoise sample --epsilon 4 --count 5 --value 100"},
          .run = RunSample};
}

}  // namespace optnoise::cli
