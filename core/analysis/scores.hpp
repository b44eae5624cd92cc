#pragma once

#include <deque>
#include <span>
#include <vector>

#include "model/model_parts.hpp"

namespace ifc {

/// The posteriors of a model's parts at a batch of runs. Each answers only when it is asked.
class Scores {
 public:
  /// The model must outlive it.
  Scores(const ModelParts& model, std::size_t batch);

  [[nodiscard]] const ModelParts& model() const { return model_; }
  [[nodiscard]] std::size_t batch() const { return x_.rows(); }
  [[nodiscard]] double spacing() const { return spacing_; }

  /// x is (at most a batch, inputs), in physical units.
  void ask(std::span<const double> x, double spacing);
  /// (runs, scores)
  ConstView means(std::size_t part);
  /// The size of each term of the covariance, (terms, runs).
  ConstView variances(std::size_t part);
  /// Of the first run's means in the physical inputs, (inputs, scores).
  Matrix<double> slopes(std::size_t part);

 private:
  struct Part {
    PosteriorEvaluator evaluator;
    ConstView means = {}, variances = {};
  };

  const ModelParts& model_;
  std::deque<Part> parts_;
  Matrix<double> x_;
  View asked_;
  double spacing_ = 1;
};

/// Where some nodes of one learned channel lie in a part's decoding.
struct ChannelStretch {
  std::size_t part = 0;
  std::size_t channel = 0;  ///< Among the part's own.
  std::size_t first_node = 0;
  std::size_t nodes = 0;

  [[nodiscard]] std::size_t first_output() const { return channel * nodes; }
};

/// One, unless the channel is a list that was fitted in parts.
std::vector<ChannelStretch> stretches_of(const ModelParts& model, std::size_t learned_channel);

}  // namespace ifc
