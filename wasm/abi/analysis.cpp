#include <cstddef>
#include <cstdint>

#include "base/results.hpp"
#include "boundary.hpp"
#include "ifc/quantities.hpp"

// x is (runs, inputs), with `size` numbers in all. The caller sizes the results.
namespace ifc::abi {

/// `texts` is a JSON array.
IFC_EXPORT Handle* ifc_quantities(Handle* model, const char* texts) {
  return guarded([&] {
    return box(Quantities(unbox<Model>(model), parsed<std::vector<std::string>>(texts)));
  });
}

IFC_EXPORT const char* ifc_quantities_captions(Handle* quantities) {
  return guarded([&] { return reply_json(unbox<Quantities>(quantities).captions()); });
}

/// Sets any times that are given. Gives those that the results are at.
IFC_EXPORT const std::uintptr_t* ifc_quantities_times(Handle* handle, const double* times,
                                                      std::size_t count) {
  return guarded([&] {
    Quantities& quantities = unbox<Quantities>(handle);
    if (times != nullptr) quantities.set_times({times, count});
    return reply_arrays(quantities.times());
  });
}

/// `deviations` may be null. Gives the numbers of an Extrapolation.
IFC_EXPORT const double* ifc_quantities_predict(Handle* quantities, const double* x,
                                                std::size_t size, double label, double* values,
                                                std::size_t count, double* deviations) {
  return guarded([&] {
    return reply_numbers(unbox<Quantities>(quantities)
                             .predict({x, size}, label, {values, count},
                                      {deviations, deviations == nullptr ? 0 : count}));
  });
}

IFC_EXPORT bool ifc_quantities_jacobian(Handle* quantities, const double* x, std::size_t size,
                                        double label, double* slopes, std::size_t count) {
  return guarded([&] {
    unbox<Quantities>(quantities).jacobian({x, size}, label, {slopes, count});
    return true;
  });
}

IFC_EXPORT bool ifc_jacobian(Handle* workspace, const double* x, std::size_t size, double label,
                             double* slopes, std::size_t count) {
  return guarded([&] {
    unbox<Workspace>(workspace).jacobian({x, size}, label, {slopes, count});
    return true;
  });
}

IFC_EXPORT bool ifc_draw(Handle* model, const double* x, std::size_t size, double label,
                         double* fields, std::size_t draws, std::size_t seed, Derived derived,
                         const double* times, std::size_t count) {
  return guarded([&] {
    const std::vector<double> drawn =
        draw_fields(unbox<Model>(model), {x, size}, label, draws, seed, derived, {times, count});
    std::copy(drawn.begin(), drawn.end(), fields);
    return true;
  });
}

}  // namespace ifc::abi
