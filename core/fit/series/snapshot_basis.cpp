#include "fit/series/snapshot_basis.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "model/history.hpp"
#include "numerics/dense.hpp"

namespace ifc {
namespace {

/// Of a run's square. Sums of floats resolve little less.
constexpr double kLeftOver = 1e-10;
constexpr std::size_t kSpareModes = 64, kStretch = 1024;

/// The means of the products of a's rows with b's. Short stretches in float are summed in double,
/// in a fixed number of groups, so the result is the same on any number of threads.
Matrix<double> mean_products(ConstFloatView a, ConstFloatView b, Executor* executor) {
  const std::size_t stretches = (a.cols + kStretch - 1) / kStretch;
  std::vector<Matrix<double>> sums(std::min<std::size_t>(stretches, 8), {a.rows, b.rows});
  parallel_for(executor, sums.size(), [&](std::size_t group) {
    Matrix<float> part(a.rows, b.rows);
    for (std::size_t first = group * kStretch; first < a.cols; first += sums.size() * kStretch) {
      const std::size_t count = std::min(kStretch, a.cols - first);
      kernels::multiply(a.col_range(first, count), b.col_range(first, count), part,
                        {.transpose_b = true});
      for (std::size_t j = 0; j < part.size(); ++j) sums[group].data()[j] += part.data()[j];
    }
  });
  for (std::size_t group = 1; group < sums.size(); ++group) add_scaled(1, sums[group], sums[0]);
  return scaled(1 / static_cast<double>(a.cols), sums[0]);
}

/// rows -= shares basis
void subtract(ConstView shares, ConstFloatView basis, FloatView rows, Executor* executor) {
  const Matrix<float> narrow(shares);
  parallel_blocks(executor, rows.cols, kStretch, [&](std::size_t first, std::size_t count) {
    kernels::multiply(narrow, basis.col_range(first, count), rows.col_range(first, count),
                      {.alpha = -1, .beta = 1});
  });
}

/// result = mixture rows. The result may lie among the rows.
void mix(ConstView mixture, ConstFloatView rows, FloatView result, Executor* executor) {
  const Matrix<float> narrow(mixture);
  parallel_blocks(executor, rows.cols, kStretch, [&](std::size_t first, std::size_t count) {
    const Matrix<float> own = product<float>(narrow, rows.col_range(first, count));
    for (std::size_t k = 0; k < own.rows(); ++k) std::copy_n(&own(k, 0), count, &result(k, first));
  });
}

/// The mixtures that make orthonormal rows of the directions above a square, at most `most`.
Matrix<double> leading_directions(const SymmetricEigen& eigen, double least, std::size_t most) {
  std::size_t count = 0;
  while (count < std::min(most, eigen.values.size()) && eigen.values[count] > least) ++count;
  std::vector<double> roots(count);
  kernels::sqrt(std::span(eigen.values).first(count), roots);
  return divide_rows(eigen.vectors.view().row_range(0, count), roots);
}

void add_squares(double factor, const float* row, std::span<float> sums) {
  const auto narrow = static_cast<float>(factor);
  for (std::size_t j = 0; j < sums.size(); ++j) sums[j] += narrow * row[j] * row[j];
}

}  // namespace

SnapshotBasis::SnapshotBasis(std::vector<double> own_reference, double rounding)
    : reference(std::move(own_reference)), left_out(reference.size()), rounding_(rounding) {
  // Pages that are never written take no memory, and growing would hold the modes twice.
  if (sizeof(void*) > 4 && reference.size() < (1U << 20U))
    modes_.reserve((kMaxModes + kSpareModes) * reference.size());
}

double SnapshotBasis::normalise(std::span<double> field, std::span<float> row) const {
  kernels::axpy(-1, reference, field);
  const double size = norm<double>(field) / std::sqrt(static_cast<double>(field.size()));
  const double gain = size > 1e-300 ? 1 / size : 0;
  for (std::size_t j = 0; j < row.size(); ++j) row[j] = static_cast<float>(gain * field[j]);
  return gain > 0 ? size : 0;
}

void SnapshotBasis::project(FloatView block, std::size_t first_mode, std::span<Snapshot> own,
                            Executor* executor) {
  if (first_mode == count_) return;
  const ConstFloatView basis = modes().row_range(first_mode, count_ - first_mode);
  const Matrix<double> shares = mean_products(block, basis, executor);
  subtract(shares, basis, block, executor);
  for (std::size_t n = 0; n < own.size(); ++n)
    own[n].shares.insert(own[n].shares.end(), shares.row(n).begin(), shares.row(n).end());
}

/// Adds the rests' leading directions. False if there are none to add.
bool SnapshotBasis::extend(ConstFloatView rests, std::span<const Snapshot> own, double tolerance,
                           Executor* executor) {
  // Of the largest square, what floats resolve. And below the last, a rest with no leading
  // direction is the noise of a solver or of its files.
  constexpr double kResolved = 1e-5, kSmall = 1e-7, kLeading = 3;
  const std::size_t nodes = rests.cols;
  const double least = std::max(tolerance * static_cast<double>(own.size()), least_square_);
  double square = 0;
  for (std::size_t n = 0; n < own.size(); ++n)
    square += own[n].weight * own[n].weight * kernels::dot(row_span(rests, n), row_span(rests, n));
  square /= static_cast<double>(nodes);
  const std::size_t room = std::min(kMaxModes + kSpareModes, nodes) - count_;
  if (square <= least || room == 0) return false;

  Matrix<double> gram = mean_products(rests, rests, executor);
  for (std::size_t j = 0; j < gram.size(); ++j)
    gram.data()[j] *= own[j / own.size()].weight * own[j % own.size()].weight;
  const SymmetricEigen eigen = symmetric_eigen(gram);
  const double mean = square / static_cast<double>(own.size());
  if (static_cast<double>(own.size()) > 2 * kLeading && mean < kSmall &&
      eigen.values[0] < kLeading * mean)
    return false;
  Matrix<double> mixture =
      leading_directions(eigen, std::max(least, kResolved * eigen.values[0]), room);
  if (mixture.rows() == 0) return false;
  for (std::size_t j = 0; j < mixture.size(); ++j) mixture.data()[j] *= own[j % own.size()].weight;

  modes_.resize((count_ + mixture.rows()) * nodes);
  const FloatView added{&modes_[count_ * nodes], mixture.rows(), nodes};
  mix(mixture, rests, added, executor);
  if (count_ > 0) subtract(mean_products(added, modes(), executor), modes(), added, executor);
  mixture = leading_directions(symmetric_eigen(mean_products(added, added, executor)), 0.25, room);
  if (mixture.rows() > 0) mix(mixture, added, added, executor);
  count_ += mixture.rows();
  return mixture.rows() > 0;
}

void SnapshotBasis::add(FloatView block, std::span<const double> sizes, double scale,
                        Executor* executor) {
  scale = std::max(scale, *std::max_element(sizes.begin(), sizes.end()));
  for (const double size : sizes) snapshots_.push_back({size, size > 0 ? size / scale : 0});
  if (scale == 0) return;
  scales_.push_back(scale);
  const std::span<Snapshot> own = std::span(snapshots_).last(sizes.size());
  const double tolerance = std::max(kLeftOver, std::pow(rounding_ / scale, 2));
  std::size_t done = 0;
  do {
    project(block, done, own, executor);
    done = count_;
  } while (extend(block, own, tolerance, executor));
  parallel_blocks(executor, block.cols, 4 * kStretch, [&](std::size_t first, std::size_t count) {
    for (std::size_t n = 0; n < own.size(); ++n)
      add_squares(own[n].weight * own[n].weight, &block(n, first),
                  std::span(left_out).subspan(first, count));
  });
  if (count_ > kMaxModes) keep_at_most(kMaxModes - kSpareModes / 2, executor);
}

void SnapshotBasis::keep_at_most(std::size_t most, Executor* executor) {
  constexpr std::size_t kRows = 256;
  const auto for_each_block = [&](const auto& work) {
    parallel_blocks(nullptr, snapshots_.size(), kRows, [&](std::size_t first, std::size_t count) {
      Matrix<double> shares(count, count_);
      for (std::size_t n = 0; n < count; ++n)
        std::copy(snapshots_[first + n].shares.begin(), snapshots_[first + n].shares.end(),
                  &shares(n, 0));
      work(std::span(snapshots_).subspan(first, count), shares);
    });
  };
  Matrix<double> moments(count_, count_);
  for_each_block([&](std::span<const Snapshot> own, Matrix<double>& shares) {
    for (std::size_t n = 0; n < own.size(); ++n)
      kernels::scale(own[n].weight, shares.row(n), shares.row(n));
    kernels::multiply(shares, shares, moments, {.transpose_a = true, .beta = 1});
  });
  const SymmetricEigen eigen = symmetric_eigen(moments);
  const FloatView all{modes_.data(), count_, reference.size()};
  mix(eigen.vectors, all, all, executor);
  std::size_t kept = count_;
  for (; kept > 1 && (kept > most || eigen.values[kept - 1] < kLeftOver); --kept) {
    add_squares(std::max(eigen.values[kept - 1], 0.0), all.row(kept - 1), left_out);
    least_square_ = std::max(least_square_, eigen.values[kept - 1]);
  }
  for_each_block([&](std::span<Snapshot> own, const Matrix<double>& shares) {
    const Matrix<double> turned =
        product(shares, eigen.vectors.view().row_range(0, kept), {.transpose_b = true});
    for (std::size_t n = 0; n < own.size(); ++n)
      own[n].shares.assign(turned.row(n).begin(), turned.row(n).end());
  });
  modes_.resize((count_ = kept) * reference.size());
}

void SnapshotBasis::finish(Executor* executor) {
  if (count_ > 0) keep_at_most(kMaxModes, executor);
  modes_.resize((count_ = std::max<std::size_t>(count_, 1)) * reference.size());
  if (!scales_.empty()) unit = median(scales_);
  double total = 1e-30;
  for (const Snapshot& own : snapshots_) total += own.weight * own.weight;
  for (float& square : left_out) square = static_cast<float>(square / total);
}

Matrix<double> SnapshotBasis::amplitudes(std::size_t first, std::size_t count) const {
  Matrix<double> result(count, count_);
  for (std::size_t n = 0; n < count; ++n) {
    const auto& [size, weight, shares] = snapshots_[first + n];
    for (std::size_t k = 0; k < shares.size(); ++k) result(n, k) = size / unit * shares[k];
  }
  return result;
}

}  // namespace ifc
