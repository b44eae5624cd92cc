#include "fit/blend/targets.hpp"

#include <algorithm>
#include <utility>

#include "fit/run_sample.hpp"
#include "numerics/eigen.hpp"

namespace ifc {
namespace {

/// Sizes that vary by less are as well fitted along with the shape.
constexpr double kLeastSizeRatio = 1.05;
/// Beyond this the smallest run is zero but for rounding.
constexpr double kMostSizeRatio = 1e12;

}  // namespace

std::vector<double> origin_of(const TrainingSet& part) {
  std::vector<double> origin;
  const FieldScale& scale = part.field_scale;
  Eigen::VectorXd zero(part.outputs);
  for (std::size_t j = 0; j < part.outputs; ++j) {
    const double unit = scale.unit[j / part.nodes()] * scale.weight[j];
    zero(static_cast<Eigen::Index>(j)) = unit > 0 ? -scale.mean[j] / unit : 0;
  }
  const auto basis = as_eigen(part.basis_view());
  for (const auto& row : basis.rowwise()) {
    origin.push_back(row.cast<double>().dot(zero) / static_cast<double>(part.outputs));
  }
  return origin;
}

Targets::Targets(std::span<const TrainingSet> parts, const Ingredients& ingredients) {
  Matrix<double> shapes = joint_scores(parts);
  set(Target::field, shapes);
  if (!ingredients.size_and_shape) return;
  for (const TrainingSet& part : parts) {
    const std::vector<double> own = origin_of(part);
    origin.insert(origin.end(), own.begin(), own.end());
  }
  auto rows = as_eigen(shapes);
  rows.rowwise() -= Eigen::RowVectorXd::Map(origin.data(), rows.cols());
  Eigen::ArrayXd norms = rows.rowwise().norm();
  const double ratio = norms.maxCoeff() / norms.minCoeff();
  const auto is_zero = [&](std::size_t n) {
    return std::all_of(parts.begin(), parts.end(),
                       [&](const TrainingSet& part) { return part.is_zero[n]; });
  };
  for (std::size_t n = 0; n < parts.front().runs; ++n) {
    if (is_zero(n)) return;
  }
  const bool changes_sign = rows.cols() == 1 && rows.minCoeff() * rows.maxCoeff() < 0;
  if (!(ratio > kLeastSizeRatio && ratio < kMostSizeRatio) || changes_sign) return;

  typical_size = std::sqrt(norms.square().mean());
  norms /= typical_size;
  sizes.assign(norms.begin(), norms.end());
  set(Target::log_size, to_matrix(norms.log().matrix()));
  rows.array().colwise() /= norms;
  const bool shape_varies = rows.cols() > 1;
  set(Target::shape, std::move(shapes));
  if (!shape_varies) values_[index(Target::shape)] = {};
}

void Targets::set(Target target, Matrix<double> values) {
  const Eigen::RowVectorXd centre = as_eigen(values).colwise().mean();
  as_eigen(values).rowwise() -= centre;
  centres_[index(target)].assign(centre.begin(), centre.end());
  values_[index(target)] = std::move(values);
}

}  // namespace ifc
