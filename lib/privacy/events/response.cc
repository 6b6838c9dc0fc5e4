// The report of a set of categories. A set of one is randomized response.
#include <cmath>

#include "optnoise/lib/privacy/events/internal/kinds.h"
#include "optnoise/lib/support/status.h"

namespace optnoise::internal::accounting {
namespace {

class ResponseEvent final : public Event {
 public:
  ResponseEvent(double epsilon, double categories, double size)
      : epsilon_(epsilon), categories_(categories), size_(size) {}

  absl::Status Check() const override {
    OPTNOISE_RETURN_IF_ERROR(CheckStrength("epsilon", epsilon_));
    OPTNOISE_RETURN_IF_ERROR(CheckWhole("categories", categories_, 2, 1e15));
    return CheckWhole("size", size_, 1, categories_ - 1);
  }

  EventText Text() const override {
    const Field epsilon = Field::Up("epsilon", epsilon_);
    const Field categories = Field::Nearest("categories", categories_);
    if (size_ == 1) return {"response", {epsilon, categories}};
    return {"subset-response", {epsilon, categories, Field::Nearest("size", size_)}};
  }

  // A report holds the first of two categories, the second, both or neither. These are the numbers
  // of such sets, over that of the first kind, and those with the true category weigh e^epsilon
  // more.
  LossDistribution Losses() const override {
    const double drop = std::exp(-epsilon_);
    const double level =
        (size_ - 1) / (categories_ - size_) + drop * (categories_ - size_ - 1) / size_;
    const double total = 1 + drop + level;
    return ThreeLosses(epsilon_, 1 / total, level / total, 0);
  }

  bool IsLocal() const override { return true; }

 private:
  double epsilon_;
  double categories_;
  double size_;
};

}  // namespace

std::optional<Guarantee> ReadResponse(std::string_view name, FieldReader& fields) {
  if (name != "response" && name != "subset-response") return std::nullopt;
  const double epsilon = fields.Up("epsilon");
  const int64_t categories = fields.Whole("categories");
  return Guarantee::SubsetResponse(epsilon, categories,
                                   name == "response" ? 1 : fields.Whole("size"));
}

}  // namespace optnoise::internal::accounting

namespace optnoise {

Guarantee Guarantee::Response(double epsilon, int64_t categories) {
  return SubsetResponse(epsilon, categories, 1);
}

Guarantee Guarantee::SubsetResponse(double epsilon, int64_t categories, int64_t size) {
  return internal::accounting::GuaranteeOf<internal::accounting::ResponseEvent>(
      epsilon, static_cast<double>(categories), static_cast<double>(size));
}

}  // namespace optnoise
