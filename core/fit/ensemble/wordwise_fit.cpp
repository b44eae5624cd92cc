#include "fit/ensemble/wordwise_fit.hpp"

#include <algorithm>
#include <cmath>

#include "base/message.hpp"
#include "base/text.hpp"
#include "fit/constants.hpp"
#include "fit/held_out.hpp"
#include "numerics/dense.hpp"

namespace ifc {
namespace {

/// Each word takes a fit's time, and a basis of its own.
constexpr std::size_t kMaxWords = 8, kMaxCategories = 2;

struct Split {
  std::size_t input, first_column;
  std::vector<Runs> words = {};  ///< The runs of each.
};

/// A word alone must show every level's step, and how its field follows the other inputs.
bool stands_alone(const TrainingSet& data, const Runs& runs) {
  const TrainingSet own = design_of_runs(data, runs);
  return own.tiers.size() == data.tiers.size() && own.finest_spacing() == data.finest_spacing() &&
         own.tiers.back().count > 1 && own.tiers[0].count >= kMinRuns + data.encoding.forms.size();
}

std::vector<Split> find_splits(const TrainingSet& data) {
  std::vector<Split> splits;
  const std::vector<InputForm>& forms = data.encoding.forms;
  for (std::size_t i = 0, column = 0; i < forms.size(); column += forms[i++].columns()) {
    if (forms[i].words.size() < 2 || forms[i].words.size() > kMaxWords) continue;
    Split split{i, column, std::vector<Runs>(forms[i].words.size())};
    for (std::size_t n = 0; n < data.runs; ++n) {
      const double* own = data.x_view().row(n) + column;
      split.words[std::max_element(own, own + split.words.size()) - own].push_back(n);
    }
    const auto suffices = [&](const Runs& runs) { return stands_alone(data, runs); };
    if (splits.size() < kMaxCategories &&
        std::all_of(split.words.begin(), split.words.end(), suffices))
      splits.push_back(std::move(split));
  }
  return splits;
}

TrainingSet runs_of_word(const TrainingSet& data, const Split& split, std::size_t word) {
  const Runs& runs = split.words[word];
  const TrainingSet design = design_of_runs(data, runs);
  const Matrix<double> scores = gather_rows(data.scores_view(), runs);
  auto space = std::make_shared<InputSpace>(*data.space);
  space->inputs[split.input].values = {space->inputs[split.input].values[word]};
  TrainingSet own = data;
  own.runs = design.runs;
  own.x = design.x;
  own.spacing = design.spacing;
  own.is_zero = picked(data.is_zero, runs);
  own.levels = design.levels;
  own.tiers = design.tiers;
  own.space = std::move(space);
  own.scores.assign(scores.values().begin(), scores.values().end());
  return own;
}

template <class Real>
void append_rows(Matrix<Real>& all, MatrixView<const Real> more) {
  Matrix<Real> both(all.rows() + more.rows, more.cols);
  std::copy_n(more.data, more.rows * more.cols, std::copy_n(all.data(), all.size(), both.data()));
  all = std::move(both);
}

/// The words' bases follow each other, and each term is nil but for its own word and scores.
FitResult joined(std::vector<FitResult> words, const Split& split, const TrainingSet& data) {
  FitResult all{{{{data.inputs, 0}}, {data.field_scale, {}}}};
  for (const FitResult& own : words) all.posterior.shape.scores += own.posterior.shape.scores;
  const InputInfo& input = data.space->inputs[split.input];
  for (std::size_t word = 0; word < words.size(); ++word) {
    FitResult& own = words[word];
    const std::size_t first = all.decoding.basis.rows.rows();
    append_rows<float>(all.decoding.basis.rows, own.decoding.basis.rows);
    for (std::size_t k = 0; k < own.posterior.terms.size(); ++k) {
      Posterior::Term& term = all.posterior.terms.emplace_back(own.posterior.terms[k]);
      term.branch = {split.first_column + word, first, own.posterior.shape.scores,
                     own.posterior.sizes};
      const Matrix<float>& root = own.posterior.terms[k].root;
      term.root = {root.rows(), all.posterior.shape.scores};
      for (std::size_t row = 0; row < root.rows(); ++row)
        std::copy_n(root.row(row).begin(), root.cols(), &term.root(row, first));
      all.decoding.left_out.push_back(std::move(own.decoding.left_out[k]));
    }
    const Runs& runs = split.words[word];
    const double share = static_cast<double>(runs.size()) / static_cast<double>(data.runs);
    append_rows<double>(all.errors, scaled(std::sqrt(share), own.errors));
    for (const std::size_t run : own.held_out) all.held_out.push_back(runs[run]);
    all.is_sweep = all.is_sweep || own.is_sweep;
    all.has_limit = all.has_limit && own.has_limit;
    if (own.order) all.order = std::min(*own.order, all.order.value_or(*own.order));
    // The last phrase is on the network, which none has.
    for (const std::string& phrase : std::span(own.made_of).first(own.made_of.size() - 1))
      all.made_of.push_back(message("for ", in_quotes(input.categories[word]), " alone, ", phrase));
  }
  all.made_of.push_back(words[0].made_of.back());
  return all;
}

bool is_apart(const FitResult& result) { return result.posterior.terms[0].branch.scores > 0; }

class WordwiseFit final : public Fit {
 public:
  WordwiseFit(std::span<const TrainingSet> parts, const TrainOptions& options, const MakeFit& make,
              std::vector<Split> splits)
      : parts_(parts),
        options_(options),
        splits_(std::move(splits)),
        together_(make(parts, options)) {
    options_.ingredients.neural_ode = false;
    steps_.repeat([this] { return together_->step(); });
    steps_.once([this] { best_ = together_->result(); });
    for (const Split& split : splits_) {
      for (std::size_t word = 0; word < split.words.size(); ++word) {
        steps_.once([=, this, &split] {
          for (const TrainingSet& part : parts_)
            own_parts_.push_back(runs_of_word(part, split, word));
          apart_ = make(own_parts_, options_);
        });
        steps_.repeat([this] { return apart_->step(); });
        steps_.once([this] {
          words_.push_back(apart_->result());
          apart_.reset();
          own_parts_.clear();
        });
      }
      steps_.once([this, &split] { choose(split); });
    }
  }

