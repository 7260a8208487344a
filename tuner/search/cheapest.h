#pragma once

#include <functional>
#include <vector>

#include "tuner/space/space.h"

namespace gemmtune {

/// A few different points at which `cost` has a local minimum, the cheapest first. Parameters that the cost hardly
/// notices keep the values of `start`. It looks among `hints` and random points.
std::vector<Point> cheapest_points(const Space& space, const Point& start, const std::vector<Point>& hints,
                                   const std::function<double(const Point&)>& cost);

}  // namespace gemmtune
