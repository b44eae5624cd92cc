#include "morph/matching.hpp"

#include <algorithm>
#include <tuple>

#include "space/element.hpp"

namespace ifc::morph {
namespace {

constexpr std::size_t kReferenceSamples = 128;
constexpr std::size_t kOwnSamples = 24;
/// A right angle between two facets counts as half the body's width between them.
constexpr double kDirectionCost = 0.125;

struct FacetSample {
  Position place;      ///< From 0 to 1 across the body's box.
  Position direction;  ///< The unit normal of a surface, or tangent of a curve.
  double size = 0;
};

struct PartSample {
  std::vector<FacetSample> facets;
  std::uint64_t sides = 0;
};

FacetSample sample_facet(const Skin& skin, std::size_t facet, const BoundingBox& box) {
  const Element element(skin.grid(), skin.facets(), facet, 0);
  const ElementPoint point = element.at({skin.is_surface() ? 0.4 : 0.5, 0.4});
  const Position span =
      skin.is_surface() ? cell_normal(skin.grid(), skin.facets(), facet) : point.tangents[0];
  FacetSample sample{.size = length_of(span)};
  if (sample.size > 0) add_scaled(sample.direction, 1 / sample.size, span);
  for (std::size_t k = 0; k < 3; ++k) {
    // A nearly flat shell is not stretched into a cube.
    const double width = std::max(box.extent(k), 0.05 * box.extent(box.longest_axis()));
    sample.place[k] = (point.position[k] - (box.low[k] + box.high[k]) / 2) / width;
  }
  return sample;
}

/// At most that many facets of each part, spread evenly over its size.
std::vector<PartSample> sample_parts(const Skin& skin, const Labels& parts, const BoundingBox& box,
                                     std::size_t most) {
  std::vector<PartSample> samples(parts.count);
  for (std::size_t facet = 0; facet < parts.of.size(); ++facet) {
    samples[parts.of[facet]].facets.push_back(sample_facet(skin, facet, box));
    samples[parts.of[facet]].sides = skin.sides(facet);
  }
  for (PartSample& part : samples) {
    if (part.facets.size() <= most) continue;
    double step = 0;
    for (const FacetSample& facet : part.facets) step += facet.size / static_cast<double>(most);
    double due = 0;
    std::erase_if(part.facets, [&](const FacetSample& facet) {
      if ((due -= facet.size) > 0) return true;
      due += step;
      return false;
    });
  }
  return samples;
}

/// The mean over a part's facets of the squared distance to the most alike of the other's.
double unlikeness(const PartSample& part, const PartSample& reference, bool is_oriented) {
  double sum = 0;
  for (const FacetSample& own : part.facets) {
    double least = BoundingBox::kFar;
    for (const FacetSample& other : reference.facets) {
      const Position gap = difference(own.place, other.place);
      const double cosine = inner_product(own.direction, other.direction);
      least =
          std::min(least, inner_product(gap, gap) +
                              2 * kDirectionCost * (1 - (is_oriented ? cosine : std::abs(cosine))));
    }
    sum += least;
  }
  return sum / static_cast<double>(part.facets.size());
}

}  // namespace

std::optional<Labels> match_parts(const Skin& reference, const Labels& reference_parts,
                                  const BoundingBox& reference_box, const Skin& skin,
                                  const Labels& parts, const BoundingBox& box) {
  const auto known = sample_parts(reference, reference_parts, reference_box, kReferenceSamples);
  const auto own = sample_parts(skin, parts, box, kOwnSamples);
  std::vector<std::tuple<double, std::uint32_t, std::uint32_t>> pairs;
  for (std::uint32_t part = 0; part < own.size(); ++part) {
    for (std::uint32_t label = 0; label < known.size(); ++label) {
      if (own[part].sides != known[label].sides) continue;
      pairs.emplace_back(unlikeness(own[part], known[label], skin.is_oriented()), part, label);
    }
  }
  std::sort(pairs.begin(), pairs.end());

  // A coarse mesh breaks a curved face into several parts, which then share its label.
  const bool may_share = own.size() > known.size();
  std::vector<std::uint32_t> label_of(own.size(), kNone);
  std::vector<bool> taken(known.size());
  for (const auto& [cost, part, label] : pairs) {
    if (label_of[part] != kNone || (taken[label] && !may_share)) continue;
    label_of[part] = label;
    taken[label] = true;
  }
  if (std::count(taken.begin(), taken.end(), false) > 0 ||
      std::count(label_of.begin(), label_of.end(), kNone) > 0) {
    return std::nullopt;
  }
  Labels labels{parts.of, known.size()};
  for (std::uint32_t& label : labels.of) label = label_of[label];
  return labels;
}

}  // namespace ifc::morph
