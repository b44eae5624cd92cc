#include "fit/study/correspondence.hpp"

#include <algorithm>
#include <map>
#include <numbers>
#include <numeric>
#include <set>

#include "base/message.hpp"
#include "data/runs.hpp"
#include "data/spaces.hpp"
#include "fit/fit.hpp"
#include "morph/shape_map.hpp"
#include "space/quadrature.hpp"
#include "space/transfer.hpp"
#include "transform/decoding.hpp"

namespace ifc {
namespace {

using morph::Points;
using morph::Skin;
using LevelList = std::vector<std::size_t>;

/// The turns that may count as corners, tried from the least: a coarse mesh of a circle has them
/// too.
constexpr std::array kSharpDegrees{25.0, 40.0, 55.0, 70.0};
/// The runs that choose the reference's own shape and stiffness.
constexpr std::size_t kExampleRuns = 12;
constexpr std::size_t kMaxRounds = 4;
/// A wrong match folds much of the body; a right one at most a few slivers.
constexpr double kMaxInverted = 0.01;

/// The box of a skin, and the mean and spread of its nodes along each axis, weighed by facet size.
Eigen::ArrayXd shape_numbers(const Skin& skin) {
  const std::vector<double> weights = quadrature_weights(skin.grid(), Centering::node);
  const Eigen::VectorXd shares = Eigen::VectorXd::Map(weights.data(), std::ssize(weights));
  const Points points = morph::points_of(skin.grid());
  const Eigen::RowVector3d mean = shares.transpose() * points / shares.sum();
  const Eigen::RowVector3d square =
      shares.transpose() * (points.rowwise() - mean).cwiseAbs2() / shares.sum();
  Eigen::RowVectorXd numbers(12);
  numbers << points.colwise().minCoeff(), points.colwise().maxCoeff(), mean,
      square.cwiseAbs().cwiseSqrt();
  return numbers.transpose();
}

std::string describe_topology(const Skin& skin) {
  const auto [pieces, euler_number] = skin.topology();
  const auto count = static_cast<std::ptrdiff_t>(pieces);
  std::ptrdiff_t holes = count - euler_number;
  if (skin.is_oriented()) holes = skin.is_surface() ? count - euler_number / 2 : 0;
  const char* piece = skin.is_oriented() ? "closed boundary" : "piece";
  return message(pieces, " ",
                 pieces == 1          ? piece
                 : skin.is_oriented() ? "closed boundaries"
                                      : "pieces",
                 holes > 0 ? message(" with ", holes, holes == 1 ? " hole" : " holes") : "");
}

class CorrespondenceSearch {
 public:
  CorrespondenceSearch(const Dataset& dataset, Executor* executor,
                       std::optional<ShapeCorrespondence>& result)
      : dataset_(dataset),
        executor_(executor),
        result_(result),
        skins_(dataset.levels.size()),
        numbers_(skins_.size()) {
    std::map<double, LevelList> by_label;
    for (std::size_t level = 0; level < skins_.size(); ++level) {
      by_label[-fineness(dataset.fidelity_kind, dataset.levels[level].label)].push_back(level);
    }
    for (auto& [label, levels] : by_label) labels_.push_back(std::move(levels));
    steps.in_batches(skins_.size(), kShapesInStep, [this](std::size_t first, std::size_t count) {
      parallel_for(executor_, count, [&](std::size_t k) { measure(first + k); });
    });
    steps.once([this] { begin(); });
  }

  Steps steps;

 private:
  /// One try at carrying the reference to some levels, with one meaning of a corner.
  struct Attempt {
    LevelList levels;
    bool adapts;
    std::function<void(ShapeCorrespondence)> finish;
    std::vector<double> angles = {};  ///< This one's, then those that are left to try.
    std::unique_ptr<morph::ShapeMap> map = {};
    std::vector<Points> positions = {};
    std::optional<std::size_t> misfit = {};  ///< The first level that any try failed on.
    std::size_t rounds = 0;
    morph::Extension::Start faces = morph::Extension::Start::affine;
  };

  void measure(std::size_t level) {
    if (skins_[level].emplace(morph::Body(grid(level))).facets().empty())
      fail("the cells of ", y_name(dataset_, level), " overlap, and have no boundary");
    numbers_[level] = shape_numbers(skin(level));
  }

