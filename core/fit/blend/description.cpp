#include "fit/blend/description.hpp"

#include <cmath>

#include "base/message.hpp"

namespace ifc {
namespace {

const char* kernel_of(std::span<const Weighted> list) {
  if (list.size() > 1) return "both kernels";
  return list[0].regression->form == KernelForm::product ? "a product kernel" : "a bell kernel";
}

std::string describe_candidate(const Blend& blend, const Candidate& candidate, double weight) {
  std::string text = message(std::round(100 * weight), "% kernel regression of the ");
  if (candidate.is_scaled()) {
    text += message("log size, by ", kernel_of(candidate.log_sizes));
    if (!candidate.fields.empty())
      text += message(", and of the shape, by ", kernel_of(candidate.fields));
  } else {
    text += message("field, by ", kernel_of(candidate.fields));
  }
  if (candidate.source.set != blend.own().set) text += ", together with the other outputs";
  if (const std::size_t skipped = candidate.first_stage(); skipped > 0) {
    text += skipped == 1 ? ", without the coarsest level"
                         : message(", without the ", skipped, " coarsest levels");
  }
  return text;
}

std::string describe_curve(const CurveFit& fit) {
  if (fit.curve.spacing_is_input) return "the mesh as an input";
  return message(fit.curve.stages(), " stages with Richardson extrapolation, ",
                 fit.order ? "at a fitted order" : "though the levels show no clear order");
}

std::string describe_network(const Blend& blend) {
  const NetworkShare& network = blend.network;
  if (!network.tried) return "no neural ODE";
  if (blend.network_weight() == 0) {
    return "no neural ODE: one was trained, but held-out runs did not favour it";
  }
  return message("a neural ODE of rank ", network.parts.latent.shape.rank, ", with ",
                 std::round(100 * blend.network_weight()), "% of the weight in ", network.stages,
                 " of the ", blend.plan().stages.size(), " stages");
}

}  // namespace

std::vector<std::string> describe_blend(const Blend& blend, const CurveFit& curve) {
  std::vector<std::string> phrases;
  for (const Candidate& candidate : blend.candidates) {
    const bool has_network = &candidate == &blend.candidates.front();
    if (candidate.weight == 0) continue;
    phrases.push_back(describe_candidate(
        blend, candidate, candidate.weight - (has_network ? blend.network_weight() : 0)));
  }
  if (curve.curve.spacing_is_input || curve.curve.stages() > 1)
    phrases.push_back(describe_curve(curve));
  phrases.push_back(describe_network(blend));
  return phrases;
}

}  // namespace ifc
