#include "morph/solid_solver.hpp"

#include <utility>

#include "kernels/kernels.hpp"

namespace ifc::morph {
namespace {

/// A node's links are padded to a multiple of this, so that the loop over them is predictable.
constexpr std::size_t kLinksAtOnce = 4;

}  // namespace

SolidSolver::SolidSolver(const Sparse& laplacian, std::span<const Freedom> freedoms,
                         std::span<const std::uint32_t> movable)
    : nodes_(movable.begin(), movable.end()),
      anchors_(Eigen::RowVectorXf::Zero(std::ssize(movable))),
      inverse_diagonal_(anchors_),
      unit_(laplacian.diagonal().maxCoeff()) {
  constexpr std::uint32_t kHeld = UINT32_MAX;
  std::vector<std::uint32_t> unknown_of(freedoms.size(), kHeld);
  for (std::uint32_t i = 0; i < nodes_.size(); ++i) unknown_of[nodes_[i]] = i;
  links_.reserve(static_cast<std::size_t>(laplacian.nonZeros()));
  for (const std::uint32_t node : nodes_) {
    const std::uint32_t own = unknown_of[node];
    for (Sparse::InnerIterator entry(laplacian, node); entry; ++entry) {
      const std::uint32_t other = unknown_of[entry.row()];
      const auto value = static_cast<float>(entry.value() / unit_);
      if (other == own) {
        inverse_diagonal_(own) = value > 0 ? 1 / value : 0;
      } else if (other == kHeld) {
        anchors_(own) -= value;
      } else {
        links_.push_back({other, -value});
      }
    }
    while (links_.size() % kLinksAtOnce != 0) links_.push_back({own, 0});
    ends_.push_back(static_cast<std::uint32_t>(links_.size()));
    const Freedom& freedom = freedoms[node];
    if (freedom.cols() == 3) continue;
    Slider& slider = sliders_.emplace_back(Slider{own, Eigen::Matrix4f::Zero()});
    slider.projection.topLeftCorner<3, 3>() =
        freedom.lazyProduct(freedom.transpose()).cast<float>();
  }
}

void SolidSolver::project(Vectors& vectors) const {
  for (const auto& [unknown, projection] : sliders_)
    vectors.col(unknown) = (projection * vectors.col(unknown)).eval();
}

// Links act on differences, so rounding cannot make a thin cell's matrix indefinite.
void SolidSolver::multiply(const Vectors& moves, Vectors& forces) const {
  const Link* link = links_.data();
  const float* all = moves.data();
  for (Eigen::Index i = 0; i < moves.cols(); ++i) {
    const Eigen::Vector4f own = moves.col(i);
    Eigen::Vector4f force = anchors_(i) * own;
    const auto pull = [&](const Link& by) -> Eigen::Vector4f {
      return by.weight * (own - Eigen::Vector4f::Map(all + std::size_t{4} * by.to));
    };
    for (const Link* end = links_.data() + ends_[i]; link < end; link += kLinksAtOnce)
      force += (pull(link[0]) + pull(link[1])) + (pull(link[2]) + pull(link[3]));
    forces.col(i) = force;
  }
  project(forces);
}

void SolidSolver::solve(const Points& forces, Points& moves) const {
  // Of the forces. What it leaves undone is smooth, and far less than remeshing changes a map.
  constexpr double kTolerance = 1e-4;
  const auto dot = [](const Vectors& a, const Vectors& b) {
    const auto size = static_cast<std::size_t>(a.size());
    return kernels::dot(std::span(a.data(), size), std::span(b.data(), size));
  };
  const double length = forces(nodes_, Eigen::all).cwiseAbs().maxCoeff() / unit_;
  if (!(length > 0)) return static_cast<void>(moves(nodes_, Eigen::all).setZero());
  const auto gathered = [&](const Points& all, double gain) {
    Vectors vectors = Vectors::Zero(4, std::ssize(nodes_));
    vectors.topRows<3>() = (gain * all(nodes_, Eigen::all).transpose()).cast<float>();
    project(vectors);
    return vectors;
  };
  Vectors solution = gathered(moves, 1 / length);
  Vectors residual = gathered(forces, 1 / length / unit_);
  Vectors step = residual * inverse_diagonal_.asDiagonal();
  const double enough = kTolerance * kTolerance * dot(step, residual);
  Vectors response(4, solution.cols());
  multiply(solution, response);
  residual -= response;
  step = residual * inverse_diagonal_.asDiagonal();
  Vectors scaled = step;
  double square = dot(scaled, residual);
  for (Eigen::Index count = 0; square > enough && count < solution.size(); ++count) {
    multiply(step, response);
    const double curvature = dot(step, response);
    if (!(curvature > 0)) break;
    const auto share = static_cast<float>(square / curvature);
    for (Eigen::Index i = 0; i < solution.cols(); ++i) {
      solution.col(i) += share * step.col(i);
      residual.col(i) -= share * response.col(i);
      scaled.col(i) = inverse_diagonal_(i) * residual.col(i);
    }
    const double last = std::exchange(square, dot(scaled, residual));
    step = scaled + static_cast<float>(square / last) * step;
  }
  project(solution);
  moves(nodes_, Eigen::all) = length * solution.topRows<3>().transpose().cast<double>();
}

}  // namespace ifc::morph