  void begin() {
    Eigen::ArrayXd mean = Eigen::ArrayXd::Zero(numbers_[0].size());
    for (const Eigen::ArrayXd& own : numbers_) mean += own / static_cast<double>(numbers_.size());
    reference_ = nearest_of(labels_.front(), mean);
    const morph::ShapeGauge gauge(skin(reference_));
    const auto fits = [&](std::size_t level) { return gauge.fits(skin(level)); };
    const LevelList all = consecutive_places(skins_.size());
    if (std::all_of(all.begin(), all.end(), fits)) return;

    const auto shares_cells = [&](const LevelList& levels) {
      return std::all_of(levels.begin(), levels.end(), [&](std::size_t level) {
        return grid(level).cells == grid(levels[0]).cells &&
               grid(level).point_count() == grid(levels[0]).point_count();
      });
    };
    if (!std::all_of(labels_.begin(), labels_.end(), shares_cells) ||
        (2 * labels_.size() > all.size() && !shares_cells(all)))
      return carry_reference(
          {all, true, [this](ShapeCorrespondence found) { result_ = std::move(found); }});

    // The runs of each label have one mesh, which the user has moved. One of them links it to the
    // reference, and the others follow their own nodes.
    auto& points =
        result_.emplace(ShapeCorrespondence{grid(reference_), {all.size(), std::vector<double>()}})
            .points;
    for (const LevelList& levels : labels_) {
      if (grid(levels[0]).cells == grid(reference_).cells) {
        for (const std::size_t level : levels) points[level] = grid(level).points();
      } else if (const auto same = std::find_if(levels.begin(), levels.end(), fits);
                 same != levels.end()) {
        steps.once([&, link = *same] { follow(levels, link, grid(reference_).points()); });
      } else {
        const std::size_t link = nearest_of(levels, numbers_[reference_]);
        carry_reference({{link}, false, [&, link](const ShapeCorrespondence& found) {
                           follow(levels, link, found.points[link]);
                         }});
      }
    }
  }

  [[nodiscard]] const Grid& grid(std::size_t level) const { return dataset_.levels[level].grid; }
  [[nodiscard]] const Skin& skin(std::size_t level) const { return skins_[level].value(); }

  [[nodiscard]] std::size_t nearest_of(const LevelList& levels, const Eigen::ArrayXd& shape) const {
    return *std::min_element(levels.begin(), levels.end(), [&](std::size_t a, std::size_t b) {
      return (numbers_[a] - shape).square().sum() < (numbers_[b] - shape).square().sum();
    });
  }

  /// Given where the reference's points lie in the level `link`, moves them with each level's
  /// nodes.
  void follow(const LevelList& levels, std::size_t link, const std::vector<double>& in_link) {
    const std::size_t dimensions = grid(link).dimensions();
    const Grid linked{{grid(reference_).point_count()}, in_link};
    const Grid own{{grid(link).point_count()}, grid(link).points(), grid(link).cells};
    const Transfer transfer(own, linked, Centering::node, executor_);
    std::vector<double> source(own.nodes()), move(linked.nodes());
    for (const std::size_t level : levels) {
      std::vector<double>& points = result_.value().points[level] = in_link;
      for (std::size_t k = 0; k < dimensions; ++k) {
        for (std::size_t i = 0; i < source.size(); ++i)
          source[i] = grid(level).points()[i * dimensions + k] - own.coords[i * dimensions + k];
        transfer.apply(source, move, {});
        for (std::size_t i = 0; i < move.size(); ++i) points[i * dimensions + k] += move[i];
      }
    }
  }

  /// Whether the finest meshes all have as many faces and edges, when a turn of `sharp` makes one.
  [[nodiscard]] bool finest_agree(double sharp) const {
    std::set<std::pair<std::size_t, std::size_t>> counts;
    for (const std::size_t level : labels_.front()) {
      const auto outline = morph::Outline::of(skin(level), sharp);
      counts.emplace(outline.faces.count, outline.curves.count);
    }
    return counts.size() == 1;
  }

  /// Levels whose shapes lie far from each other, and from the reference.
  [[nodiscard]] LevelList extremes_of(const LevelList& levels) const {
    LevelList chosen{reference_};
    const auto gap = [&](std::size_t level) {
      return (numbers_[level] - numbers_[nearest_of(chosen, numbers_[level])]).square().sum();
    };
    while (chosen.size() <= std::min(levels.size(), kExampleRuns)) {
      chosen.push_back(
          *std::max_element(levels.begin(), levels.end(),
                            [&](std::size_t a, std::size_t b) { return gap(a) < gap(b); }));
    }
    return {chosen.begin() + 1, chosen.end()};
  }

  /// Without rows where the map fails, or turns more than that share of the body over.
  [[nodiscard]] std::vector<Points> carry_to_each(const Attempt& attempt, const LevelList& levels,
                                                  double max_inverted) const {
    const morph::ShapeMap& map = *attempt.map;
    std::vector<Points> positions(levels.size());
    parallel_for(executor_, levels.size(), [&](std::size_t i) {
      std::optional<Points> own = map.carry_to(skin(levels[i]), attempt.faces);
      if (own && (max_inverted >= 1 || map.squeeze(*own).inverted_share <= max_inverted))
        positions[i] = *std::move(own);
    });
    return positions;
  }

  void carry_reference(Attempt first) {
    for (const std::size_t level : first.levels) require_same_topology(level);
    for (const double degrees : kSharpDegrees)
      first.angles.push_back(degrees * std::numbers::pi / 180);
    std::stable_partition(first.angles.begin(), first.angles.end(),
                          [&](double a) { return finest_agree(a); });
    steps.repeat([this, attempt = std::make_shared<Attempt>(std::move(first))] {
      return advance(*attempt);
    });
  }

