#pragma once

#include "base/options.hpp"
#include "ifc/design.hpp"
#include "ifc/evaluate.hpp"
#include "ifc/model_info.hpp"
#include "ifc/sensitivity.hpp"
#include "ifc/simulators.hpp"
#include "ifc/validate.hpp"

// The fields of each result, for its JSON and its TypeScript type. The build takes the comments of
// those types from the structs.
namespace ifc {

IFC_FOR_EACH_FIELD(Region) { visit(Field{"name"}, self.name); }

/// The coords and the cells are too large for JSON, which only counts the cells.
IFC_FOR_EACH_FIELD(Grid) {
  visit(Field{"shape"}, self.shape);
  visit(Field{"dimensions"}, self.dimensions());
  visit(Field{"unstructured"}, self.unstructured());
  visit(Field{"cells"}, self.cells.size());
  visit(Field{"cell_centred"}, self.cell_centred());
  visit(Field{"extent"}, self.extent);
  visit(Field{"axis_names"}, self.axis_names);
  visit(Field{"axis_units"}, self.axis_units);
  visit(Field{"fixed_coords"}, self.fixed_coords);
  visit(Field{"regions"}, self.regions);
}

IFC_RECORD(InputInfo, name, low, high, kind, logarithmic, categories, values, stated, quantiles)
/// A missing file is told in a warning.
IFC_FOR_EACH_FIELD(UnfinishedRun) {
  visit(Field{"label"}, self.label);
  visit(Field{"x"}, self.x);
}

IFC_RECORD(ListedRun, name, label, x)
IFC_RECORD(Caption, name, title, unit)
IFC_RECORD(Captions, inputs, channels, axes, level, time)
IFC_RECORD(ChannelBounds, channel, low, high, outputs)
IFC_RECORD(LevelInfo, label, runs, relative_error, rms_error)
IFC_RECORD(DerivedChannel, name, channel, components, normals)
IFC_RECORD(TrainSummary, stop_reason, iterations, loss, seed, warnings, notes)
IFC_RECORD(Outlier, source, label, x, verdict, fitted)
IFC_RECORD(ModelInfo, kind, rank, inputs, channels, fidelity_kind, levels, grid, centering,
           has_limit, order, training, made_of, options, data_digest, derived, shape_extent, packed,
           bounds, surface, outliers, aligned, logarithmic, logarithmic_axis, free_signs, times,
           time_span, time_unit, aligned_in_time, where, region, captions)
IFC_RECORD(Extrapolation, runs_outside_inputs, beyond_fidelities, points_outside,
           runs_near_outliers, times_outside)

IFC_RECORD(Progress, iteration, fraction, loss)

IFC_RECORD(ErrorMetrics, relative, rms, largest, nrmse, coverage, of_variation, name)
IFC_RECORD(LevelErrors, label, runs, overall, channels, extrapolation)

IFC_RECORD(HeldOutErrors, overall, channels)
IFC_RECORD(HeldOutRun, source, row, label, x, relative, rms)
IFC_RECORD(ExpectedError, relative, rms)
IFC_RECORD(Validation, fidelity_kind, channels, label, folds, runs, expected, model,
           median_relative, coarse_only, fine_only, extrapolation, order, notes, inputs, captions)
IFC_RECORD(ValidationProgress, fits_done, fits, fraction)

IFC_RECORD(Spread, mean, deviation, lower, upper, error)
IFC_RECORD(Sensitivity, quantity, label, inputs, low, high, first, total, spread, samples,
           extrapolation, ranges, tied, unit)
IFC_RECORD(PlannedRun, x, label, cost, error_left)
IFC_RECORD(Design, inputs, fidelity_kind, runs, cost, cost_unit, ranges, where, error_label,
           left_by_pending)

IFC_RECORD(TaskInput, name, low, high)
IFC_RECORD(Task, name, description, inputs, axes, channels, centering, meshes, runs, test_runs,
           smallest_mesh, largest_mesh, captions)

}  // namespace ifc
