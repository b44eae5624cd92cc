#include "analysis/term_traces.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "numerics/dense.hpp"

namespace ifc {
namespace {

/// Adds each term's, from the band that it alone gives at the run that was last evaluated.
void add_warp_traces(const Warp& warp, WarpEvaluator& evaluator, WarpSampler& sampler, double share,
                     std::span<TermTraces> all) {
  Matrix<float> map(evaluator.map()), no_field(1, evaluator.fields().cols);
  sampler.place(map);
  const Decoding at_knots = warp.map_at_knots();
  for (std::size_t part = 0; part < all.size(); ++part) {
    PartDecoder decoder(warp.parts[part].posterior,
                        part == 0 ? at_knots : warp.parts[part].decoding, 1);
    const ConstView sizes = evaluator.scores().variances(part);
    for (std::size_t k = 0; k < sizes.rows; ++k) {
      Matrix<double> alone(sizes.rows, 1);
      if (!((alone(k, 0) = sizes(k, 0)) > 0)) continue;
      Matrix<float> of_map(map.rows(), map.cols()), of_field = no_field;
      Matrix<float>& own = part == 0 ? of_map : of_field;
      decoder.decode_deviations(alone, evaluator.scores().spacing(),
                                FloatView{own.data(), 1, own.size()});
      sampler.doubt_map(of_map);
      for (std::size_t c = 0; c < warp.units.size(); ++c) {
        if (part > 0 && part != c + 1) continue;
        const float* field = evaluator.fields().row(c);
        sampler.values(field);
        const std::span<const float> variances = sampler.variances(field, of_field.data());
        all[part].traces[k] += share * std::reduce(variances.begin(), variances.end(), 0.0) /
                               static_cast<double>(variances.size()) / sizes(k, 0);
      }
    }
  }
}

}  // namespace

std::vector<TermTraces> term_traces(const ModelParts& model, ConstView x, double spacing) {
  std::vector<TermTraces> all;
  const Places& aligned = model.info.aligned;
  const std::vector<Places> channels = model.columns(1);
  for (std::size_t k = 0; k < model.outputs.size(); ++k) {
    // What stays in place is a small part of an aligned channel's variation.
    const auto c = static_cast<std::size_t>(
        std::find(aligned.begin(), aligned.end(), channels[k][0]) - aligned.begin());
    const FieldScale& scale = model.outputs[k].decoding.scale;
    const double share = c < aligned.size() ? scale.unit[0] / model.warp->units[c] : 1;
    const OutputPart& fitted = model.outputs[k].fitted();
    all.push_back({&fitted, fitted.traces()});
    kernels::scale(share * share * static_cast<double>(scale.channels()), all.back().traces,
                   all.back().traces);
  }
  if (!model.warp) return all;
  const Warp& warp = *model.warp;
  if (model.info.is_series()) {
    // The errors of its aligned fields hold those of its map.
    for (const OutputPart& part : std::span(warp.parts).subspan(1))
      all.push_back({&part.fitted(), part.fitted().traces()});
    return all;
  }
  for (const OutputPart& part : warp.parts)
    all.push_back({&part, std::vector<double>(part.posterior.terms.size())});
  WarpEvaluator evaluator(warp, model.encoding, model.info);
  WarpSampler sampler(warp.frame, Matrix<float>(evaluator.points()));
  Matrix<float> values(1, model.info.channel_count() * model.info.grid.nodes());
  const std::size_t runs = std::min<std::size_t>(x.rows, 8);
  for (std::size_t n = 0; n < runs; ++n) {
    evaluator.add<float>(row_span(x, n), spacing, values, {});
    add_warp_traces(warp, evaluator, sampler, 1 / static_cast<double>(runs),
                    std::span(all).last(warp.parts.size()));
  }
  return all;
}

}  // namespace ifc
