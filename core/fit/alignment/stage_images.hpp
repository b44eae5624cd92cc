#pragma once

#include "fit/alignment/misalignment.hpp"
#include "fit/alignment/raster.hpp"
#include "fit/alignment/run_prior.hpp"

// What one stage of a registration sees of the runs.
namespace ifc {

/// Sets the terms' images, from values at a lattice's knots. Any blur also takes the background
/// out.
void blur_images(const Lattice& lattice, ConstFloatView values, double blur,
                 MisalignmentTerms& terms);

struct MaskContext {
  const Raster& raster;
  const Lattice& sharp;  ///< Of the images before any blur.
  const Completion& completion;
  Executor* executor;
};

/// Sets where those are compared, and what each run's map leaves unseen there. That then stays as
/// it is through the stage, so that leaving the domain gains a map nothing.
void mask_images(const MaskContext& context, ConstView maps, double blur, MisalignmentTerms& terms);

}  // namespace ifc
