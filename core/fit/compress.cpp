#include <algorithm>

#include "fit/prepare.hpp"
#include "ifc/parallel.hpp"
#include "numerics/dense.hpp"
#include "numerics/pivoted_cholesky.hpp"

namespace ifc {

namespace {

constexpr std::size_t kColumnBlock = 128;
/// A fixed number, so that sums come out the same on any number of threads.
constexpr std::size_t kColumnGroups = 4;

/// Calls visit(group, first column, block) for the chosen rows in double, some columns at a time.
template <class Visit>
void for_column_blocks(ConstFloatView fields, std::span<const std::size_t> rows, Executor* executor,
                       const Visit& visit) {
  const std::size_t blocks = (fields.cols + kColumnBlock - 1) / kColumnBlock;
  parallel_for(executor, kColumnGroups, [&](std::size_t group) {
    Matrix<double> buffer(rows.size(), kColumnBlock);
    for (std::size_t b = blocks * group / kColumnGroups; b < blocks * (group + 1) / kColumnGroups;
         ++b) {
      const std::size_t first = b * kColumnBlock;
      const View block = buffer.view().col_range(0, std::min(kColumnBlock, fields.cols - first));
      for (std::size_t n = 0; n < rows.size(); ++n) {
        std::copy_n(fields.row(rows[n]) + first, block.cols, block.row(n));
      }
      visit(group, first, block);
    }
  });
}

/// The principal components of some rows: rows = scores basis, and basis = mixture rows.
struct Components {
  Matrix<double> scores;
  Matrix<double> mixture;
};

Matrix<double> mean_gram(ConstFloatView fields, std::span<const std::size_t> rows,
                         Executor* executor) {
  std::vector<Matrix<double>> sums(kColumnGroups, Matrix<double>(rows.size(), rows.size()));
  const double share = 1 / static_cast<double>(fields.cols);
  for_column_blocks(fields, rows, executor, [&](std::size_t group, std::size_t, ConstView block) {
    kernels::multiply(
        block, block, sums[group],
        {.transpose_b = true, .alpha = share, .beta = 1, .result = kernels::Triangle::lower});
  });
  for (std::size_t group = 1; group < kColumnGroups; ++group) {
    kernels::axpy(1, sums[group].values(), sums[0].values());
  }
  kernels::mirror_lower(sums[0]);
  return std::move(sums[0]);
}

Components principal_components(ConstFloatView fields, std::span<const std::size_t> rows,
                                Executor* executor) {
  // The fields have unit RMS and are floats: what is left below this is their rounding.
  constexpr double kRounding = 1e-13;
  const std::size_t count = rows.size();
  const Matrix<double> gram = mean_gram(fields, rows, executor);
  std::vector<double> remaining(count);
  for (std::size_t n = 0; n < count; ++n) remaining[n] = gram(n, n);
  const double tolerance = kRounding * *std::max_element(remaining.begin(), remaining.end());
  Matrix<double> storage(std::min(count, fields.cols), count);
  std::vector<std::size_t> pivots(count);
  const std::size_t rank = pivoted_cholesky(
      [&](std::size_t n, std::span<double> row) { std::copy_n(&gram(n, 0), count, row.begin()); },
      tolerance, remaining, storage, pivots);
  if (rank == 0) return {Matrix<double>(count, 1), Matrix<double>(1, count)};

  const ConstView factor = storage.view().row_range(0, rank);
  Matrix<double> inner(rank, rank);
  kernels::gram_of_rows(factor, inner);
  Components result{Matrix<double>(count, rank), Matrix<double>(rank, count)};
  kernels::multiply(symmetric_eigen(inner).vectors, factor, result.mixture);
  kernels::transpose(result.mixture, result.scores);
  for (std::size_t k = 0; k < rank; ++k) {
    const std::span<double> row = result.mixture.row(k);
    const double square = kernels::dot(row, row);
    for (double& value : row) value /= square;
  }
  return result;
}

/// `basis` may be the leading rows of `fields`, since each block is read before it is written.
void form_basis(ConstView mixture, ConstFloatView fields, std::span<const std::size_t> rows,
                FloatView basis, Executor* executor) {
  std::vector<Matrix<double>> products(kColumnGroups, Matrix<double>(basis.rows, kColumnBlock));
  for_column_blocks(fields, rows, executor,
                    [&](std::size_t group, std::size_t first, ConstView block) {
                      const View product = products[group].view().col_range(0, block.cols);
                      kernels::multiply(mixture, block, product);
                      for (std::size_t k = 0; k < basis.rows; ++k) {
                        std::copy_n(product.row(k), block.cols, basis.row(k) + first);
                      }
                    });
}

/// Takes the basis from some rows, and projects every run on it.
void span_rows(ConstFloatView fields, std::span<const std::size_t> rows, TrainingSet& data,
               Executor* executor) {
  constexpr std::size_t kRunBlock = 128;
  constexpr std::size_t kWideBlock = 512;
  const Components components = principal_components(fields, rows, executor);
  data.components = components.mixture.rows();
  data.basis.resize(data.components * data.outputs);
  form_basis(components.mixture, fields, rows, {data.basis.data(), data.components, data.outputs},
             executor);
  data.scores.assign(data.runs * data.components, 0);
  const View scores{data.scores.data(), data.runs, data.components};
  const double share = 1 / static_cast<double>(data.outputs);
  for (std::size_t column = 0; column < data.outputs; column += kWideBlock) {
    const std::size_t width = std::min(kWideBlock, data.outputs - column);
    Matrix<double> basis(width, data.components);
    kernels::transpose(Matrix<double>(data.basis_view().col_range(column, width)), basis);
    parallel_blocks(executor, data.runs, kRunBlock, [&](std::size_t first, std::size_t count) {
      kernels::multiply(Matrix<double>(fields.block(first, column, count, width)), basis,
                        scores.row_range(first, count), {.alpha = share, .beta = 1});
    });
  }
}

/// Adds the runs that the basis represents worst. False if it misses next to nothing of any.
bool add_worst_runs(ConstFloatView fields, const TrainingSet& data,
                    std::vector<std::size_t>& rows) {
  // About what the difference of two float sums can resolve.
  constexpr double kNegligible = 1e-5;
  std::vector<std::pair<double, std::size_t>> misses;
  for (std::size_t n = 0; n < data.runs; ++n) {
    const double whole =
        kernels::dot(row_span(fields, n), row_span(fields, n)) / static_cast<double>(data.outputs);
    const std::span<const double> scores = row_span(data.scores_view(), n);
    const double miss = whole - kernels::dot(scores, scores);
    if (miss > kNegligible * std::max(whole, 1.0)) misses.emplace_back(-miss, n);
  }
  std::sort(misses.begin(), misses.end());
  for (std::size_t k = 0; k < misses.size() && rows.size() < kMaxSpannedRuns; ++k) {
    rows.push_back(misses[k].second);
  }
  return !misses.empty();
}

void factor_fields(std::vector<float> values, TrainingSet& data, Executor* executor) {
  const FloatView fields{values.data(), data.runs, data.outputs};
  if (data.runs > kMaxSpannedRuns) {
    std::vector<std::size_t> rows = interleaved_runs(data.tiers);
    rows.resize(kMaxSpannedRuns / 2);
    span_rows(fields, rows, data, executor);
    if (add_worst_runs(fields, data, rows)) span_rows(fields, rows, data, executor);
    return;
  }
  const Runs rows = consecutive_places(data.runs);
  const Components components = principal_components(fields, rows, executor);
  data.components = components.mixture.rows();
  data.scores.assign(components.scores.values().begin(), components.scores.values().end());
  form_basis(components.mixture, fields, rows, fields.row_range(0, data.components), executor);
  values.resize(data.components * data.outputs);
  data.basis = std::move(values);
}

}  // namespace

void compress(PartFields fields, TrainingSet& part, Executor* executor) {
  factor_fields(std::move(fields.values), part, executor);
  for (std::size_t n = 0; n < part.runs; ++n) {
    const std::span<double> row =
        std::span(part.scores).subspan(n * part.components, part.components);
    kernels::scale(fields.run_scales[n], row, row);
  }
}

}  // namespace ifc
