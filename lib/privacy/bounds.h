// A number that is known only between two certified ends.
#pragma once

namespace optnoise {

struct Bounds {
  double lower = 0;
  double upper = 0;
};

}  // namespace optnoise
