#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "ifc/dataset.hpp"
#include "ifc/model_info.hpp"

namespace ifc {

struct ModelParts;

/// A trained surrogate. It is immutable: copies are cheap and threads may share it.
class Model {
 public:
  explicit Model(std::shared_ptr<const ModelParts> parts) : parts_(std::move(parts)) {}

  /// Reads the bytes of a model file. Throws an Error if they are cut, altered or foreign.
  static Model load(std::span<const std::byte> file);

  /// Hands the model file to `write` piece by piece, without a copy of the whole.
  void save(const std::function<void(std::span<const std::byte>)>& write) const;
  [[nodiscard]] std::vector<std::byte> save() const;

  [[nodiscard]] const ModelInfo& info() const;
  [[nodiscard]] const ModelParts& parts() const { return *parts_; }

 private:
  std::shared_ptr<const ModelParts> parts_;
};

/// The label that the options name, or else the finest. Throws an Error for one of another kind
/// than the model's, whose message writes each option's name after `prefix`.
double chosen_label(const ModelInfo& info, const LabelOptions& options,
                    std::string_view prefix = {});

/// Which parts of a query lie outside the training data. The query is still answered.
struct Extrapolation {
  std::size_t runs_outside_inputs = 0;
  bool beyond_fidelities = false;
  /// Of the output grid's nodes, outside the domain. Where the shape changes, the most in any run.
  std::size_t points_outside = 0;
  /// Where the band also covers a run that the others do not bear out.
  std::size_t runs_near_outliers = 0;
  /// Of all the runs' times, past the end of the training runs nearby, or before their start.
  std::size_t times_outside = 0;
};

/// Which of a model's derived channels a prediction holds.
enum class Derived {
  as_trained,  ///< Those that its runs had.
  all,         ///< The others too, after the last channel.
};

/// All the scratch memory of predictions from one model on one output grid. Use one per thread.
class Workspace {
 public:
  /// Predicts on the finest trained grid. `batch` runs are worked on at a time; a query may
  /// hold any number.
  explicit Workspace(const Model& model, std::size_t batch = 32);
  /// The nodes of any other grid stay where they are as the shape changes.
  Workspace(const Model& model, const Grid& output, std::size_t batch = 32,
            Derived derived = Derived::as_trained);
  Workspace(Workspace&&) noexcept;
  Workspace& operator=(Workspace&&) noexcept;
  ~Workspace();

  /// Each run's results are then at these times: (runs, times, ...). A series starts with its own,
  /// and as many others make no heap allocation. For a line along time, they replace the output
  /// grid. Throws an Error for any other model.
  void set_times(std::span<const double> times);
  /// Empty where the results have no axis of time.
  [[nodiscard]] std::span<const double> times() const;

  /// Values per run: any times, times the channels, times the output grid's nodes.
  [[nodiscard]] std::size_t field_size() const;

  /// The finest trained grid, in the shape for one run's inputs. It holds until the next call of
  /// this or of predict(). Makes no heap allocation.
  const Grid& mesh(std::span<const double> x);

  /// Fills y, (runs, [times,] channels, nodes), for inputs x, (runs, inputs), in physical units,
  /// and `deviation` likewise with a standard deviation unless it is empty. `label` is a mesh,
  /// spacing or fidelity as in the training data; an infinite mesh or a zero spacing is the
  /// converged limit. Makes no heap allocation.
  Extrapolation predict(std::span<const double> x, double label, std::span<double> y,
                        std::span<double> deviation = {});
  Extrapolation predict(std::span<const double> x, double label, std::span<float> y,
                        std::span<float> deviation = {});

  /// Fills `slopes`, (runs, [times,] inputs, channels, nodes), with the prediction's derivative in
  /// each input.
  void jacobian(std::span<const double> x, double label, std::span<double> slopes);

 private:
  class State;
  std::unique_ptr<State> state_;
};

/// One-off prediction on the finest trained grid, by default at the finest trained fidelity.
std::vector<double> predict(const Model& model, std::span<const double> x,
                            std::optional<double> label = std::nullopt);

}  // namespace ifc
