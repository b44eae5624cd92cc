#pragma once

#include <vector>

#include "fit/prepare.hpp"

namespace ifc {

/// Each run's field in a few numbers that keep its distances from the others: sums of its values
/// with random signs (a count sketch). They are in the median run's units, and zero if `ignored`.
Matrix<double> sketch(const PartFields& fields, const std::vector<bool>& ignored);

/// Each row as its log size and its shape.
Matrix<double> logs_and_shapes(ConstView fields);

}  // namespace ifc
