#include <utility>

#include "ifc/model.hpp"
#include "model/format_1.hpp"
#include "model/info_json.hpp"
#include "model/mesh_file.hpp"
#include "model/model_parts.hpp"

namespace ifc {
namespace {

void load_parts(const PartReader& file, ModelParts& model) {
  const ModelInfo& info = model.info;
  const std::size_t channels = info.channel_count();
  const PartReader decoding = file.part("decoding");
  model.encoding = Encoding::load(file.part("encoding"), info.inputs.size());
  model.decoding = {FieldScale::load(decoding, channels, info.grid.nodes()),
                    Basis::load(decoding, channels * info.grid.nodes())};
  model.posterior = Posterior::load(file.part("posterior"),
                                    {info.inputs.size(), model.decoding.basis.rows.rows()});
  model.decoding.load_left_out(decoding, model.posterior.terms.size());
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

void Model::save(const std::function<void(std::span<const std::byte>)>& write) const {
  TensorFileWriter file;
  file.add_metadata("info", to_json(info()));
  save_mesh(file, info().grid);
  const PartWriter root(file);
  parts_->encoding.save(root.part("encoding"));
  parts_->posterior.save(root.part("posterior"));
  parts_->decoding.save(root.part("decoding"));
  file.write(write);
}

std::vector<std::byte> Model::save() const {
  std::vector<std::byte> bytes;
  save([&](std::span<const std::byte> piece) {
    bytes.insert(bytes.end(), piece.begin(), piece.end());
  });
  return bytes;
}

const ModelInfo& Model::info() const { return parts_->info; }

}  // namespace ifc
