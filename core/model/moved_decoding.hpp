#pragma once

#include "encoding/decoding.hpp"
#include "mesh/transfer.hpp"

namespace ifc {

/// A decoding of whole channels with a fixed basis, carried to `nodes` other nodes. A prediction
/// through it costs nothing in the model's own.
Decoding move_decoding(const Decoding& decoding, const Transfer& transfer, std::size_t nodes);

}  // namespace ifc
