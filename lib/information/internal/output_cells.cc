// The line of outputs is cut into cells, and a cell is halved while that tells the attacker more.
// Masses come from the distribution function, so no spike or step of a density is ever skipped, as
// it can be by a quadrature rule, and integer noise needs no method of its own.
#include "optnoise/lib/information/internal/output_cells.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "optnoise/lib/information/internal/uncertainty.h"
#include "optnoise/lib/numbers/internal/floating_point.h"

namespace optnoise::internal {
namespace {

class OutputCells {
 public:
  OutputCells(const Distribution& prior, absl::Span<const double> values,
              const ErrorDistribution& error)
      : prior_(prior), values_(values.begin(), values.end()), error_(error) {
    // Only differences matter, and near 0 doubles are dense enough for narrow noise.
    for (double& value : values_) value -= values.front();
  }

  void Visit(CellVisitor visit) const {
    Edge left{-kInfinity, std::vector<double>(values_.size(), 0)};
    for (const double place : FirstCuts()) {
      Edge right = EdgeAt(place);
      Refine(left, right, Between(left, right), 0, visit);
      left = std::move(right);
    }
    visit(Between(left, {kInfinity, std::vector<double>(values_.size(), 1)}).joint);
  }

 private:
  struct Edge {
    double place;
    std::vector<double> mass_below;  // For each value of the secret.
  };

  struct Cell {
    std::vector<double> joint;
    Uncertainty left_over;
  };

  // Between two outputs, where those are whole numbers.
  double Snapped(double place) const {
    return error_.on_whole_numbers() ? std::floor(place) + 0.5 : place;
  }

  // Quantiles around every value, so that no cell starts with much mass.
  std::vector<double> FirstCuts() const {
    std::vector<double> offsets = {0};
    const double step = std::min(static_cast<double>(values_.size()) / 8192, 1.0 / 32);
    for (double tail = 0.5; tail > 1e-13;) {
      tail = std::max(tail - step, tail / 2);
      offsets.push_back(error_.Quantile(tail));
      offsets.push_back(-offsets.back());
    }
    if (std::isfinite(error_.HardBound())) {
      offsets.insert(offsets.end(), {-error_.HardBound(), error_.HardBound()});
    }
    std::vector<double> cuts;
    for (const double value : values_) {
      for (const double offset : offsets) {
        cuts.push_back(Snapped(value + offset));
        if (error_.on_whole_numbers()) cuts.push_back(cuts.back() - 1);
      }
    }
    std::sort(cuts.begin(), cuts.end());
    cuts.erase(std::unique(cuts.begin(), cuts.end()), cuts.end());
    return cuts;
  }

  Edge EdgeAt(double place) const {
    Edge edge{place, values_};
    for (double& value : edge.mass_below) value = error_.Cdf(place - value);
    return edge;
  }

  Cell Between(const Edge& left, const Edge& right) const {
    std::vector<double> joint(values_.size());
    for (size_t i = 0; i < joint.size(); ++i) {
      joint[i] = prior_[i] * std::max(right.mass_below[i] - left.mass_below[i], 0.0);
    }
    const Uncertainty left_over = Uncertainty::Of(joint);
    return {std::move(joint), left_over};
  }

  void Refine(const Edge& left, const Edge& right, const Cell& whole, int depth,
              CellVisitor visit) const {
    const double place = Snapped(left.place / 2 + right.place / 2);
    if (!(left.place < place && place < right.place) || depth > 80) return visit(whole.joint);
    const Edge middle = EdgeAt(place);
    const Cell first = Between(left, middle);
    const Cell second = Between(middle, right);
    Uncertainty halves = first.left_over;
    halves += second.left_over;
    const double gain = (whole.left_over.entropy - halves.entropy) +
                        (halves.best_guess - whole.left_over.best_guess);
    if (gain > 2e-14 * static_cast<double>(values_.size())) {
      Refine(left, middle, first, depth + 1, visit);
      Refine(middle, right, second, depth + 1, visit);
    } else {
      visit(first.joint);
      visit(second.joint);
    }
  }

  const Distribution& prior_;
  std::vector<double> values_;
  const ErrorDistribution& error_;
};

}  // namespace

void VisitOutputCells(const Distribution& prior, absl::Span<const double> values,
                      const ErrorDistribution& error, CellVisitor visit) {
  OutputCells(prior, values, error).Visit(visit);
}

}  // namespace optnoise::internal
