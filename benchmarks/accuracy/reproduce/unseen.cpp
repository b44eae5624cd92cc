#include "reproduce/unseen.hpp"

#include <algorithm>
#include <map>

#include "baselines/cokriging.hpp"

namespace ifc::reproduce {
namespace {

/// Scores a model's predictions at any mesh against one level of true fields.
class Judge {
 public:
  Judge(const Model& model, const Level& truth)
      : truth_(truth),
        statistics_({&truth}),
        workspace_(model, truth.grid),
        fields_(fields_of(truth).size()) {}

  Errors at(std::size_t mesh) {
    if (!known_.contains(mesh)) {
      workspace_.predict(truth_.x, static_cast<double>(mesh), fields_);
      known_[mesh] = statistics_.errors(fields_, fields_of(truth_));
    }
    return known_[mesh];
  }

 private:
  const Level& truth_;
  NodeStatistics statistics_;
  Workspace workspace_;
  std::vector<double> fields_;
  std::map<std::size_t, Errors> known_;
};

/// The finer one, on a tie.
std::size_t nearest_mesh(const std::vector<std::size_t>& trained, std::size_t mesh) {
  const auto gap = [mesh](std::size_t other) {
    return std::max(mesh, other) - std::min(mesh, other);
  };
  return *std::min_element(trained.rbegin(), trained.rend(),
                           [&](auto a, auto b) { return gap(a) < gap(b); });
}

}  // namespace

std::vector<Curve> model_curves(const Model& model, const TaskData& data) {
  std::vector<Curve> curves{{"model_same"}, {"nearest_same"}, {"model_finest"}, {"nearest_finest"}};
  Judge finest(model, data.test(data.plan().unseen_meshes.back()));
  for (const std::size_t mesh : data.plan().unseen_meshes) {
    Judge same(model, data.test(mesh));
    const std::size_t nearest = nearest_mesh(data.plan().task.meshes, mesh);
    curves[0].errors.push_back(same.at(mesh));
    curves[1].errors.push_back(same.at(nearest));
    curves[2].errors.push_back(finest.at(mesh));
    curves[3].errors.push_back(finest.at(nearest));
  }
  return curves;
}

Curve solver_curve(const TaskData& data) {
  const Level& finest = data.test(data.plan().unseen_meshes.back());
  const NodeStatistics statistics({&finest});
  Curve curve{"solver_finest"};
  for (const std::size_t mesh : data.plan().unseen_meshes) {
    const Level& level = data.test(mesh);
    curve.errors.push_back(statistics.errors(
        baselines::resample(fields_of(level), level.grid, finest.grid, data.plan().task.centering),
        fields_of(finest)));
  }
  return curve;
}

}  // namespace ifc::reproduce
