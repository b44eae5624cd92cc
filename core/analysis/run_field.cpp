#include "analysis/run_field.hpp"

#include <algorithm>

namespace ifc {
namespace {

/// One run's product is as slow as reading the bases, unless they stay in the cache.
std::size_t runs_at_once(const ModelParts& model) {
  constexpr std::size_t kCachedValues = std::size_t{1} << 19U;
  std::size_t values = 0;
  for (const OutputPart& part : model.outputs) values += part.decoding.basis.rows.size();
  // Other transforms read a run's fields at further levels, which the frame holds for one run.
  return values > kCachedValues && model.transforms.is_pointwise() ? 8 : 1;
}

}  // namespace

RunField::RunField(const ModelParts& model)
    : chain(model, model.info.grid, runs_at_once(model), Derived::all),
      ahead_(chain.scores().batch() > 1 ? chain.scores().batch() : 0, chain.field_size()) {}

void RunField::expect(std::span<const double> x) {
  expected_ = x.first(ahead_.rows() > 0 ? x.size() : 0);
  ready_ = {};
}

bool RunField::take_expected(double spacing) {
  if (expected_.empty()) return false;
  if (ready_.rows == 0) {
    const std::size_t count = std::min(ahead_.rows(), expected_.size() / x_.size());
    const View rows = ahead_.view().row_range(0, count);
    frame = chain.decode(expected_.first(count * x_.size()), spacing, {rows});
    ready_ = rows;
  }
  std::copy_n(ready_.data, ready_.cols, decoded.data);
  ready_ = ready_.row_range(1, ready_.rows - 1);
  expected_ = expected_.subspan(x_.size());
  chain.scores().ask(x_, spacing);
  return true;
}

void RunField::ask(std::span<const double> x, double spacing, bool band, bool slopes) {
  x_ = x;
  mesh_ = nullptr;
  with_band = band;
  const Transforms& transforms = chain.model().transforms;
  const std::size_t rows = 2 + (slopes ? x.size() : 0);
  const std::size_t size = chain.field_size();
  storage_.resize((transforms.list.empty() ? 1 : 2) * rows * size);
  decoded = {storage_.data(), rows, size};
  answers = {&storage_[storage_.size() - rows * size], rows, size};
  if (!take_expected(spacing)) frame = chain.decode(x, spacing, fields_of(decoded));
  if (transforms.list.empty()) return;
  std::copy_n(decoded.data, (band || slopes ? rows : 1) * size, answers.data);
  transforms.apply(frame, fields_of(answers));
}

const Grid& RunField::mesh() {
  if (mesh_ == nullptr) mesh_ = &chain.mesh(x_);
  return *mesh_;
}

Fields RunField::fields_of(View rows) const {
  return {rows.row_range(0, 1), rows.row_range(1, with_band ? 1 : 0),
          rows.row_range(2, rows.rows - 2)};
}

}  // namespace ifc
