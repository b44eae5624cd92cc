#pragma once

#include "space/transfer.hpp"
#include "transform/decoding.hpp"

namespace ifc {

enum class Moved { values, errors };

/// A decoding of whole channels with a fixed basis, carried to `nodes` other nodes. A prediction
/// through it costs nothing in the model's own. It gives the values there, or else the transfer's
/// estimate of their error.
Decoding move_decoding(const Decoding& decoding, Transfer& transfer, std::size_t nodes, Moved what);

}  // namespace ifc
