#include <algorithm>
#include <cmath>
#include <optional>

#include "base/message.hpp"
#include "model/chain.hpp"

namespace ifc {

/// A series is predicted an instant at a time. A line along time is read at the times as at any
/// other points, and then has its two axes swapped.
class Workspace::State {
 public:
  State(const Model& model, const Grid& output, std::size_t batch, Derived derived)
      : model_(model), batch_(batch), derived_(derived) {
    chain_.emplace(model.parts(), output, batch, derived);
    if (!has_all_features()) return;
    const ModelInfo& info = model.info();
    times_ = info.times;
    scaled_.resize(info.inputs.size());
    for (std::size_t j = 0; !info.is_series() && model.parts().timing && j < output.nodes(); ++j)
      along_line_.push_back(node_position(output, j)[0]);
  }

  Chain& chain() { return *chain_; }
  [[nodiscard]] std::span<const double> times() const { return times_; }
  [[nodiscard]] std::size_t field_size() const {
    return chain_->field_size() * (is_series() ? times_.size() : 1);
  }

  void set_times(std::span<const double> times) {
    require_times(model_.info(), times);
    if (std::equal(times.begin(), times.end(), times_.begin(), times_.end())) return;
    times_.assign(times.begin(), times.end());
    if (is_series()) return;
    chain_.emplace(model_.parts(), Grid{{times.size()}, times_}, batch_, derived_);
    along_line_ = times_;
    swapped_.resize(field_size());
  }

  template <class Real>
  Extrapolation predict(std::span<const double> x, double label, std::span<Real> y,
                        std::span<Real> deviation) {
    if (is_series()) return predict_instants(x, label, y, deviation);
    Extrapolation outside = chain().predict(x, label, y, deviation);
    if (!has_all_features()) return outside;
    if (!along_line_.empty()) outside.times_outside = model_.parts().count_unseen(x, along_line_);
    if (model_.parts().timing && !deviation.empty()) widen_unseen(x, deviation);
    if (times_.empty()) return outside;
    outside.points_outside = 0;
    for (const std::span<Real> all : {y, deviation})
      swap_axes(all, field_size() / times_.size(), times_.size());
    return outside;
  }

  void jacobian(std::span<const double> x, double label, std::span<double> slopes) {
    const std::size_t inputs = model_.info().inputs.size(), size = chain().field_size();
    if (!is_series()) {
      chain().jacobian(x, label, slopes);
      if (times_.empty()) return;
      swapped_.resize(inputs * size);
      return swap_axes(slopes, inputs * size / times_.size(), times_.size());
    }
    const std::size_t runs = count_runs(model_.info(), x, inputs * field_size(), slopes.size());
    for (std::size_t k = 0; k < runs * times_.size(); ++k) {
      chain().set_time(times_[k % times_.size()]);
      chain().jacobian(x.subspan(k / times_.size() * inputs, inputs), label,
                       slopes.subspan(k * inputs * size, inputs * size));
    }
  }

 private:
  [[nodiscard]] bool is_series() const { return has_all_features() && model_.info().is_series(); }

  template <class Real>
  Extrapolation predict_instants(std::span<const double> x, double label, std::span<Real> y,
                                 std::span<Real> deviation) {
    const ModelParts& model = model_.parts();
    const std::size_t runs = count_runs(model.info, x, field_size(), y.size(), deviation.size());
    const std::size_t inputs = scaled_.size(), size = chain().field_size();
    Extrapolation outside = model.extrapolation(x, label);
    outside.times_outside = model.count_unseen(x, times_);
    for (std::size_t run = 0, first = 0; run < runs; ++run) {
      const std::span<const double> own = x.subspan(run * inputs, inputs);
      for (const double time : times_) {
        chain().set_time(time);
        const Extrapolation there =
            chain().predict(own, label, y.subspan(first, size),
                            deviation.empty() ? deviation : deviation.subspan(first, size));
        outside.points_outside = std::max(outside.points_outside, there.points_outside);
        first += size;
      }
    }
    return outside;
  }

  /// Past the end of the runs nearby, a line may go on as they were going.
  template <class Real>
  void widen_unseen(std::span<const double> x, std::span<Real> deviation) {
    const ModelParts& model = model_.parts();
    const std::size_t inputs = scaled_.size(), nodes = along_line_.size();
    for (std::size_t run = 0; run < x.size() / inputs; ++run) {
      model.encoding.scale_inputs(x.subspan(run * inputs, inputs), {scaled_.data(), 1, inputs});
      for (std::size_t j = 0; j < nodes; ++j) {
        const auto [seen, excess, rates] = model.timing->nearest_seen(scaled_, along_line_[j]);
        for (std::size_t c = 0; c < model.info.channel_count(); ++c) {
          Real& own = deviation[run * field_size() + c * nodes + j];
          own = std::hypot(own, static_cast<Real>(excess * rates[c]));
        }
      }
    }
  }

  /// Of each block of (rows, columns).
  template <class Real>
  void swap_axes(std::span<Real> all, std::size_t rows, std::size_t columns) {
    for (std::size_t first = 0; first < all.size(); first += rows * columns) {
      std::copy_n(&all[first], rows * columns, swapped_.begin());
      for (std::size_t j = 0; j < rows * columns; ++j)
        all[first + j] = static_cast<Real>(swapped_[j % rows * columns + j / rows]);
    }
  }

  Model model_;
  std::size_t batch_;
  Derived derived_;
  std::optional<Chain> chain_;
  std::vector<double> times_, along_line_, scaled_, swapped_;
};

Workspace::Workspace(const Model& model, std::size_t batch)
    : Workspace(model, model.info().grid, batch) {}

Workspace::Workspace(const Model& model, const Grid& output, std::size_t batch, Derived derived)
    : state_(std::make_unique<State>(model, output, batch, derived)) {}

Workspace::Workspace(Workspace&&) noexcept = default;
Workspace& Workspace::operator=(Workspace&&) noexcept = default;
Workspace::~Workspace() = default;

void Workspace::set_times(std::span<const double> times) { state_->set_times(times); }

std::span<const double> Workspace::times() const { return state_->times(); }

std::size_t Workspace::field_size() const { return state_->field_size(); }

const Grid& Workspace::mesh(std::span<const double> x) { return state_->chain().mesh(x); }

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
