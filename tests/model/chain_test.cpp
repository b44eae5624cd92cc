// Random models with every combination of transforms, on every kind of mesh. However one is asked,
// it must give one answer.

#include <catch2/catch.hpp>
#include <numeric>

#include "base/message.hpp"
#include "ifc/pack.hpp"
#include "ifc/quantities.hpp"
#include "model/model_parts.hpp"
#include "posterior/staged/staged_member.hpp"
#include "space/cell_meshes.hpp"
#include "space/quadrature.hpp"
#include "space/submesh.hpp"
#include "support/allocations.hpp"
#include "support/random_matrix.hpp"

namespace ifc::testing {
namespace {

using Reals = std::vector<double>;

/// All that a new transform needs: this class, and its line in the list of kinds.
class Exponential final : public Transform {
 public:
  explicit Exponential(std::size_t channel) : channel_(channel) {}

  static std::shared_ptr<const Transform> load(const PartReader& file, const ModelInfo& info,
                                               const Encoding& /*encoding*/) {
    return std::make_shared<Exponential>(
        file.count(file.numbers<1>("channel")[0], 0, info.channel_count() - 1, "channel"));
  }

  [[nodiscard]] std::string_view kind() const override { return "exponential"; }

  void save(const PartWriter& file) const override {
    file.numbers("channel", {static_cast<double>(channel_)});
  }

  [[nodiscard]] std::shared_ptr<const Transform> select(const Selection& kept) const override {
    const auto place = std::find(kept.channels.begin(), kept.channels.end(), channel_);
    if (place == kept.channels.end()) return nullptr;
    return std::make_shared<Exponential>(place - kept.channels.begin());
  }

  [[nodiscard]] Effect effect(std::size_t channel, double /*spacing*/) const override {
    return channel == channel_ ? Effect::errors : Effect::none;
  }

  void apply(const Frame& frame, View values) const override {
    for_each(frame, values,
             [&](std::size_t n, std::size_t j) { values(n, j) = std::exp(values(n, j)); });
  }

  void map_slopes(const Frame& frame, const double* values, View slopes) const override {
    for_each(frame, slopes,
             [&](std::size_t i, std::size_t j) { slopes(i, j) *= std::exp(values[j]); });
  }

  void map_deviations(const Frame& frame, ConstView values, View deviations) const override {
    for_each(frame, values,
             [&](std::size_t n, std::size_t j) { deviations(n, j) *= std::exp(values(n, j)); });
  }

 private:
  void for_each(const Frame& frame, ConstView rows, const auto& visit) const {
    for (std::size_t n = 0; n < rows.rows; ++n) {
      for (std::size_t j = 0; j < frame.nodes; ++j) visit(n, channel_ * frame.nodes + j);
    }
  }

