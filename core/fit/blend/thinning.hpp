#pragma once

#include "fit/blend/blend.hpp"

namespace ifc {

/// Drops the regressions that make next to no difference to the blend, since each costs time in
/// every prediction. The others take their weight.
void thin_out(Blend& blend);

}  // namespace ifc