  bool step() override { return steps_.step(); }

  [[nodiscard]] Progress progress() const override {
    Progress own = together_->progress();
    own.fraction = (own.fraction + steps_.fraction()) / 2;
    return own;
  }

  [[nodiscard]] StopReason stop_reason() const override {
    return steps_.done() ? together_->stop_reason() : StopReason::running;
  }

  [[nodiscard]] std::vector<FitResult> result() override {
    return best_.empty() ? together_->result() : best_;
  }

 private:
  void choose(const Split& split) {
    for (std::size_t k = 0; k < parts_.size(); ++k) {
      std::vector<FitResult> own;
      for (std::vector<FitResult>& word : words_) own.push_back(std::move(word[k]));
      FitResult apart = joined(std::move(own), split, parts_[k]);
      // The band and the packing may each add one.
      if (apart.posterior.terms.size() + 2 <= Posterior::kMaxTerms &&
          squared_norm(apart.errors) <
              (is_apart(best_[k]) ? 1 : kSharingGain) * squared_norm(best_[k].errors))
        best_[k] = std::move(apart);
    }
    words_.clear();
  }

  std::span<const TrainingSet> parts_;
  TrainOptions options_;
  std::vector<Split> splits_;
  std::vector<TrainingSet> own_parts_;
  std::unique_ptr<Fit> together_, apart_;
  std::vector<std::vector<FitResult>> words_;  ///< Of each word so far, for each part.
  std::vector<FitResult> best_;
  Steps steps_;
};

}  // namespace

std::unique_ptr<Fit> make_wordwise_fit(std::span<const TrainingSet> parts,
                                       const TrainOptions& options, const MakeFit& make) {
  const bool has_time =
      options.ingredients.separate_words && !options.fast && options.iterations == 0;
  std::vector<Split> splits = has_time ? find_splits(parts[0]) : std::vector<Split>();
  if (splits.empty()) return make(parts, options);
  return std::make_unique<WordwiseFit>(parts, options, make, std::move(splits));
}

}  // namespace ifc