  std::size_t channel_;
};

Model load_with_exponential(const std::vector<std::byte>& file) {
  std::vector<Transforms::Kind> kinds(Transforms::kinds().begin(), Transforms::kinds().end());
  kinds.push_back({"exponential", Exponential::load});
  return load_model(file, kinds);
}

constexpr std::size_t kInputs = 2;
constexpr std::size_t kRank = 4;

InputKernel unit_kernel() {
  InputKernel kernel(kInputs);
  for (const auto row : {InputKernel::kWidth, InputKernel::kGain})
    fill(kernel.axes.view().row_range(row, 1), 1);
  return kernel;
}

/// A regression in three stages, with random weights, and a variance that it lacks the basis for.
OutputPart random_part(const ModelInfo& info, std::size_t channels, Random& random) {
  StagedParts staged{{{1, 0.5, 0.25}, {2, 2, 2}}, {}, {1, 1, 1}};
  for (std::size_t t = 0; t < 3; ++t) {
    staged.functions.features.emplace_back(unit_kernel(), random_matrix(3, kInputs, random));
    Matrix<double>& step = staged.functions.steps.emplace_back(
        random_matrix(1 + kInputs + 3 * (t + 1), kRank, random));
    kernels::scale(t == 0 ? 0.3 : 0.1, step.values(), step.values());
  }
  const std::size_t nodes = info.grid.nodes();
  const std::size_t outputs = channels * nodes;
  OutputPart part{{{kInputs, kRank},
                   {{make_staged_member(staged), SpacingTable::constant(0)},
                    {nullptr, SpacingTable::constant(1e-5),
                     Matrix<float>(random_matrix(kRank, kRank, random).view())}}},
                  {{Reals(channels), Reals(channels, 0.5), Reals(outputs, 0.1),
                    std::vector<float>(outputs, 0.8F)},
                   {{kRank, outputs}},
                   {{}, std::vector<float>(outputs, 0.01F)}}};
  for (std::size_t k = 0; k < kRank * channels; ++k) {
    const Position wave{random.uniform(-6, 6), random.uniform(-6, 6), random.uniform(-6, 6)};
    const double phase = random.uniform(0, 6);
    for (std::size_t j = 0; j < nodes; ++j) {
      part.decoding.basis.rows.values()[k * nodes + j] = static_cast<float>(
          std::sin(phase + inner_product(wave, node_position(info.grid, j, info.centering))));
    }
  }
  return part;
}

/// It moves the last channel, by a gentle map.
std::shared_ptr<const Warp> random_warp(const Grid& mesh, Random& random) {
  const std::size_t axes = mesh.dimensions();
  const Lattice box{axes, {}, {-0.2, -0.2, -0.2}, {1.2, 1.2, 1.2}};
  Warp warp{{{}, box.with_intervals(2), box.with_intervals(6), 7}, {}, {0.5}};
  for (std::size_t k = 0; k < axes; ++k) warp.frame.axes[k] = {k, 0, 1, 0, std::asinh(1)};
  for (const Lattice* lattice : {&warp.frame.map, &warp.frame.field}) {
    const bool is_map = lattice == &warp.frame.map;
    OutputPart& part = warp.parts.emplace_back(random_part(
        {.grid = {std::vector(axes, lattice->intervals[0] + 3)}}, is_map ? axes : 1, random));
    part.decoding.scale.power = {0};
    part.decoding.scale.unit = {is_map ? 0.03 : 0.5};
    part.decoding.left_out = {{}, {}};
  }
  return std::make_shared<Warp>(std::move(warp));
}

/// The mesh grows with the first input.
std::shared_ptr<const ShapeModel> growing_shape(const ModelParts& model) {
  const Reals& points = model.info.grid.points();
  StagedParts staged{{{1}, {2}}, {}, {1}};
  staged.functions.features.emplace_back(unit_kernel(), Matrix<double>(1, kInputs));
  staged.functions.steps.emplace_back(2 + kInputs, 1)(1, 0) = 0.1;
  return std::make_shared<ShapeModel>(
      ShapeModel{model.encoding,
                 {{{kInputs, 1}, {{make_staged_member(staged), SpacingTable::constant(0)}}},
                  {{{0}, {1}, points, std::vector<float>(points.size(), 1)},
                   {Matrix<float>(ConstView{points.data(), 1, points.size()})},
                   {{}}}}});
}

std::vector<Grid> all_meshes() {
  using enum CellType;
  std::vector<Grid> meshes{{{40}}, {{26, 9}}, {{7, 6, 8}}};
  for (const CellType type : {triangle, quad, quadratic_triangle, quadratic_quad})
    meshes.push_back(filled_cube(filling_of(type), 5, swirled));
  for (const CellType type : {hexahedron, quadratic_tetrahedron})
    meshes.push_back(filled_cube(filling_of(type), 3, swirled));
  put_values_at_cells(meshes.emplace_back(filled_cube(filling_of(quad), 9, swirled)));
  meshes.emplace_back(filled_cube(filling_of(triangle), 9, swirled)).cells = {};
  return meshes;
}

/// Which transforms a model has. The first is walls on a regular grid, and on cells a shape. A warp
/// comes with the library's own exponential, and without walls.
enum Link : unsigned {
  kPlaces = 1,
  kExponential = 2,
  kBounds = 4,
  kDerived = 8,
  kEveryLink = 15,
  kWarp = 16
};

/// Its channels are U_x, perhaps the magnitude of U, U_y and T. The first part holds both
/// components.
Model random_model(const Grid& mesh, unsigned links, Random& random) {
  auto model = std::make_shared<ModelParts>(
      ModelParts{{.inputs = {{"a", 0, 1}, {"b", 0, 1}},
                  .channels = {"U_x", "U_y", "T"},
                  .levels = {{4}, {8}, {16}},
                  .grid = mesh},
                 {{.coarsest = 4}, {0, 0}, {1, 1}, {1, {kInputs, 2}}}});
  ModelInfo& info = model->info;
  if (!mesh.unstructured() && random.below(2) == 0) info.centering = Centering::cell;
  if ((links & kDerived) != 0) {
    info.channels.insert(info.channels.begin() + 1, "speed");
    info.derived = {{"speed", 1, {0, 2}, 2}};
  }
  if ((links & kBounds) != 0) {
    info.bounds = {{"U_x", -0.1}, {"T", {}, (links & kExponential) != 0 ? 1.4 : 0.3}};
    if ((links & kDerived) != 0) info.bounds.push_back({"speed", 0.02, 0.8});
  }
  model->outputs = {random_part(info, 2, random), random_part(info, 1, random)};
  if ((links & kWarp) != 0) {
    info.aligned = {info.channels.size() - 1};
    model->warp = random_warp(mesh, random);
    if ((links & kExponential) != 0) info.logarithmic = info.aligned;
    links &= mesh.unstructured() ? unsigned{kPlaces} : 0;
  }
  model->transforms = Transforms::stated_by(info);
  auto& list = model->transforms.list;
  if ((links & kExponential) != 0)
    list.insert(list.begin(), std::make_shared<Exponential>(info.channels.size() - 1));
  if ((links & kPlaces) != 0 && !mesh.unstructured())
    list.insert(list.begin(), make_walls(info, model->encoding, {2, 1}));
  if ((links & kPlaces) != 0 && !mesh.cells.empty()) {
    model->shape = growing_shape(*model);
    for (std::size_t k = 0; k < mesh.dimensions(); ++k)
      info.shape_extent.insert(info.shape_extent.end(), {0, 1.1});
  }
  return load_with_exponential(Model(model).save());
}

struct Case {
  Model model;
  Reals x;
  double label;
  Random random;

