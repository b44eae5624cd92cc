// Compiled once for each instruction set, which IFC_SIMD names.
#ifndef IFC_SIMD
#define IFC_SIMD baseline
#endif

#include "kernels/simd/cut_cells.hpp"

namespace ifc::kernels {

using namespace IFC_SIMD;

namespace {

/// Calls call<dimensions>(first lane) for each vector's worth of cells.
template <class Call>
void for_each_vector(const CellBatch& batch, const Call& call) {
  for (size_t lane = 0; lane < batch.cells; lane += kLanes<double>) {
    if (batch.dimensions == 1) call.template operator()<1>(lane);
    if (batch.dimensions == 2) call.template operator()<2>(lane);
    if (batch.dimensions == 3) call.template operator()<3>(lane);
  }
}

}  // namespace

template <InstructionSet Set>
void CellSimd<Set>::integrate(const CellBatch& batch, const CellSamples& samples, Lanes* weights) {
  for_each_vector(batch, [&]<size_t Dimensions>(size_t lane) {
    integrate_cells<Dimensions>(batch, samples, lane, weights);
  });
}

template <InstructionSet Set>
void CellSimd<Set>::measure_distortions(const CellBatch& batch, const CellSamples& samples,
                                        Lanes& squares) {
  for_each_vector(batch, [&]<size_t Dimensions>(size_t lane) {
    store(squares.of + lane, squared_distortions<Dimensions>(batch, samples, lane));
  });
}

template <InstructionSet Set>
void CellSimd<Set>::integrate_cut(const CellBatch& batch, const CellLattice& lattice,
                                  const CutPlanes& planes, Lanes* scratch, Lanes* kept,
                                  Lanes* all) {
  for_each_vector(batch, [&]<size_t Dimensions>(size_t lane) {
    CutCells<Dimensions>(lattice, planes, scratch).integrate(batch, lane, kept, all);
  });
}

template struct CellSimd<InstructionSet::IFC_SIMD>;

}  // namespace ifc::kernels
