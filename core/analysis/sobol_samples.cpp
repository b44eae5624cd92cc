#include "analysis/sobol_samples.hpp"

#include <algorithm>

#include "numerics/dense.hpp"

namespace ifc {
namespace {

Places shuffled_rows(std::size_t count, Random& random) {
  Places rows = consecutive_places(count);
  random.shuffle(rows);
  return rows;
}

/// Rows with the same value keep their order.
Places rows_by_value(ConstView x, std::size_t input) {
  Places rows = consecutive_places(x.rows);
  std::stable_sort(rows.begin(), rows.end(),
                   [&](auto one, auto other) { return x(one, input) < x(other, input); });
  return rows;
}

}  // namespace

SobolSamples::SobolSamples(InputSpace space, std::size_t count, std::uint64_t seed)
    : sampler_(std::move(space)),
      seed_(seed),
      shares_(count, sampler_.space().inputs.size()),
      partners_(shares_.cols()) {
  Matrix<double> others = shares_;
  if (sampler_.space().constraints.empty()) {
    const Matrix<double> both = even_points(count, 2 * shares_.cols(), seed);
    for (std::size_t j = 0; j < shares_.size(); ++j)
      shares_.values()[j] = both.values()[2 * j], others.values()[j] = both.values()[2 * j + 1];
  } else {
    // Two even sequences are alike in their pattern, so each is drawn at random from a longer one.
    constexpr std::size_t kSurplus = 4;
    Random random(seed, 2);
    const Matrix<double> pool = sampler_.shares(2 * kSurplus * count, seed);
    const Places rows = shuffled_rows(pool.rows(), random);
    gather_rows(pool, std::span(rows).first(count), shares_);
    gather_rows(pool, std::span(rows).last(count), others);
  }
  a = sampler_.runs(shares_);
  b = sampler_.runs(others);
  for (std::size_t i = 0; i < a.cols(); ++i) {
    if (!sampler_.space().is_tied(i)) continue;
    const Places own = rows_by_value(a, i), partners = rows_by_value(b, i);
    partners_[i].resize(count);
    for (std::size_t rank = 0; rank < count; ++rank) partners_[i][own[rank]] = partners[rank];
  }
}

Matrix<double> SobolSamples::with_other(std::size_t input, std::size_t first,
                                        std::size_t count) const {
  Matrix<double> mixed((is_tied(input) ? shares_ : a).view().row_range(first, count));
  if (!is_tied(input)) {
    copy(b.view().block(first, input, count, 1), mixed.view().col_range(input, 1));
    return mixed;
  }
  Random random(seed_, 3 + first * a.cols() + input);
  for (std::size_t n = 0; n < count; ++n) sampler_.redraw(mixed.row(n), input, random);
  return sampler_.runs(mixed);
}

Matrix<double> SobolSamples::with_only(std::size_t input, std::size_t first,
                                       std::size_t count) const {
  return gather_rows(b, std::span(partners_[input]).subspan(first, count));
}

}  // namespace ifc
