#include "model/model_file.hpp"

#include <utility>

#include "ifc/model.hpp"
#include "model/derived_channels.hpp"
#include "model/format_1.hpp"
#include "model/info_json.hpp"
#include "model/mesh_file.hpp"

namespace ifc {
namespace {

/// More than any fit has, and few enough that a damaged file cannot exhaust the memory.
constexpr std::size_t kMostUnusedScores = 1024;

OutputPart load_output(const PartReader& file, std::size_t inputs, std::size_t channels,
                       std::size_t nodes) {
  const PartReader decoding = file.part("decoding");
  OutputPart part{
      {}, {FieldScale::load(decoding, channels, nodes), Basis::load(decoding, channels * nodes)}};
  std::size_t scores = part.decoding.basis.rows.rows();
  if (file.has("unused")) {
    scores += file.count(file.numbers<1>("unused")[0], 1, kMostUnusedScores, "unused");
  }
  part.posterior = Posterior::load(file.part("posterior"), {inputs, scores});
  part.decoding.load_left_out(decoding, part.posterior.terms.size());
  return part;
}

void load_parts(const PartReader& file, ModelParts& model) {
  const ModelInfo& info = model.info;
  const std::size_t nodes = info.grid.nodes();
  const std::size_t total = learned_channel_count(info) * nodes;
  model.encoding = Encoding::load(file.part("encoding"), info.inputs.size());
  model.wall_depths = file.numbers<6>("wall_depths");
  file.require(model.wall_depths == WallMatching::Depths{} ||
                   (info.levels.size() > 2 && !info.grid.unstructured()),
               "wall_depths");
  for (std::size_t first = 0; first < total;) {
    const PartReader part = file.part("output").part(model.outputs.size());
    const std::size_t count = part.count(part.numbers<1>("count")[0], 1, total - first, "count");
    const bool whole = first % nodes == 0 && count % nodes == 0;
    part.require(whole || total == nodes, "count");
    model.outputs.push_back(
        load_output(part, info.inputs.size(), whole ? count / nodes : 1, whole ? nodes : count));
    first += count;
  }
  if (!info.changes_shape()) return;
  const PartReader shape = file.part("shape");
  shape.require(!info.grid.cells.empty() && info.shape_extent.size() == 2 * info.grid.dimensions(),
                "extent");
  model.shape = std::make_shared<ShapeModel>(
      ShapeModel{Encoding::load(shape.part("encoding"), info.inputs.size()),
                 load_output(shape, info.inputs.size(), 1, info.grid.points().size())});
}

void save_output(const PartWriter& file, const OutputPart& part) {
  const std::size_t unused = part.posterior.shape.scores - part.decoding.basis.rows.rows();
  if (unused > 0) file.numbers("unused", {static_cast<double>(unused)});
  part.posterior.save(file.part("posterior"));
  part.decoding.save(file.part("decoding"));
}

}  // namespace

Model Model::load(std::span<const std::byte> bytes) {
  const TensorFileReader file(bytes);
  auto parts = std::make_shared<ModelParts>();
  parts->info = parse_model_info(file.metadata("info"));
  load_mesh(file, parts->info.grid);
  (file.version() == 1 ? migrate_format_1 : load_parts)(PartReader(file), *parts);
  return Model(std::move(parts));
}

PartWriter add_model(TensorFileWriter& file, const ModelParts& model, bool to_be_rounded) {
  file.add_metadata("info", to_json(model.info));
  save_mesh(file, model.info.grid);
  PartWriter root(file, to_be_rounded);
  model.encoding.save(root.part("encoding"));
  root.array("wall_depths", model.wall_depths);
  for (std::size_t k = 0; k < model.outputs.size(); ++k) {
    const OutputPart& output = model.outputs[k];
    const PartWriter part = root.part("output").part(k);
    part.numbers("count", {static_cast<double>(output.decoding.scale.mean.size())});
    save_output(part, output);
  }
  if (model.shape) {
    model.shape->encoding.save(root.part("shape.encoding"));
    save_output(root.part("shape"), model.shape->points);
  }
  return root;
}

void Model::save(const std::function<void(std::span<const std::byte>)>& write) const {
  TensorFileWriter file;
  const PartWriter copies = add_model(file, *parts_);
  file.write(write);
}

std::vector<std::byte> Model::save() const {
  TensorFileWriter file;
  const PartWriter copies = add_model(file, *parts_);
  return file.bytes();
}

const ModelInfo& Model::info() const { return parts_->info; }

}  // namespace ifc
