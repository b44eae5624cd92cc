#include "fit/result_builder.hpp"

#include <utility>

#include "base/message.hpp"
#include "numerics/dense.hpp"
#include "numerics/eigen.hpp"

namespace ifc {
namespace {

/// The share of a covariance's trace that may be dropped in any one direction.
constexpr double kNegligibleDirection = 1e-6;
/// A smaller share outside the basis is not worth a number at every node.
constexpr double kNegligibleRest = 1e-3;

}  // namespace

ResultBuilder::ResultBuilder(const TrainingSet& data, Basis basis, Matrix<double> directions)
    : data_(data),
      directions_(std::move(directions)),
      gram_(directions_.rows()),
      result_{{{data.inputs, directions_.rows()}}, {data.field_scale, std::move(basis)}} {
  // The rows of a learned basis may be nearly dependent, and its scores are floats.
  Matrix<double> gram = product(directions_, directions_, {.transpose_b = true});
  if (!gram_.factor_with_ridge(gram, 1e-100, 1e-6))
    fail("the fit broke down: its basis is not finite");
}

void ResultBuilder::add_mean(std::shared_ptr<const Member> member) {
  result_.posterior.terms.push_back({std::move(member), SpacingTable::constant(0)});
  result_.decoding.left_out.emplace_back();
}

void ResultBuilder::add(std::shared_ptr<const Member> member, SpacingTable gain,
                        ConstView covariance) {
  Matrix<double> rest = semidefinite_root(covariance, kNegligibleDirection);
  Matrix<double> inside = product(directions_, rest, {.transpose_b = true});
  gram_.solve(inside);
  kernels::multiply(inside, directions_, rest, {.transpose_a = true, .alpha = -1, .beta = 1});

  const Matrix<double> root =
      inside.cols() <= inside.rows()
          ? to_matrix(as_eigen(inside).transpose())
          : semidefinite_root(product(inside, inside, {.transpose_b = true}), 1e-14);
  result_.posterior.terms.push_back(
      {std::move(member), std::move(gain), Matrix<float>(root.view())});

  std::vector<float>& left_out = result_.decoding.left_out.emplace_back();
  if (as_eigen(rest).squaredNorm() <= kNegligibleRest * as_eigen(covariance).trace()) return;
  left_out.resize(data_.outputs);
  Matrix<float> scratch(rest.rows(), kNodeBlock);
  add_node_squares(Matrix<float>(rest.view()), data_.basis_view(), scratch, left_out);
}

}  // namespace ifc
