// Cuts the line where a sample lies, so that heavy tails, atoms and any scale are handled alike.
#pragma once

#include <algorithm>
#include <vector>

namespace optnoise::internal {

class QuantileBins {
 public:
  // About `count` bins of equal mass. With `tails`, the outer two are
  // halved again and again, since rare events decide the audit of a delta.
  QuantileBins(std::vector<double> values, size_t count, bool tails) {
    const size_t size = values.size();
    std::sort(values.begin(), values.end());
    for (size_t i = 1; i < count; ++i) edges_.push_back(values[i * size / count]);
    for (size_t rank = size / count + 1; tails && rank > 0; rank /= 2) {
      edges_.insert(edges_.end(), {values[rank - 1], values[size - rank]});
    }
    std::sort(edges_.begin(), edges_.end());
    edges_.erase(std::unique(edges_.begin(), edges_.end()), edges_.end());
  }

  size_t size() const { return edges_.size() + 1; }
  const std::vector<double>& edges() const { return edges_; }

  // How many edges are below the value. std::lower_bound would mispredict at every other step.
  size_t Of(double value) const {
    size_t first = 0;
    for (size_t left = edges_.size(); left > 1; left -= left / 2) {
      first += edges_[first + left / 2 - 1] < value ? left / 2 : 0;
    }
    return first + (edges_[first] < value ? 1 : 0);
  }

 private:
  std::vector<double> edges_;
};

}  // namespace optnoise::internal