  /// One batch of levels, or one adaptation of the map to them. Returns false once all are reached.
  bool advance(Attempt& attempt) const {
    const auto failed = [](const Points& points) { return points.rows() == 0; };
    const LevelList& levels = attempt.levels;
    if (!attempt.map) {
      attempt.map =
          std::make_unique<morph::ShapeMap>(morph::Body(grid(reference_)), attempt.angles[0]);
      return true;
    }
    morph::ShapeMap& map = *attempt.map;
    const auto next_batch = [first = attempt.positions.size()](const LevelList& all) {
      return picked(all, consecutive_places(std::min(kShapesInStep, all.size() - first), first));
    };
    if (attempt.adapts && attempt.rounds < kMaxRounds) {
      if (const LevelList batch = next_batch(extremes_of(levels)); !batch.empty()) {
        for (Points& points : carry_to_each(attempt, batch, 1))
          attempt.positions.push_back(std::move(points));
        return true;
      }
      // A shape that is too far from the first reference may be within reach of a later one.
      std::vector<Points> results = std::exchange(attempt.positions, {});
      std::erase_if(results, failed);
      attempt.rounds = !results.empty() && map.adapt_to(results) ? attempt.rounds + 1 : kMaxRounds;
      return true;
    }
    for (Points& points : carry_to_each(attempt, next_batch(levels), kMaxInverted)) {
      if (failed(points)) return give_up(attempt), true;
      attempt.positions.push_back(std::move(points));
    }
    if (attempt.positions.size() < levels.size()) return true;
    attempt.finish(gather(map.body(), levels, attempt.positions));
    attempt.map.reset();
    return false;
  }

  /// Tries the faces without their affine moves, and then the next angle. The move that suits a
  /// rim, such as the ends of a bent tube, may throw the rest of a face far off. All the runs start
  /// again, since positions can be learned only from one smooth map.
  void give_up(Attempt& attempt) const {
    const std::size_t misfit =
        attempt.misfit.emplace(attempt.misfit.value_or(attempt.levels[attempt.positions.size()]));
    using Start = morph::Extension::Start;
    attempt.faces = attempt.faces == Start::affine ? Start::unmoved : Start::affine;
    if (attempt.faces == Start::affine) attempt.angles.erase(attempt.angles.begin());
    attempt.map.reset();
    attempt.positions.clear();
    attempt.rounds = 0;
    if (!attempt.angles.empty()) return;
    fail("the shape of ", y_name(dataset_, misfit), " cannot be mapped to that of ",
         y_name(dataset_, reference_),
         ": their corners and edges do not correspond, or they differ too much. Leave that run "
         "out, or move one mesh to "
         "every shape so that the runs share cells");
  }

  void require_same_topology(std::size_t level) const {
    if (skin(level).topology() == skin(reference_).topology()) return;
    fail("the topology changes between the runs: ", y_name(dataset_, level), " has ",
         describe_topology(skin(level)), ", but ", y_name(dataset_, reference_), " has ",
         describe_topology(skin(reference_)), ". Train one model for each topology");
  }

  [[nodiscard]] ShapeCorrespondence gather(const morph::Body& body, const LevelList& levels,
                                           std::vector<Points>& positions) const {
    const auto for_every_point = [&](const Points& points) {
      return morph::to_coords(points(body.place_of, Eigen::all), body.mesh.dimensions());
    };
    ShapeCorrespondence result{grid(reference_), std::vector<std::vector<double>>(skins_.size())};
    result.reference.points() = for_every_point(morph::points_of(body.mesh));
    centre_nodes(result.reference);
    for (std::size_t i = 0; i < levels.size(); ++i) {
      result.points[levels[i]] = for_every_point(std::exchange(positions[i], {}));
    }
    return result;
  }

  const Dataset& dataset_;
  Executor* executor_;
  std::optional<ShapeCorrespondence>& result_;
  std::vector<std::optional<Skin>> skins_;
  std::vector<Eigen::ArrayXd> numbers_;
  std::vector<LevelList> labels_;  ///< The levels with each label, the finest first.
  std::size_t reference_ = 0;
};

}  // namespace

bool is_meshed_run_by_run(const Dataset& dataset) {
  std::map<double, const Grid*> first_with_label;
  std::size_t lone_runs = 0;
  for (const Level& level : dataset.levels) {
    if (!level.grid.unstructured()) return false;
    lone_runs += level.runs == 1 ? 1 : 0;
  }
  for (const Level& level : dataset.levels) {
    const Grid* first = first_with_label.try_emplace(level.label, &level.grid).first->second;
    if (first != &level.grid && *first != level.grid) return true;
  }
  return first_with_label.size() > 2 && 2 * lone_runs > dataset.levels.size() + 1;
}

std::function<bool()> find_correspondence(const Dataset& dataset, Executor* executor,
                                          std::optional<ShapeCorrespondence>& result) {
  return [search = std::make_shared<CorrespondenceSearch>(dataset, executor, result)]() mutable {
    if (!search->steps.step()) search.reset();
    return search != nullptr;
  };
}

}  // namespace ifc
