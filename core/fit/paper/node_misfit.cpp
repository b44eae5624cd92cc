#include <algorithm>
#include <cmath>
#include <iterator>
#include <numbers>

#include "fit/paper/ode2_fit.hpp"
#include "kernels/kernels.hpp"

namespace ifc {

BasisAnchors::BasisAnchors(const TrainingSet& data) : shares(data.runs, kMostPerGroup) {
  for (const RunRange& tier : data.tiers) {
    const std::size_t first = std::max(tier.first, data.levels.front().end());
    if (first >= tier.end()) continue;
    std::vector<double> own;
    std::unique_copy(&data.spacing[first], data.spacing.data() + tier.end(),
                     std::back_inserter(own));
    if (own.size() > kMostPerGroup) {
      // Chebyshev's points make the largest error of a quadratic least.
      const double middle = (own.front() + own.back()) / 2;
      const double offset = (own.front() - middle) * std::numbers::sqrt3 / 2;
      own = {middle + offset, middle, middle - offset};
    }
    groups.push_back({{first, tier.end() - first}, spacing.size(), own.size()});
    spacing.insert(spacing.end(), own.begin(), own.end());

    for (std::size_t n = first; n < tier.end(); ++n) {
      for (std::size_t a = 0; a < own.size(); ++a) {
        shares(n, a) = 1;
        for (std::size_t b = 0; b < own.size(); ++b) {
          if (b != a) shares(n, a) *= (data.spacing[n] - own[b]) / (own[a] - own[b]);
        }
      }
    }
  }
}

constexpr std::size_t kChunkNodes = 192;
constexpr std::size_t kChunkRuns = 128;
constexpr std::size_t kMostSlices = 8;

NodeMisfit::NodeMisfit(const TrainingSet& data, const BasisAnchors& anchors, ConstFloatView basis,
                       std::span<const double> root_weights, std::size_t features,
                       Executor* executor)
    : anchors_(anchors),
      basis_(basis),
      executor_(executor),
      first_run_(data.levels.front().end()),
      fields_(data.runs - first_run_, data.outputs),
      features_(fields_.rows(), BasisAnchors::kMostPerGroup * features),
      coefficients_(features, basis.rows) {
  Matrix<float> scores(data.scores_view().row_range(first_run_, fields_.rows()));
  for (std::size_t n = 0; n < scores.rows(); ++n) {
    for (float& score : scores.row(n)) score *= static_cast<float>(root_weights[first_run_ + n]);
  }
  kernels::multiply(scores.view(), data.basis_view(), fields_.view());

  const std::size_t chunks = (data.outputs + kChunkNodes - 1) / kChunkNodes;
  const std::size_t count = std::clamp<std::size_t>(chunks / 5, 1, kMostSlices);
  for (std::size_t i = 0; i < count; ++i) {
    slices_.push_back({.first_node = chunks * i / count * kChunkNodes,
                       .end_node = std::min(chunks * (i + 1) / count * kChunkNodes, data.outputs),
                       .nu = {features, kChunkNodes},
                       .nu_gradient = {features, kChunkNodes},
                       .moved = {features_.cols(), kChunkNodes},
                       .moved_gradient = {features_.cols(), kChunkNodes},
                       .residual = {kChunkRuns, kChunkNodes},
                       .features_gradient = {features_.rows(), features_.cols()},
                       .coefficients_gradient = {features, basis.rows},
                       .cubics_gradient = {anchors.spacing.size(),
                                           4 * kernels::kTableGradientCopies * Knots::kMost}});
  }
}

void NodeMisfit::set_coefficients(ConstView coefficients, double gain) {
  for (std::size_t k = 0; k < coefficients.rows; ++k) {
    for (std::size_t j = 0; j < coefficients.cols; ++j) {
      coefficients_(k, j) = static_cast<float>(coefficients(k, j) / gain);
    }
  }
}

double NodeMisfit::largest_entry(ConstView coefficients, double gain) {
  set_coefficients(coefficients, gain);
  float* nu = slices_.front().nu.data();
  float largest = 0;
  for (std::size_t node = 0; node < basis_.cols; node += kChunkNodes) {
    const std::size_t nodes = std::min(kChunkNodes, basis_.cols - node);
    kernels::multiply(coefficients_.view(), basis_.col_range(node, nodes),
                      {nu, coefficients.rows, nodes});
    for (const float entry : std::span(nu, coefficients.rows * nodes)) {
      largest = std::max(largest, std::abs(entry));
    }
  }
  return largest;
}

double NodeMisfit::evaluate(const Model& model, const Gradients& gradients) {
  const std::size_t width = model.features.cols;
  set_coefficients(model.coefficients, model.gain);
  for (std::size_t n = 0; n < features_.rows(); ++n) {
    for (std::size_t a = 0; a < BasisAnchors::kMostPerGroup; ++a) {
      const double share = model.gain * anchors_.shares(first_run_ + n, a);
      for (std::size_t k = 0; k < width; ++k) {
        features_(n, a * width + k) = static_cast<float>(share * model.features(first_run_ + n, k));
      }
    }
  }
  parallel_for(executor_, slices_.size(), [&](std::size_t i) { work_on(slices_[i], model); });
  double sum_of_squares = 0;
  for (const Slice& slice : slices_) {
    sum_of_squares += slice.sum_of_squares;
    collect(slice, model, gradients);
  }
  return sum_of_squares / static_cast<double>(basis_.cols);
}

void NodeMisfit::work_on(Slice& slice, const Model& model) const {
  slice.sum_of_squares = 0;
  slice.features_gradient.fill(0);
  slice.coefficients_gradient.fill(0);
  slice.cubics_gradient.fill(0);
  for (std::size_t node = slice.first_node; node < slice.end_node; node += kChunkNodes) {
    const std::size_t nodes = std::min(kChunkNodes, slice.end_node - node);
    const ConstFloatView basis = basis_.col_range(node, nodes);
    kernels::multiply(coefficients_.view(), basis, {slice.nu.data(), coefficients_.rows(), nodes});
    slice.nu_gradient.fill(0);
    for (const BasisAnchors::Group& group : anchors_.groups) {
      work_on_group(slice, model, group, node, nodes);
    }
    kernels::multiply(ConstFloatView{slice.nu_gradient.data(), coefficients_.rows(), nodes}, basis,
                      slice.coefficients_gradient.view(), {.transpose_b = true, .beta = 1});
  }
}

void NodeMisfit::work_on_group(Slice& slice, const Model& model, const BasisAnchors::Group& group,
                               std::size_t node, std::size_t nodes) const {
  const std::size_t entries = coefficients_.rows() * nodes;
  const std::span<const float> nu = slice.nu.values().first(entries);
  const auto table = [&](std::size_t a) {
    return model.knots.table(row_span(model.cubics, group.first_anchor + a));
  };
  for (std::size_t a = 0; a < group.anchors; ++a) {
    kernels::look_up(table(a), nu, slice.moved.values().subspan(a * entries));
  }

  const std::size_t width = group.anchors * coefficients_.rows();
  const ConstFloatView moved{slice.moved.data(), width, nodes};
  for (std::size_t done = 0; done < group.runs.count; done += kChunkRuns) {
    const std::size_t first = group.runs.first - first_run_ + done;
    const std::size_t runs = std::min(kChunkRuns, group.runs.count - done);
    const ConstFloatView features = features_.view().block(first, 0, runs, width);
    const FloatView residual{slice.residual.data(), runs, nodes};
    for (std::size_t n = 0; n < runs; ++n) {
      std::copy_n(&fields_(first + n, node), nodes, residual.row(n));
    }
    kernels::multiply(features, moved, residual, {.beta = -1});
    const std::span<const float> errors(residual.data, runs * nodes);
    slice.sum_of_squares += kernels::dot(errors, errors);
    kernels::multiply(features, residual, {slice.moved_gradient.data(), width, nodes},
                      {.transpose_a = true, .beta = done == 0 ? 0.0 : 1.0});
    kernels::multiply(residual, moved, slice.features_gradient.view().block(first, 0, runs, width),
                      {.transpose_b = true, .beta = 1});
  }

  for (std::size_t a = 0; a < group.anchors; ++a) {
    kernels::look_up_backward(table(a), nu, slice.moved_gradient.values().subspan(a * entries),
                              slice.nu_gradient.values(),
                              slice.cubics_gradient.row(group.first_anchor + a));
  }
}

void NodeMisfit::collect(const Slice& slice, const Model& model, const Gradients& gradients) const {
  const double scale = 2 / static_cast<double>(basis_.cols);
  const std::size_t width = model.features.cols;
  for (const BasisAnchors::Group& group : anchors_.groups) {
    for (std::size_t n = group.runs.first; n < group.runs.end(); ++n) {
      for (std::size_t a = 0; a < group.anchors; ++a) {
        const double share = scale * model.gain * anchors_.shares(n, a);
        const float* from = &slice.features_gradient(n - first_run_, a * width);
        for (std::size_t k = 0; k < width; ++k) gradients.features(n, k) += share * from[k];
      }
    }
  }
  for (std::size_t k = 0; k < width; ++k) {
    for (std::size_t j = 0; j < basis_.rows; ++j) {
      gradients.coefficients(k, j) += scale / model.gain * slice.coefficients_gradient(k, j);
    }
  }
  for (std::size_t a = 0; a < anchors_.spacing.size(); ++a) {
    for (std::size_t i = 0; i < kernels::kTableGradientCopies * model.knots.intervals(); ++i) {
      double* sums = &gradients.cubics(a, i / kernels::kTableGradientCopies * 4);
      for (std::size_t j = 0; j < 4; ++j) sums[j] += scale * slice.cubics_gradient(a, 4 * i + j);
    }
  }
}

}  // namespace ifc
