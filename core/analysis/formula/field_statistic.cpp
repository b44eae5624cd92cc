#include "analysis/formula/field_statistic.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/region.hpp"
#include "space/mesh_sampler.hpp"
#include "space/quadrature.hpp"

namespace ifc {
namespace {

/// Of a formula through a section, which is small enough for Gauss points.
bool is_flux(const Formula& formula, const ModelInfo& info) {
  const Grid& grid = info.grid;
  std::size_t planes = 0;
  for (std::size_t k = 0; k < grid.dimensions(); ++k)
    planes += formula.extent.box.extent(k) == 0 ? 1 : 0;
  return planes > 0 && planes < grid.dimensions() && !formula.as_term(info) &&
         (formula.statistic == Statistic::mean || formula.statistic == Statistic::integral) &&
         (grid.unstructured() ? !grid.cells.empty() && !grid.cell_centred()
                              : info.centering == Centering::node);
}

}  // namespace

FieldStatistic::FieldStatistic(const Formula& formula, const ModelInfo& info)
    : formula_(formula), info_(info) {
  const Extent& extent = formula.extent;
  if (info.surface && !formula.as_term(info)) refuse_on_surface();
  if (!extent.on_boundary && !extent.region && !formula.parts[0]->has_normals &&
      !is_flux(formula, info))
    return;
  const Grid mesh = as_mesh(info.grid, info.centering);
  if (mesh.cells.empty()) fail("the field has no cells, and so no boundary");
  part_ = extent.region        ? part_of(mesh, mesh.regions[*extent.region])
          : extent.on_boundary ? outer_boundary(mesh)
                               : all_cells(mesh);
  if (part_->owners.empty()) fail("no side of the mesh's boundary lies in that region");
}

void FieldStatistic::cover(const Grid& mesh) {
  rule = {};
  if (!part_) return cover_nodes(mesh);
  mesh.unstructured() ? cover_part(mesh) : cover_part(as_mesh(mesh, info_.centering));
}

void FieldStatistic::cover_part(const Grid& mesh) {
  const BoundingBox& box = formula_.extent.box;
  const bool is_extreme =
      formula_.statistic == Statistic::min || formula_.statistic == Statistic::max;
  rule = (is_extreme ? node_points : gauss_points)(mesh, part_.value(), box);
  if (rule.size() == 0)
    fail("its box holds none of that part of the mesh, which as a whole spans ",
         describe(bounding_box(mesh), mesh.dimensions()));
  if (rule.is_section && formula_.parts[0]->has_normals && !formula_.extent.region) {
    fail(
        "no face of the boundary lies in that plane; the flux through a section needs no normal, "
        "as "
        "in integral(U_x, x=1)");
  }
}

/// In a box, a formula is interpolated from its values at the nodes, as a channel is.
void FieldStatistic::cover_nodes(const Grid& mesh) {
  const BoundingBox& box = formula_.extent.box;
  std::vector<double> weights(mesh.nodes());
  if (formula_.statistic == Statistic::min || formula_.statistic == Statistic::max) {
    for (const std::size_t node : region_nodes(mesh, info_.centering, box)) weights[node] = 1;
  } else if (formula_.statistic != Statistic::probe) {
    RegionWeights(mesh, info_.centering, box).weigh(weights);
  }
  // A probe, or a box that lies between the nodes, reads those round it.
  if (std::count(weights.begin(), weights.end(), 0) == std::ssize(weights)) {
    const BoundingBox whole = bounding_box(mesh);
    BoundingBox part{{}, {}};
    for (std::size_t k = 0; k < mesh.dimensions(); ++k) {
      part.low[k] = std::clamp(box.low[k], whole.low[k], whole.high[k]);
      part.high[k] = std::clamp(box.high[k], whole.low[k], whole.high[k]);
    }
    if (formula_.statistic != Statistic::probe) {
      if (!formula_.as_term(info_)) fail("no node lies in its box; widen that, or take a mean");
      RegionWeights(mesh, info_.centering, part).weigh(weights);
    } else if (mesh.unstructured()) {
      sample_mesh(mesh)->at(part.low).add_to(weights);
    } else {
      weights = lattice_weights(mesh, info_.centering, part);
    }
  }
  for (std::uint32_t node = 0; node < weights.size(); ++node) {
    if (weights[node] == 0) continue;
    rule.nodes.push_back(node);
    rule.shares.push_back(1);
    rule.add(weights[node], node_position(mesh, node, info_.centering));
  }
}

double FieldStatistic::of(std::span<const double> values) const {
  const Statistic statistic = formula_.statistic;
  if (statistic != Statistic::min && statistic != Statistic::max) {
    const double sum = std::inner_product(values.begin(), values.end(), rule.weights.begin(), 0.0);
    return statistic == Statistic::integral
               ? sum
               : sum / std::reduce(rule.weights.begin(), rule.weights.end());
  }
  if (std::any_of(values.begin(), values.end(), [](double own) { return std::isnan(own); }))
    return NAN;
  const auto best = statistic == Statistic::max ? std::max_element(values.begin(), values.end())
                                                : std::min_element(values.begin(), values.end());
  return formula_.gives_place ? rule.positions[best - values.begin()][formula_.index] : *best;
}

}  // namespace ifc
