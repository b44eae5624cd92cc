#pragma once

#include <functional>
#include <memory>
#include <span>

#include "fit/fit.hpp"
#include "fit/training_set.hpp"

namespace ifc {

using MakeFit =
    std::function<std::unique_ptr<Fit>(std::span<const TrainingSet>, const TrainOptions&)>;

/// One kernel serves words that behave alike. So after a fit of all the runs, each word of a
/// category is fitted apart, and a part takes those fits unless their held-out errors are clearly
/// higher. Gives the plain fit where no category has runs enough for that.
std::unique_ptr<Fit> make_wordwise_fit(std::span<const TrainingSet> parts,
                                       const TrainOptions& options, const MakeFit& make);

}  // namespace ifc
