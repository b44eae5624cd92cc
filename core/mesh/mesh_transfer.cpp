#include "mesh/mesh_transfer.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "mesh/mesh_sampler.hpp"
#include "mesh/stencil_table.hpp"
#include "support/message.hpp"

namespace ifc {
namespace {

/// Where the nodes of an output grid lie in the space of a mesh.
class TargetNodes {
 public:
  /// Throws an Error unless they are in the mesh's dimensions and units.
  TargetNodes(const Grid& from, const BoundingBox& box, const Grid& to, Centering centering)
      : to_{to.shape, to.coords},
        centering_(centering),
        axes_(spanned_axes(box, from.dimensions(), to)),
        window_(to.unstructured() ? bounding_box(to) : box) {
    if (axes_.size() != to.dimensions()) {
      fail("the mesh is ", from.dimensions(), "-dimensional and the output grid is ",
           to.dimensions(),
           "-dimensional; give one length or coordinate for each axis of the mesh");
    }
    for (std::size_t k = 0; k < to.extent.size() / 2; ++k) {
      window_.low[axes_[k]] = to.extent[2 * k];
      window_.high[axes_[k]] = to.extent[2 * k + 1];
    }
    if (box.low != box.high && !box.nearly_contains(window_, 1)) {
      fail(to.unstructured() ? "the coords span " : "the output grid spans ",
           describe(window_, from.dimensions()), ", far outside the mesh's ",
           describe(box, from.dimensions()), "; use the same units and origin");
    }
  }

  [[nodiscard]] std::size_t size() const { return to_.nodes(); }
  [[nodiscard]] Position position(std::size_t node) const {
    if (to_.unstructured()) return node_position(to_, node);
    Position position = window_.low;
    for (std::size_t k = axes_.size(); k-- > 0; node /= to_.shape[k]) {
      const std::size_t length = to_.shape[k];
      position[axes_[k]] +=
          window_.extent(axes_[k]) * axis_position(node % length, length, centering_);
    }
    return position;
  }

 private:
  Grid to_;
  Centering centering_;
  std::vector<std::size_t> axes_;
  BoundingBox window_;
};

class FixedMeshTransfer final : public Transfer::Method {
 public:
  FixedMeshTransfer(const Grid& from, const TargetNodes& targets, Executor* executor)
      : table_(targets.size(), executor, [&, sampler = sample_mesh(from)](std::size_t node) {
          return sampler->at(targets.position(node));
        }) {}

  void apply(const double* source, double* target, double* /*scratch*/) const override {
    table_.apply(source, target);
  }

 private:
  StencilTable table_;
};

class QueryMeshTransfer final : public Transfer::Method {
 public:
  QueryMeshTransfer(const Grid& from, TargetNodes targets)
      : from_(from),
        targets_(std::move(targets)),
        sampler_(sample_mesh(from)),
        values_(targets_.size(), sampler_->most_nodes()),
        errors_(targets_.size(), 3 * sampler_->most_nodes() + 1) {
    find_values();
  }

  void apply(const double* source, double* target, double* /*scratch*/) const override {
    values_.apply(source, target);
  }

  void estimate_error(const double* source, double* target, double* /*scratch*/) override {
    for (std::size_t node = errors_.rows(); node < targets_.size(); ++node) add_error_row(node);
    errors_.apply(source, target);
  }

  void follow_source() override {
    sampler_->follow_mesh();
    find_values();
  }

  [[nodiscard]] std::size_t points_outside() const override { return outside_; }

 private:
  void find_values() {
    values_.clear();
    errors_.clear();
    outside_ = 0;
    for (std::size_t node = 0; node < targets_.size(); ++node) {
      const Stencil stencil =
          sampler_->at(targets_.position(node), MeshSampler::Ask::whether_outside);
      values_.add(stencil, 1);
      values_.end_row();
      outside_ += stencil.outside ? 1 : 0;
    }
  }

  /// The interpolant I has a kink at each node, as large as what it misses between them. On the
  /// line q + t (p - q) from the point to the node that weighs most, that kink is I(2) less the
  /// parabola through I(0), I(1/2) and I(1).
  void add_error_row(std::size_t node) {
    const Position query = targets_.position(node);
    const Stencil own = sampler_->at(query);
    std::size_t best = 0;
    double most = -1;
    Position way{};
    for (std::size_t i = 0; i < own.size; ++i) {
      const Position offset = difference(node_position(from_, own.nodes[i]), query);
      const double moment = std::abs(own.weights[i]) * inner_product(offset, offset);
      if (moment <= most) continue;
      best = i;
      most = moment;
      way = offset;
    }
    const double weight = own.weights[best];
    const auto add_at = [&](double t, double factor) {
      Position position = query;
      add_scaled(position, t, way);
      errors_.add(sampler_->at(position), factor * weight);
    };
    errors_.add(own, -3 * weight);
    add_at(0.5, 8);
    errors_.add({1, {own.nodes[best]}, {1}}, -6 * weight);
    add_at(2, 1);
    errors_.end_row();
  }

  const Grid& from_;
  TargetNodes targets_;
  std::unique_ptr<MeshSampler> sampler_;
  StencilTable values_;
  StencilTable errors_;  ///< Filled when first needed.
  std::size_t outside_ = 0;
};

}  // namespace

std::unique_ptr<Transfer::Method> mesh_transfer(const Grid& from, const Grid& to,
                                                Centering centering, Executor* executor) {
  return std::make_unique<FixedMeshTransfer>(
      from, TargetNodes(from, bounding_box(from), to, centering), executor);
}

std::unique_ptr<Transfer::Method> query_mesh_transfer(const Grid& from, const BoundingBox& domain,
                                                      const Grid& to, Centering centering) {
  return std::make_unique<QueryMeshTransfer>(from, TargetNodes(from, domain, to, centering));
}

}  // namespace ifc
