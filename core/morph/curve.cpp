#include "morph/curve.hpp"

#include <algorithm>
#include <map>
#include <numbers>

namespace ifc::morph {
namespace {

/// The facets of one label at each of their ends.
using FacetsAtNodes = std::multimap<std::uint32_t, std::uint32_t>;

/// Takes facets out of `ends` from `node` on, until there is no way further.
std::vector<std::uint32_t> walk_facets(const Cells& facets, FacetsAtNodes& ends,
                                       std::uint32_t node) {
  std::vector<std::uint32_t> nodes{node};
  for (auto here = ends.find(node); here != ends.end(); here = ends.find(node)) {
    const std::uint32_t facet = here->second;
    ends.erase(here);
    const auto own = facets.nodes_of(facet);
    if (own.size() > 2) nodes.push_back(own[2]);
    node = own[own[0] == node ? 1 : 0];
    nodes.push_back(node);
    const auto [first, last] = ends.equal_range(node);
    ends.erase(std::find_if(first, last, [&](const auto& end) { return end.second == facet; }));
  }
  return nodes;
}

/// Their mean where two curvatures agree, and none where either is straight or they oppose.
Position agreed_curvature(const Position& a, const Position& b) {
  Position mean{};
  if (inner_product(a, b) <= 0) return mean;
  const double sum = length_of(a) + length_of(b);
  add_scaled(mean, length_of(b) / sum, a);
  add_scaled(mean, length_of(a) / sum, b);
  return mean;
}

}  // namespace

/// A parabola on each stretch between two points, bent as its neighbours suggest.
class Curve::Path {
 public:
  Path(const std::vector<Position>& points, bool is_smooth_loop) : points_(points) {
    const std::size_t last = points.size() - 1;
    const auto chord = [&](std::size_t i) { return difference(points[i + 1], points[i]); };
    const auto curvature_at = [&](std::size_t i) {
      if (!is_smooth_loop) i = std::clamp<std::size_t>(i, 1, last - 1);
      const Position before = chord((i + last - 1) % last);
      const Position after = chord(i % last);
      Position curvature{};
      if (length_of(before) == 0 || length_of(after) == 0) return curvature;
      const double per_length = 2 / (length_of(before) + length_of(after));
      add_scaled(curvature, per_length / length_of(after), after);
      add_scaled(curvature, -per_length / length_of(before), before);
      return curvature;
    };
    for (std::size_t i = 0; i < last; ++i) {
      bends_.push_back(last > 1 ? agreed_curvature(curvature_at(i), curvature_at(i + 1))
                                : Position{});
      lengths_.push_back(lengths_.back() + length_of(chord(i)));
      turns_.push_back(turns_.back() + length_of(chord(i)) * length_of(bends_.back()));
    }
  }

  [[nodiscard]] double turning() const { return turns_.back(); }

  /// A turn of `angle` counts for as much as the whole length.
  void weigh_turns(double angle) {
    for (std::size_t i = 0; i < points_.size(); ++i) {
      shares_.push_back((lengths_[i] / lengths_.back() + turns_[i] / angle) /
                        (1 + turning() / angle));
    }
  }

  [[nodiscard]] double share(std::size_t point) const { return shares_[point]; }

  [[nodiscard]] Position at(double share) const {
    const auto i = static_cast<std::size_t>(
        std::upper_bound(shares_.begin() + 1, shares_.end() - 1, share) - shares_.begin() - 1);
    const double t = (share - shares_[i]) / (shares_[i + 1] - shares_[i]);
    if (!(t < 1)) return points_[i + 1];
    const Position chord = difference(points_[i + 1], points_[i]);
    Position position = points_[i];
    add_scaled(position, t, chord);
    add_scaled(position, -t * (1 - t) / 2 * inner_product(chord, chord), bends_[i]);
    return position;
  }

 private:
  const std::vector<Position>& points_;
  std::vector<Position> bends_;
  std::vector<double> lengths_{0}, turns_{0}, shares_;
};

std::optional<std::vector<Curve>> Curve::trace(const Skin& curves, const Labels& labels) {
  std::vector<FacetsAtNodes> ends(labels.count);
  for (std::uint32_t facet = 0; facet < labels.of.size(); ++facet) {
    for (const std::uint32_t node : curves.facets().nodes_of(facet).first(2)) {
      ends[labels.of[facet]].emplace(node, facet);
    }
  }
  std::map<std::uint32_t, double> turns;
  for (const Skin::Ridge& ridge : curves.ridges()) turns[ridge.nodes[0]] = ridge.turn;

  std::vector<Curve> all;
  for (FacetsAtNodes& own : ends) {
    const auto rank = [&](const auto& end) {
      return std::pair(own.count(end.first) % 2, turns[end.first]);
    };
    const std::uint32_t start =
        std::max_element(own.begin(), own.end(), [&](const auto& a, const auto& b) {
          return rank(a) < rank(b);
        })->first;
    const std::vector<std::uint32_t> nodes = walk_facets(curves.facets(), own, start);
    if (!own.empty()) return std::nullopt;
    Curve& curve = all.emplace_back();
    curve.first_turn_ = turns[start];
    curve.is_free_loop_ = nodes.back() == start && turns[start] < std::numbers::pi;
    for (const std::uint32_t node : nodes) {
      curve.nodes_.push_back(curves.origins()[node]);
      curve.points_.push_back(node_position(curves.grid(), node));
    }
  }
  return all;
}

std::vector<Position> Curve::carry_to(const Curve& other, bool slides) const {
  constexpr int kSamples = 48;
  Path from(points_, slides);
  Path to(other.points_, slides);
  const double angle = std::max(from.turning(), std::numbers::pi / 2);
  from.weigh_turns(angle);
  to.weigh_turns(angle);

  struct Alignment {
    bool reversed = false;
    double shift = 0;
  };
  const auto carry = [&](Alignment way, double share) {
    share = (way.reversed ? 1 - share : share) + way.shift;
    return to.at(slides ? share - std::floor(share) : share);
  };
  Alignment best;
  double least = BoundingBox::kFar;
  // The scatter of the points' moves about their mean.
  const auto consider = [&](Alignment way) {
    Position sum{};
    double squares = 0;
    for (int i = 0; i < kSamples; ++i) {
      const double share = (i + 0.5) / kSamples;
      const Position move = difference(carry(way, share), from.at(share));
      add_scaled(sum, 1, move);
      squares += inner_product(move, move);
    }
    squares -= inner_product(sum, sum) / kSamples;
    if (!(squares < least)) return;
    least = squares;
    best = way;
  };
  for (int i = 0; i < (slides ? kSamples : 1); ++i) {
    for (const bool reversed : {false, true}) consider({reversed, 1.0 * i / kSamples});
  }
  for (int halving = 1; slides && halving < 16; ++halving) {
    const Alignment middle = best;
    for (const double side : {-1.0, 1.0}) {
      consider({middle.reversed, middle.shift + std::ldexp(side / kSamples, -halving)});
    }
  }

  std::vector<Position> positions(points_.size());
  for (std::size_t i = 0; i < positions.size(); ++i) positions[i] = carry(best, from.share(i));
  if (slides) positions.back() = positions.front();
  return positions;
}

}  // namespace ifc::morph
