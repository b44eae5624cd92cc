#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ifc/dataset.hpp"
#include "ifc/evaluate.hpp"
#include "ifc/train.hpp"

namespace ifc {

/// The errors of one way of fitting, over all the held-out runs.
struct HeldOutErrors {
  ErrorMetrics overall;
  std::vector<ErrorMetrics> channels;  ///< One entry even without a channel axis.
};

/// The model's error on one run that it was fitted without.
struct HeldOutRun {
  std::string source;   ///< The file of its inputs, or its level.
  std::size_t row = 0;  ///< In that level, counted from 1.
  double label = 0;
  std::vector<double> x;
  double relative = 0;
  std::vector<double> rms;  ///< For each channel, in physical units.
};

/// An error to expect for new inputs.
struct ExpectedError {
  double relative = 0;
  std::vector<double> rms;  ///< For each channel, in physical units.
};

/// How far a model of a dataset can be trusted, found from that dataset alone.
struct Validation {
  FidelityKind fidelity_kind = FidelityKind::mesh;
  std::vector<std::string> channels;  ///< Empty without a channel axis.
  double label = 0;                   ///< The finest.
  std::size_t folds = 0;
  std::vector<HeldOutRun> runs;

  /// The estimate: the error of a model of all the runs, at the finest fidelity, over the trained
  /// input ranges. A few held-out runs are a poor sample of those, so this is that model's band
  /// over the ranges, times the ratio of error to band on the held-out runs.
  ExpectedError expected;

  /// Fits to all the other runs.
  HeldOutErrors model;
  /// The median of the runs' relative errors.
  double median_relative = 0;
  /// Fits to the coarser runs alone, asked at their own finest fidelity.
  std::optional<HeldOutErrors> coarse_only;
  /// Fits to the other finest runs alone.
  std::optional<HeldOutErrors> fine_only;
  /// A fit without the whole finest level, asked at that level's fidelity.
  std::optional<HeldOutErrors> extrapolation;
  /// The order of convergence, where the data determines it.
  std::optional<double> order;

  /// Why a comparison is missing, and warnings about the data.
  std::vector<std::string> notes;
  std::vector<InputInfo> inputs;  ///< With the words that the runs' x stand for.
  Captions captions;
};

struct ValidationProgress {
  std::size_t fits_done = 0;
  std::size_t fits = 0;
  double fraction = 0;  ///< From 0 to 1.
};

/// A resumable validation. Stop calling step() to cancel it.
class Validator {
 public:
  /// Checks the dataset and the options. `dataset` must outlive the Validator.
  explicit Validator(const Dataset& dataset, const ValidateOptions& options = {});
  explicit Validator(Dataset&&, const ValidateOptions& = {}) = delete;
  Validator(Validator&&) noexcept;
  Validator& operator=(Validator&&) noexcept;
  ~Validator();

  /// Sets up, advances or scores one fit. Returns false once all are done.
  bool step();
  [[nodiscard]] ValidationProgress progress() const;
  /// Throws an Error until step() has returned false.
  [[nodiscard]] Validation result() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

/// Steps a Validator to its end.
Validation validate(const Dataset& dataset, const ValidateOptions& options = {});

/// One object with the struct's keys. Whatever is missing or NaN is null.
std::string to_json(const Validation& validation);

}  // namespace ifc
