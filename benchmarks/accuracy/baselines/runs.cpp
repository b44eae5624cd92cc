#include "baselines/runs.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/message.hpp"
#include "baselines/algebra.hpp"
#include "space/transfer.hpp"

namespace ifc::baselines {
namespace {

std::vector<double> column_variances(const Matrix<>& centred) {
  std::vector<double> variances(centred.cols());
  for (std::size_t i = 0; i < centred.rows(); ++i) {
    kernels::add_entry_products(1 / static_cast<double>(centred.rows()), centred.row(i),
                                centred.row(i), variances);
  }
  return variances;
}

/// a = (a - centre) gain, row by row.
void shift_and_scale(Matrix<>& a, std::span<const double> centre, std::span<const double> gain) {
  add_to_rows(a, centre, -1);
  for (std::size_t i = 0; i < a.rows(); ++i) kernels::multiply_entries(a.row(i), gain, a.row(i));
}

Matrix<> as_rows(std::span<const double> values, std::size_t cols) {
  return Matrix<>(ConstView{values.data(), values.size() / cols, cols});
}

double or_one(double size) { return size > 0 ? size : 1; }

}  // namespace

std::vector<double> resample(std::span<const double> fields, const Grid& from, const Grid& to,
                             Centering centering) {
  const Transfer transfer(from, to, centering);
  const std::size_t count = fields.size() / from.nodes();
  std::vector<double> result(count * to.nodes());
  std::vector<double> scratch(transfer.scratch_size());
  for (std::size_t i = 0; i < count; ++i) {
    transfer.apply(fields.subspan(i * from.nodes(), from.nodes()),
                   std::span(result).subspan(i * to.nodes(), to.nodes()), scratch);
  }
  return result;
}

Study::Study(const Dataset& dataset, Grids grids) : centering_(dataset.centering) {
  check(dataset);
  std::vector<const Level*> order;
  for (const Level& level : dataset.levels) order.push_back(&level);
  const double sign = dataset.fidelity_kind == FidelityKind::spacing ? -1 : 1;
  std::stable_sort(order.begin(), order.end(), [sign](const Level* a, const Level* b) {
    return sign * a->label < sign * b->label;
  });

  Matrix<> coarse_inputs = as_rows(order[0]->x, order[0]->input_count());
  input_centre_ = centre_rows(coarse_inputs);
  input_gain_ = column_variances(coarse_inputs);
  for (double& gain : input_gain_) gain = 1 / or_one(std::sqrt(gain));

  for (const Level* level : order) {
    std::vector<double> y = std::visit(
        [](const auto& all) { return std::vector<double>(all.begin(), all.end()); }, level->y);
    const Grid& grid = grids == Grids::finest ? order.back()->grid : level->grid;
    if (grid != level->grid) y = resample(y, level->grid, grid, dataset.centering);
    levels.push_back(
        {as_rows(level->x, level->input_count()), as_rows(y, y.size() / level->runs), grid});
    shift_and_scale(levels.back().x, input_centre_, input_gain_);
  }
  field_centre_.assign(levels.back().y.cols(), 0);
  field_unit_.assign(levels.back().y.cols(), 1);
}

void Study::require_nested(std::string_view method) const {
  for (std::size_t t = 1; t < levels.size(); ++t) {
    const std::span<const double> x = levels[t].x.values();
    const std::span<const double> below = levels[t - 1].x.values();
    if (x.size() > below.size() || !std::equal(x.begin(), x.end(), below.begin())) {
      fail(method,
           " needs a nested design: each level's inputs must be the first of the level below");
    }
  }
}

void Study::standardise() {
  double amplitude = 1;
  double runs = 0;
  for (std::size_t t = 0; t < levels.size(); ++t) {
    runs += static_cast<double>(levels[t].y.rows());
    if (t == 0) continue;
    const std::size_t shared = std::min(levels[t].y.rows(), levels[t - 1].y.rows());
    const auto size = [shared](const Runs& level) {
      return or_one(root_mean_square(Matrix<>(level.y.view().row_range(0, shared))));
    };
    amplitude = size(levels[t]) / size(levels[t - 1]);
    scale(levels[t].y.values(), 1 / amplitude);
  }

  const Grid& finest = levels.back().grid;
  std::vector<double> variances(field_centre_.size());
  for (const Runs& level : levels) {
    const double share = static_cast<double>(level.y.rows()) / runs;
    Matrix<> centred = level.y;
    kernels::axpy(share, resample(centre_rows(centred), level.grid, finest, centering_),
                  field_centre_);
    kernels::axpy(share, resample(column_variances(centred), level.grid, finest, centering_),
                  variances);
  }
  const double floor = 0.01 * std::accumulate(variances.begin(), variances.end(), 0.0) /
                       static_cast<double>(variances.size());
  for (Runs& level : levels) {
    std::vector<double> gain = resample(variances, finest, level.grid, centering_);
    for (double& value : gain) value = 1 / or_one(std::sqrt(std::max(value, 0.0) + floor));
    shift_and_scale(level.y, resample(field_centre_, finest, level.grid, centering_), gain);
    field_unit_ = std::move(gain);
  }
  for (double& unit : field_unit_) unit = amplitude / unit;
  scale(field_centre_, amplitude);
}

Predictor Study::predictor(Regressor regressor) const {
  return [regressor = std::move(regressor), centre = input_centre_, gain = input_gain_,
          offset = field_centre_, unit = field_unit_](std::span<const double> inputs) {
    Matrix<> x = as_rows(inputs, centre.size());
    shift_and_scale(x, centre, gain);
    Matrix<> y = regressor(x);
    for (std::size_t i = 0; i < y.rows(); ++i) kernels::multiply_entries(y.row(i), unit, y.row(i));
    add_to_rows(y, offset);
    return std::vector<double>(y.values().begin(), y.values().end());
  };
}

}  // namespace ifc::baselines
