#include "model/output_part.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "model/history.hpp"

namespace ifc {

OutputPart OutputPart::load(const PartReader& file, std::size_t inputs, std::size_t channels,
                            std::size_t nodes, const std::shared_ptr<const Timing>& timing) {
  // More than any fit has, and few enough that a damaged file cannot exhaust the memory.
  constexpr std::size_t kMaxUnusedScores = 1024;
  const PartReader decoding = file.part("decoding");
  OutputPart part{{}, Decoding::load(decoding, channels, nodes)};
  std::size_t scores = part.decoding.basis.rows.rows();
  if (file.has("unused")) {
    scores += file.count(file.numbers<1>("unused")[0], 1, kMaxUnusedScores, "unused");
  }
  part.posterior = Posterior::load(file.part("posterior"), {inputs, scores});
  part.decoding.load_left_out(decoding, part.posterior.terms.size());
  if (has_all_features() && timing) {
    file.require(part.posterior.terms.size() == 1 && !part.decoding.basis.motion, "history");
    file.require(!part.posterior.terms[0].member, "history");
    part.history = std::make_shared<History>(History::load(file.part("history"), timing, scores));
  }
  return part;
}

void OutputPart::save(const PartWriter& file) const {
  const std::size_t unused = posterior.shape.scores - decoding.basis.rows.rows();
  if (unused > 0) file.numbers("unused", {static_cast<double>(unused)});
  posterior.save(file.part("posterior"));
  decoding.save(file.part("decoding"));
  if (history) history->save(file.part("history"));
}

const OutputPart& OutputPart::fitted() const { return history ? history->amplitudes : *this; }

std::vector<double> OutputPart::traces() const {
  std::vector<double> result;
  for (std::size_t k = 0; k < posterior.terms.size(); ++k) {
    const std::span<const float> root = posterior.terms[k].root.values(),
                                 rest = decoding.left_out[k];
    result.push_back(kernels::dot(root, root) + std::reduce(rest.begin(), rest.end(), 0.0) /
                                                    static_cast<double>(decoding.outputs()));
  }
  return result;
}

Scores::Scores(const Encoding& encoding, std::span<const OutputPart> parts, std::size_t batch)
    : encoding_(encoding),
      x_(parts[0].history ? 1 : batch, encoding.columns()),
      first_(encoding.forms.size()) {
  parts_.reserve(parts.size());
  for (const OutputPart& part : parts) {
    parts_.push_back({{part.posterior, x_.rows()}});
    if (has_all_features() && part.history)
      parts_.back().history = std::make_shared<HistoryReader>(*part.history);
  }
}

void Scores::ask(std::span<const double> x, double spacing) {
  spacing_ = spacing;
  asked_ = x_.view().row_range(0, x.size() / first_.size());
  std::copy_n(x.begin(), std::min(x.size(), first_.size()), first_.begin());
  encoding_.scale_inputs(x, asked_);
  encoding_.drift.align(spacing, asked_);
  for (Part& part : parts_) part.means = part.variances = {};
}

ConstView Scores::means(std::size_t part) {
  Part& own = parts_[part];
  if (own.means.rows > 0) return own.means;
  HistoryReader* reader = history(part);
  if (reader != nullptr) reader->ask(asked_, spacing_, time_);
  own.means = reader != nullptr ? reader->means() : own.evaluator.mean(asked_, spacing_);
  return own.means;
}

ConstView Scores::variances(std::size_t part) {
  Part& own = parts_[part];
  if (own.variances.rows > 0) return own.variances;
  const ConstView centre = means(part);
  HistoryReader* reader = history(part);
  own.variances =
      reader != nullptr ? reader->size() : own.evaluator.variances(asked_, spacing_, centre);
  return own.variances;
}

Matrix<double> Scores::slopes(std::size_t part) {
  PosteriorEvaluator& evaluator = parts_[part].evaluator;
  Matrix<double> result(x_.cols(), evaluator.scores());
  evaluator.jacobian(asked_.row_range(0, 1), spacing_, result);
  return encoding_.input_slopes(first_, spacing_, result);
}

PartDecoder::PartDecoder(const Posterior& posterior, const Decoding& decoding, std::size_t batch,
                         Places columns)
    : Decoder(decoding, batch, std::move(columns)),
      posterior_(posterior),
      batch_(batch),
      profiles_(posterior.terms.size(), decoding.outputs()),
      formed_at_(profiles_.rows(), NAN),
      variances_(decoding.outputs()) {
  std::size_t rank = 0;
  for (const Posterior::Term& term : posterior.terms) rank = std::max(rank, term.root.rows());
  if (has_all_features() && posterior.terms.size() == 1 && !posterior.terms[0].member) {
    rank = std::max(rank, posterior.shape.scores);
    of_history_.resize(decoding.outputs());
  }
  scratch_ = Matrix<float>(rank, std::min(kNodeBlock, decoding.outputs()));
}

std::span<const float> PartDecoder::profile(std::size_t term, double spacing) {
  const auto& [scale, own_basis, left_out, whole_term] = decoding();
  const std::span<float> profile = profiles_.row(term);
  if (const double at = own_basis.motion ? spacing : 1; formed_at_[term] != at) {
    std::fill(std::copy(left_out[term].begin(), left_out[term].end(), profile.begin()),
              profile.end(), 0.0F);
    add_node_squares(posterior_.terms[term].root, basis(spacing), scratch_, profile);
    for (std::size_t j = 0; j < profile.size(); ++j) profile[j] *= scale.weight[j];
    formed_at_[term] = at;
  }
  return profile;
}

void PartDecoder::add_history(ConstFloatView root, double spacing) {
  std::fill(of_history_.begin(), of_history_.end(), 0.0F);
  add_node_squares(root, basis(spacing), scratch_, of_history_);
  const std::vector<float>& weight = decoding().scale.weight;
  for (std::size_t j = 0; j < weight.size(); ++j)
    variances_[j] += static_cast<double>(weight[j]) * weight[j] * of_history_[j];
}

template <class Real>
void PartDecoder::decode_deviations(ConstView term_variances, double spacing,
                                    MatrixView<Real> deviations, HistoryReader* history) {
  const FieldScale& scale = decoding().scale;
  const std::size_t nodes = scale.nodes();
  for (std::size_t n = 0; n < term_variances.cols; ++n) {
    std::fill(variances_.begin(), variances_.end(), 0.0);
    for (std::size_t k = 0; k < term_variances.rows; ++k) {
      if (term_variances(k, n) == 0) continue;
      // variances += size weight profile
      kernels::restore_units({1, variances_.data(), term_variances(k, n), scale.weight.data()},
                             profile(k, spacing), variances_);
    }
    if (has_all_features() && history != nullptr) add_history(history->root(), spacing);
    kernels::sqrt(variances_, variances_);
    for (std::size_t c = 0; c < scale.channels(); ++c) {
      const double unit = scale.units(c, spacing).b;
      const double* first = &variances_[c * nodes];
      std::transform(first, first + nodes, &deviations(n, columns()[c]),
                     [unit](double value) { return static_cast<Real>(unit * value); });
    }
  }
}

template void PartDecoder::decode_deviations(ConstView, double, View, HistoryReader*);
template void PartDecoder::decode_deviations(ConstView, double, FloatView, HistoryReader*);

void PartDecoder::decode_slopes(ConstView slopes, double spacing, View result) {
  for (std::size_t first = 0; first < slopes.rows; first += batch_) {
    const std::size_t count = std::min(batch_, slopes.rows - first);
    decode(slopes.row_range(first, count), spacing, result.row_range(first, count),
           Decoded::change);
  }
}

}  // namespace ifc
