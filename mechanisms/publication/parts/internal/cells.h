// The cells of a table of several columns, in one array with the first column varying slowest.
#pragma once

#include <absl/types/span.h>

#include <vector>

namespace optnoise::internal {

template <class T>
struct Cells {
  // Replaces each line along one axis by a line of `length` values: map(old line, new line).
  template <class Map>
  Cells Along(size_t axis, size_t length, Map map) const {
    size_t stride = 1;
    for (size_t later = axis + 1; later < shape.size(); ++later) stride *= shape[later];
    const size_t blocks = values.size() / (shape[axis] * stride);
    Cells result = {shape, std::vector<T>(blocks * length * stride)};
    result.shape[axis] = length;
    std::vector<T> from(shape[axis]);
    std::vector<T> to(length);
    for (size_t block = 0; block < blocks; ++block) {
      for (size_t offset = 0; offset < stride; ++offset) {
        for (size_t i = 0; i < from.size(); ++i) {
          from[i] = values[(block * from.size() + i) * stride + offset];
        }
        map(absl::Span<const T>(from), absl::Span<T>(to));
        for (size_t i = 0; i < length; ++i) {
          result.values[(block * length + i) * stride + offset] = to[i];
        }
      }
    }
    return result;
  }

  std::vector<size_t> shape;
  std::vector<T> values;
};

}  // namespace optnoise::internal
