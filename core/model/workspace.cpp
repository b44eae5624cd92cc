#include <algorithm>

#include "base/message.hpp"
#include "ifc/model.hpp"
#include "model/derived_channels.hpp"
#include "model/differences.hpp"
#include "model/field_predictor.hpp"
#include "model/query.hpp"
#include "model/shape_predictor.hpp"

namespace ifc {

class Workspace::State {
 public:
  State(const Model& model, const Grid& output, std::size_t batch, Derived derived)
      : model_(model),
        info_(model.info()),
        inputs_(info_.inputs.size()),
        channels_(derived == Derived::all ? learned_channel_count(info_) + info_.derived.size()
                                          : info_.channel_count()),
        nodes_(output.nodes()),
        shape_(model.parts().shape ? std::make_unique<ShapePredictor>(model.parts()) : nullptr),
        learned_(model.parts(), shape_ ? shape_->mesh() : info_.grid, output, batch) {}

  [[nodiscard]] std::size_t field_size() const { return channels_ * nodes_; }

  const Grid& mesh(std::span<const double> x) {
    if (x.size() != inputs_) fail("a shape needs the ", inputs_, " inputs of one run");
    find_extrapolation(info_, x, info_.finest_label());
    if (!shape_) return info_.grid;
    shape_->move_to(x);
    return shape_->mesh();
  }

  template <class Real>
  Extrapolation predict(std::span<const double> x, double label, std::span<Real> y,
                        std::span<Real> deviation) {
    const std::size_t runs = count_runs(x.size(), y.size(), deviation.size());
    const double spacing = query_spacing(model_.parts(), label);
    Extrapolation extrapolation = find_extrapolation(info_, x, label);
    for (std::size_t first = 0; first < runs; first += learned_.batch()) {
      const std::size_t count = std::min(learned_.batch(), runs - first);
      const std::span<const double> inputs = x.subspan(first * inputs_, count * inputs_);
      extrapolation.points_outside = std::max(extrapolation.points_outside, find_points(inputs));
      const MatrixView<Real> fields{&y[first * field_size()], count, field_size()};
      MatrixView<Real> deviations;
      if (!deviation.empty()) deviations = {&deviation[first * field_size()], count, field_size()};
      learned_.predict(inputs, spacing, fields, deviations);
      for (std::size_t n = 0; n < count; ++n) {
        complete_field(info_, channels_, nodes_, fields.row(n), deviations.row(n));
      }
    }
    return extrapolation;
  }

  void jacobian(std::span<const double> x, double label, std::span<double> slopes) {
    const std::size_t size = field_size();
    const std::size_t runs = count_runs(x.size(), slopes.size() / inputs_, 0);
    std::vector<double> field(size);
    for (std::size_t run = 0; run < runs; ++run) {
      const auto inputs = x.subspan(run * inputs_, inputs_);
      const auto own = slopes.subspan(run * inputs_ * size, inputs_ * size);
      predict<double>(inputs, label, field, {});
      if (shape_ && !learned_.transfer().is_identity()) {
        central_differences(info_, inputs, own,
                            [&](std::span<const double> at, std::span<double> y) {
                              predict<double>(at, label, y, {});
                            });
        continue;
      }
      for (std::size_t i = 0; i < inputs_; ++i) {
        const auto row = own.subspan(i * size, size);
        learned_.differentiate(inputs, query_spacing(model_.parts(), label), i,
                               {row.data(), 1, size});
        complete_slopes(info_, field, nodes_, row);
        // A value that is held at zero to keep its sign does not move.
        for (std::size_t j = 0; j < size; ++j) row[j] = field[j] == 0 ? 0 : row[j];
      }
    }
  }

 private:
  [[nodiscard]] std::size_t count_runs(std::size_t x, std::size_t y, std::size_t deviation) const {
    if (x % inputs_ != 0) {
      fail("the model takes ", inputs_, " inputs a run, but the query has ", x, " values");
    }
    const std::size_t runs = x / inputs_;
    const std::size_t wanted = runs * field_size();
    if (y != wanted || (deviation != 0 && deviation != wanted)) {
      fail(runs, " fields of ", field_size(), " values need an output of ", wanted, ", not ",
           y != wanted ? y : deviation);
    }
    return runs;
  }

  /// Finds the output grid's nodes in the shape for these inputs. Returns how many lie outside it.
  std::size_t find_points(std::span<const double> x) {
    Transfer& transfer = learned_.transfer();
    if (transfer.is_identity()) return 0;
    if (shape_) {
      shape_->move_to(x);
      transfer.follow_source();
    }
    return transfer.points_outside();
  }

  Model model_;
  const ModelInfo& info_;
  std::size_t inputs_;
  std::size_t channels_;
  std::size_t nodes_;
  std::unique_ptr<ShapePredictor> shape_;  ///< Null unless the shape changes.
  FieldPredictor learned_;
};

Workspace::Workspace(const Model& model, std::size_t batch)
    : Workspace(model, model.info().grid, batch) {}
Workspace::Workspace(const Model& model, const Grid& output, std::size_t batch, Derived derived)
    : state_(std::make_unique<State>(model, output, batch, derived)) {}
Workspace::Workspace(Workspace&&) noexcept = default;
Workspace& Workspace::operator=(Workspace&&) noexcept = default;
Workspace::~Workspace() = default;

std::size_t Workspace::field_size() const { return state_->field_size(); }

const Grid& Workspace::mesh(std::span<const double> x) { return state_->mesh(x); }

Extrapolation Workspace::predict(std::span<const double> x, double label, std::span<double> y,
                                 std::span<double> deviation) {
  return state_->predict(x, label, y, deviation);
}

Extrapolation Workspace::predict(std::span<const double> x, double label, std::span<float> y,
                                 std::span<float> deviation) {
  return state_->predict(x, label, y, deviation);
}

void Workspace::jacobian(std::span<const double> x, double label, std::span<double> slopes) {
  state_->jacobian(x, label, slopes);
}

std::vector<double> predict(const Model& model, std::span<const double> x,
                            std::optional<double> label) {
  Workspace workspace(model);
  std::vector<double> y(x.size() / model.info().inputs.size() * workspace.field_size());
  workspace.predict(x, label.value_or(model.info().finest_label()), y);
  return y;
}

}  // namespace ifc
