#include <cstddef>
#include <cstdint>

#include "base/results.hpp"
#include "boundary.hpp"
#include "data/input_space.hpp"
#include "ifc/model.hpp"
#include "model/warnings.hpp"

namespace ifc::abi {
namespace {

template <class Real>
Extrapolation predict_into(Workspace& workspace, std::span<const double> x, std::size_t runs,
                           double label, void* y, void* deviation) {
  const std::size_t size = runs * workspace.field_size();
  return workspace.predict(
      x, label, std::span(static_cast<Real*>(y), size),
      std::span(static_cast<Real*>(deviation), deviation == nullptr ? 0 : size));
}

const std::uintptr_t* reply_mesh(const Grid& grid) {
  return reply_arrays(grid.coords, grid.corners, grid.cells.types, grid.cells.nodes,
                      grid.cells.ends);
}

}  // namespace

/// As JSON.
IFC_EXPORT const char* ifc_model_info(Handle* model) {
  return guarded([&] { return reply(to_json(unbox<Model>(model).info())); });
}

IFC_EXPORT const char* ifc_model_captions(Handle* model) {
  return guarded([&] { return reply_json(captions_of(unbox<Model>(model).info())); });
}

/// Puts the numbers of an Extrapolation in words, a line for each warning.
IFC_EXPORT const char* ifc_warnings(Handle* model, const double* x, std::size_t runs, double label,
                                    std::size_t runs_outside, bool beyond, std::size_t points,
                                    std::size_t near_outliers, std::size_t times) {
  return guarded([&] {
    const ModelInfo& info = unbox<Model>(model).info();
    return reply_json(warnings_of(info, {runs_outside, beyond, points, near_outliers, times},
                                  {x, runs * info.inputs.size()}, runs, label));
  });
}

/// For a value that a prediction has taken.
IFC_EXPORT bool ifc_is_untrained(Handle* model, std::size_t input, double value) {
  return is_untrained(unbox<Model>(model).info().inputs[input], value, 0);
}

IFC_EXPORT const std::uintptr_t* ifc_model_mesh(Handle* model) {
  return reply_mesh(unbox<Model>(model).info().grid);
}

/// The model's mesh for one run's inputs, until the workspace is next used.
IFC_EXPORT const std::uintptr_t* ifc_shape(Handle* workspace, const double* x, std::size_t inputs) {
  return guarded([&] { return reply_mesh(unbox<Workspace>(workspace).mesh({x, inputs})); });
}

/// Fills y, and `deviation` unless it is null, with values of `value_size` bytes. Gives the numbers
/// of an Extrapolation.
IFC_EXPORT const double* ifc_predict(Handle* workspace, const double* x, std::size_t runs,
                                     std::size_t inputs, double label, std::size_t value_size,
                                     void* y, void* deviation) {
  return guarded([&] {
    const auto fill = value_size == sizeof(float) ? predict_into<float> : predict_into<double>;
    return reply_numbers(
        fill(unbox<Workspace>(workspace), {x, runs * inputs}, runs, label, y, deviation));
  });
}

}  // namespace ifc::abi
