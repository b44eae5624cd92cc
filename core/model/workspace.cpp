#include <algorithm>
#include <cmath>
#include <optional>

#include "base/message.hpp"
#include "data/series.hpp"
#include "model/chain.hpp"

namespace ifc {

/// A series is predicted an instant at a time. A line along time is predicted whole, and then read
/// at the times.
class Workspace::State {
 public:
  State(const Model& model, const Grid& output, std::size_t batch, Derived derived)
      : model_(model),
        derived_(derived),
        times_(model.info().times),
        scaled_(model.parts().encoding.columns()) {
    chain_.emplace(model.parts(), output, batch, derived);
    for (std::size_t j = 0; !is_series() && model.parts().timing && j < output.nodes(); ++j)
      along_line_.push_back(node_position(output, j)[0]);
  }

  Chain& chain() { return *chain_; }
  [[nodiscard]] std::span<const double> times() const { return times_; }
  [[nodiscard]] std::size_t field_size() const {
    return std::max<std::size_t>(times_.size(), 1) *
           (line_ ? whole_.rows() / 2 : chain_->field_size());
  }

  void set_times(std::span<const double> times) {
    const ModelInfo& info = model_.info();
    require_times(info, times);
    times_.assign(times.begin(), times.end());
    if (is_series() || line_) return;
    chain_.emplace(model_.parts(), info.grid, 1, derived_);
    line_.emplace(info.grid, info.centering);
    whole_ = {2 * chain_->field_size() / info.grid.nodes(), info.grid.nodes()};
  }

  template <class Real>
  Extrapolation predict(std::span<const double> x, double label, std::span<Real> y,
                        std::span<Real> deviation) {
    if (!times_.empty()) return predict_at_times(x, label, y, deviation);
    Extrapolation outside = chain().predict(x, label, y, deviation);
    if (along_line_.empty()) return outside;
    outside.times_outside = model_.parts().count_unseen(x, along_line_);
    const std::size_t inputs = scaled_.size(), nodes = along_line_.size();
    for (std::size_t run = 0; run < deviation.size() / field_size(); ++run) {
      for (std::size_t j = 0; j < nodes; ++j)
        widen_unseen(x.subspan(run * inputs, inputs), along_line_[j],
                     &deviation[run * field_size() + j], nodes);
    }
    return outside;
  }

  void jacobian(std::span<const double> x, double label, std::span<double> slopes) {
    if (times_.empty()) return chain().jacobian(x, label, slopes);
    const std::size_t inputs = scaled_.size(), size = inputs * field_size() / times_.size();
    const std::size_t runs = count_runs(model_.info(), x, inputs * field_size(), slopes.size());
    Matrix<double> of_line(line_ ? size : 0, whole_.cols());
    for (std::size_t k = 0; k < runs * times_.size(); ++k) {
      const std::span<const double> own = x.subspan(k / times_.size() * inputs, inputs);
      const double time = times_[k % times_.size()];
      chain().set_time(time);
      if (!line_) chain().jacobian(own, label, slopes.subspan(k * size, size));
      if (line_ && k % times_.size() == 0) chain().jacobian(own, label, of_line.values());
      for (std::size_t j = 0; line_ && j < size; ++j)
        slopes[k * size + j] = line_->at(time, &of_line(j, 0));
    }
  }

 private:
  [[nodiscard]] bool is_series() const { return has_all_features() && model_.info().is_series(); }

  template <class Real>
  Extrapolation predict_at_times(std::span<const double> x, double label, std::span<Real> y,
                                 std::span<Real> deviation) {
    const ModelParts& model = model_.parts();
    const std::size_t runs = count_runs(model.info, x, field_size(), y.size(), deviation.size());
    const std::size_t inputs = scaled_.size(), size = field_size() / times_.size();
    Extrapolation outside = model.extrapolation(x, label);
    outside.times_outside = model.count_unseen(x, times_);
    for (std::size_t k = 0; k < runs * times_.size(); ++k) {
      const std::span<const double> own = x.subspan(k / times_.size() * inputs, inputs);
      const double time = times_[k % times_.size()];
      const std::span<Real> values = y.subspan(k * size, size);
      const std::span<Real> band =
          deviation.empty() ? deviation : deviation.subspan(k * size, size);
      if (is_series()) {
        chain().set_time(time);
        outside.points_outside = std::max(outside.points_outside,
                                          chain().predict(own, label, values, band).points_outside);
        continue;
      }
      if (k % times_.size() == 0) {
        const std::span<double> all = whole_.values();
        chain().predict(own, label, all.first(all.size() / 2),
                        all.last(band.empty() ? 0 : all.size() / 2));
      }
      for (std::size_t c = 0; c < size; ++c) {
        values[c] = static_cast<Real>(line_.value().at(time, &whole_(c, 0)));
        if (!band.empty()) band[c] = static_cast<Real>(line_deviation(time, c));
      }
      if (!band.empty()) widen_unseen(own, time, band.data(), 1);
    }
    return outside;
  }

  /// Between two steps, the doubt is how far the cubic through four lies from the straight line.
  double line_deviation(double time, std::size_t channel) {
    const LineTimes& line = line_.value();
    const double bend = line.at(time, &whole_(channel, 0), 4) - line.at(time, &whole_(channel, 0));
    return std::hypot(line.at(time, &whole_(whole_.rows() / 2 + channel, 0)), bend);
  }

  /// Past the end of the runs nearby, a line may go on as they were going. The channels' deviations
  /// lie `stride` apart.
  template <class Real>
  void widen_unseen(std::span<const double> x, double time, Real* deviations, std::size_t stride) {
    const ModelParts& model = model_.parts();
    if (!model.timing) return;
    model.encoding.scale_inputs(x, {scaled_.data(), 1, scaled_.size()});
    const Timing::Seen seen = model.timing->nearest_seen(scaled_, time);
    for (std::size_t c = 0; c < model.info.channel_count(); ++c) {
      Real& own = deviations[c * stride];
      own = std::hypot(own, static_cast<Real>(seen.excess * seen.rates[c]));
    }
  }

  Model model_;
  Derived derived_;
  std::optional<Chain> chain_;
  std::vector<double> times_, scaled_, along_line_;
  std::optional<LineTimes> line_;
  Matrix<double> whole_;  ///< Each channel of that line, and then their deviations.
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