  [[nodiscard]] const ModelInfo& info() const { return model.info(); }

  /// In the unit cube, or where x is from `low` to `high`.
  Grid points(std::size_t count, double low = 0, double high = 1) {
    const std::size_t axes = info().grid.dimensions();
    Grid grid{{count}, Reals(count * axes)};
    for (std::size_t j = 0; j < grid.coords.size(); ++j) {
      const double share = std::clamp(random.uniform(-0.1, 1.1), 0.0, 1.0);
      grid.coords[j] = j % axes == 0 ? std::lerp(low, high, share) : share;
    }
    return grid;
  }

  [[nodiscard]] std::array<Reals, 2> field(const Grid& grid) const {
    Workspace workspace(model, grid);
    std::array<Reals, 2> result{Reals(workspace.field_size()), Reals(workspace.field_size())};
    workspace.predict(x, label, result[0], result[1]);
    return result;
  }

  [[nodiscard]] std::array<double, 2> quantity(const std::string& text) const {
    std::array<double, 2> result{};
    Quantities(model, {text}).predict(x, label, {result.data(), 1}, {&result[1], 1});
    return result;
  }

  [[nodiscard]] std::string probe(const std::string& channel) const {
    constexpr std::array kPlace{", 0.125", ", 0.125, 0.5", ", 0.125, 0.5, 0.75"};
    return message("probe(", channel, kPlace.at(info().grid.dimensions() - 1), ")");
  }
};

/// Each combination on a regular grid and on two other meshes, so that each mesh meets several.
/// A third of them come again with a warp.
void for_each_case(const std::function<void(Case&)>& check) {
  const std::vector<Grid> meshes = all_meshes();
  for (unsigned links = 0; links <= kEveryLink; ++links) {
    for (const std::size_t mesh : {links % 3, 3 + links / 2, 3 + (5 * links + 3) % 8}) {
      for (const unsigned warp : {0U, unsigned{kWarp}}) {
        if (warp != 0 && (links / 4 + mesh) % 3 != 0) continue;
        Random random(links, mesh);
        const double label = (links & kPlaces) != 0 || random.below(2) == 0 ? 11 : 16;
        Case own{random_model(meshes[mesh], links | warp, random),
                 {random.uniform(), random.uniform()},
                 label,
                 random};
        CAPTURE(links, warp, mesh, label);
        check(own);
      }
    }
  }
}

/// Where the differences on the two sides disagree, a bound or a rival peak sets in between them.
void check_slopes(auto& predictor, const Case& own, std::size_t size, double tolerance) {
  constexpr double kStep = 2e-3;
  Reals slopes(kInputs * size), middle(size), below(size), above(size);
  predictor.jacobian(own.x, own.label, slopes);
  predictor.predict(own.x, own.label, middle);
  std::size_t compared = 0;
  for (std::size_t i = 0; i < kInputs; ++i) {
    for (Reals* side : {&below, &above}) {
      Reals moved = own.x;
      moved[i] += side == &below ? -kStep : kStep;
      predictor.predict(moved, own.label, *side);
    }
    for (std::size_t j = 0; j < size; ++j) {
      if (std::abs(above[j] - 2 * middle[j] + below[j]) > tolerance * kStep) continue;
      CAPTURE(i, j);
      CHECK(slopes[i * size + j] == Approx((above[j] - below[j]) / (2 * kStep)).margin(tolerance));
      ++compared;
    }
  }
  CHECK(4 * compared >= 3 * slopes.size());
}

}  // namespace

TEST_CASE("A field is the same in floats, at a few points or many, and takes no allocation") {
  for_each_case([](Case& own) {
    const Grid many = own.points(200);
    Grid few{{2}, many.coords};
    few.coords.resize(2 * many.dimensions());
    const Reals all = own.field(many)[0];
    const Reals some = own.field(few)[0];
    for (std::size_t j = 0; j < some.size(); ++j)
      CHECK(some[j] == Approx(all[j / 2 * 200 + j % 2]).margin(1e-6));

    for (const Grid& grid : {own.info().grid, many, few}) {
      Workspace workspace(own.model, grid);
      std::vector<float> y(workspace.field_size()), band(y);
      CHECK(count_allocations([&] { workspace.predict(own.x, own.label, y, band); }) == 0);
      const auto [values, deviations] = own.field(grid);
      CHECK_THAT(Reals(y.begin(), y.end()), Catch::Approx(values).margin(1e-6));
      CHECK_THAT(Reals(band.begin(), band.end()), Catch::Approx(deviations).margin(1e-6));
    }
  });
}

TEST_CASE("Means and probes are those of the field, which keeps its bounds") {
  for_each_case([](Case& own) {
    const ModelInfo& info = own.info();
    const Reals field = own.field(info.grid)[0];
    Grid point{{1}, {0.125, 0.5, 0.75}};
    point.coords.resize(info.grid.dimensions());
    const auto [values, deviations] = own.field(point);
    for (std::size_t c = 0; c < info.channels.size(); ++c) {
      const std::string& name = info.channels[c];
      CAPTURE(name);
      const auto [probe, band] = own.quantity(own.probe(name));
      CHECK(probe == Approx(values[c]).margin(1e-6));
      // On a coarse mesh, a deviation that is interpolated differs from that of the interpolant.
      CHECK(band == Approx(deviations[c]).epsilon(0.2));
      if (info.grid.unstructured() && info.grid.cells.empty()) continue;
      const Reals weights = quadrature_weights(Workspace(own.model).mesh(own.x), info.centering);
      CHECK(
          own.quantity("integral(" + name + ")")[0] ==
          Approx(kernels::dot(weights, {&field[c * weights.size()], weights.size()})).margin(1e-6));
    }
    const Reals anywhere = own.field(own.points(100))[0];
    for (const ChannelBounds& bounds : info.bounds) {
      const double* first = &anywhere[100 * FieldSpace{info}.find(bounds.channel)];
      CHECK(*std::min_element(first, first + 100) >= bounds.low.value_or(-HUGE_VAL));
      CHECK(*std::max_element(first, first + 100) <= bounds.high.value_or(HUGE_VAL));
    }
  });
}

TEST_CASE("No probe passes an extreme, and some come near it") {
  constexpr std::size_t kProbes = 1000;
  for_each_case([](Case& own) {
    const ModelInfo& info = own.info();
    // A shape is a little larger than the unit cube, and cell values jump from cell to cell.
    const double slack = info.grid.cell_centred() ? 5e-3 : 1e-5;
    const double near = info.changes_shape() ? HUGE_VAL : info.grid.dimensions() == 3 ? 0.25 : 0.06;
    for (const auto& [box, low, high] :
         {std::tuple("", 0.0, 1.0), {", x=0.23..0.52", 0.23, 0.52}, {", x=0.61", 0.61, 0.61}}) {
      Reals probes(kProbes * info.channels.size());
      Workspace(own.model, own.points(kProbes, low, high), 1).predict(own.x, own.label, probes);
      // The sides of a box are traced only so closely through curved cells.
      const double margin = low > 0 && info.grid.unstructured() ? std::max(slack, 2e-3) : slack;
      for (std::size_t c = 0; c < info.channels.size(); ++c) {
        // Solid cells take long to cut, so there one channel serves for each box.
        if (low > 0 && !info.grid.cells.empty() && info.grid.dimensions() == 3 &&
            c != (low == high ? 0 : 1))
          continue;
        const std::string arguments = message("(", info.channels[c], box, ")");
        CAPTURE(arguments);
        const auto [least, most] =
            std::minmax_element(&probes[c * kProbes], &probes[c * kProbes] + kProbes);
        Reals extremes(2);
        Quantities(own.model, {"min" + arguments, "max" + arguments})
            .predict(own.x, own.label, extremes);
        for (const double excess : {*least - extremes[0], extremes[1] - *most}) {
          CHECK(excess > -margin);
          CHECK(excess < near);
        }
      }
    }
  });
}

TEST_CASE("Jacobians of fields and quantities match finite differences") {
  for_each_case([](Case& own) {
    // A moving mesh's slopes are differences themselves, over steps that may cross a cell's edge.
    const double tolerance = own.info().changes_shape() ? 0.02 : 3e-3;
    for (const Grid& grid : {own.info().grid, own.points(40), own.points(3)}) {
      Workspace workspace(own.model, grid, 1);
      check_slopes(workspace, own, workspace.field_size(), tolerance);
    }
    Names texts;
    for (const std::string& name : own.info().channels) {
      texts.push_back(message("mean(", name, ") - 2 * ", own.probe(name)));
      texts.push_back(message("max(", name, ")"));
    }
    Quantities quantities(own.model, texts);
    check_slopes(quantities, own, texts.size(), 2 * tolerance);
  });
}

TEST_CASE("Draws scatter about the field as its band says") {
  constexpr std::size_t kCount = 300;
  for_each_case([](Case& own) {
    const ModelInfo& info = own.info();
    const auto [field, band] = own.field(info.grid);
    const Reals drawn = draw_fields(own.model, own.x, own.label, kCount, 3);
    const std::size_t nodes = info.grid.nodes();
    for (std::size_t c = 0; c < info.channels.size(); ++c) {
      CAPTURE(info.channels[c]);
      double scatter = 0;
      for (std::size_t n = 0; n < kCount; ++n) {
        for (std::size_t j = c * nodes; j < (c + 1) * nodes; ++j)
          scatter += std::pow((drawn[n * field.size() + j] - field[j]) / band[j], 2);
      }
      scatter = std::sqrt(scatter / static_cast<double>(kCount * nodes));
      CHECK(scatter < 1.15);
      // A bound holds draws back, and a derived channel's band allows for any correlation.
      const bool is_held = !info.bounds.empty() && info.channels[c] != "U_y";
      if (!is_held) CHECK(scatter > (FieldSpace{info}.derivation(c) != nullptr ? 0.4 : 0.85));
    }
  });
}

TEST_CASE("Packing chosen channels keeps their transforms") {
  for_each_case([](Case& own) {
    const auto [field, band] = own.field(own.info().grid);
    own.model = load_with_exponential(pack(own.model, {.channels = {"T"}}));
    const Reals packed = own.field(own.info().grid)[0];
    REQUIRE(packed.size() == own.info().grid.nodes());
    double change = 0, variance = 0;
    for (std::size_t j = 0, whole = field.size() - packed.size(); j < packed.size(); ++j, ++whole) {
      change += std::pow(packed[j] - field[whole], 2);
      variance += band[whole] * band[whole];
    }
    CHECK(std::sqrt(change / variance) < 4 * PackOptions().tolerance);
  });
}

TEST_CASE("A file with a transform that is not listed is refused") {
  Random random(0);
  CHECK_THROWS_WITH(Model::load(random_model({{9}}, kExponential, random).save()),
                    Catch::Contains("transform.0.kind"));
}

}  // namespace ifc::testing
