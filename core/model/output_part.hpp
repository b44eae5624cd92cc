#pragma once

#include <memory>
#include <span>
#include <vector>

#include "model/timing.hpp"
#include "posterior/posterior.hpp"
#include "transform/decoding.hpp"
#include "transform/encoding.hpp"

namespace ifc {

struct History;
class HistoryReader;

/// The model of some neighbouring outputs.
struct OutputPart {
  Posterior posterior = {};
  Decoding decoding = {};
  /// Null unless it is of a series. Its scores at a time are then the history's amplitudes, and
  /// its posterior has one term, for what the decoding leaves out.
  std::shared_ptr<const History> history = {};

  /// It has a history if there is a timing.
  static OutputPart load(const PartReader& file, std::size_t inputs, std::size_t channels,
                         std::size_t nodes, const std::shared_ptr<const Timing>& timing = {});
  void save(const PartWriter& file) const;

  /// The part whose posterior was fitted to the runs: this one, or its history's.
  [[nodiscard]] const OutputPart& fitted() const;

  /// Each term's mean variance over the standardised outputs, per unit of it.
  [[nodiscard]] std::vector<double> traces() const;
};

// These are scratch memory for one thread. What they are built from must outlive them, and only
// their constructors and slopes allocate.

/// The posteriors of some parts at a batch of runs. Each answers only when it is asked.
class Scores {
 public:
  /// Parts with histories take one run at a time.
  Scores(const Encoding& encoding, std::span<const OutputPart> parts, std::size_t batch);

  [[nodiscard]] std::size_t batch() const { return x_.rows(); }
  [[nodiscard]] double spacing() const { return spacing_; }

  /// For the queries that follow.
  void set_time(double time) { time_ = time; }
  /// x is (at most a batch, inputs), in physical units.
  void ask(std::span<const double> x, double spacing);

  /// (runs, scores)
  ConstView means(std::size_t part);
  /// The size of each term of the covariance, (terms, runs).
  ConstView variances(std::size_t part);
  /// Null without a history. Otherwise it has the rest of the covariance.
  HistoryReader* history(std::size_t part) {
    return has_all_features() ? parts_[part].history.get() : nullptr;
  }
  /// Of the first run's means in the physical inputs, (inputs, scores). Not for a history.
  Matrix<double> slopes(std::size_t part);

 private:
  struct Part {
    PosteriorEvaluator evaluator;
    ConstView means = {}, variances = {};
    std::shared_ptr<HistoryReader> history = {};
  };

  const Encoding& encoding_;
  std::vector<Part> parts_;
  Matrix<double> x_;
  std::vector<double> first_;  ///< The first run, as it was asked.
  View asked_;
  double spacing_ = 1, time_ = 0;
};

/// A Decoder that also carries a posterior's covariance. A node's variance is the diagonal of
/// B^T (Cov z) B, plus what the basis B leaves out.
class PartDecoder : public Decoder {
 public:
  PartDecoder(const Posterior& posterior, const Decoding& decoding, std::size_t batch,
              Places columns = {});

  /// A row for each column of Scores::variances(), with any history's errors.
  template <class Real>
  void decode_deviations(ConstView term_variances, double spacing, MatrixView<Real> deviations,
                         HistoryReader* history = nullptr);
  template <class Real>
  void decode_deviations(Scores& scores, std::size_t part, MatrixView<Real> deviations) {
    decode_deviations(scores.variances(part), scores.spacing(), deviations, scores.history(part));
  }

  /// A row for each row of Scores::slopes().
  void decode_slopes(ConstView slopes, double spacing, View result);

  /// The variance at each output per unit of one term, in its channel's unit, over its weight. It
  /// is formed when it is first needed, and again whenever the basis moves.
  std::span<const float> profile(std::size_t term, double spacing);

 private:
  void add_history(ConstFloatView root, double spacing);

  const Posterior& posterior_;
  std::size_t batch_;
  Matrix<float> profiles_, scratch_;
  std::vector<double> formed_at_;  ///< The spacing of each profile.
  std::vector<double> variances_;
  std::vector<float> of_history_;
};

}  // namespace ifc
