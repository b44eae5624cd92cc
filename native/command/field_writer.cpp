#include "field_writer.hpp"

#include "base/message.hpp"
#include "formats/arrays.hpp"
#include "formats/storage.hpp"
#include "terminal.hpp"

namespace ifc::command {
namespace {

FieldWriter npy_writer(AtomicFile& file, const FieldSet& fields) {
  file.write(formats::npy_header(fields.shape(), sizeof(double)));
  return [&file](std::size_t, std::span<const double> field) { file.write(std::as_bytes(field)); };
}

using VtkWriter = FieldWriter (*)(AtomicFile&, const FieldSet&);

FieldWriter file_for_each_shape(Session& session, const std::filesystem::path& path,
                                const FieldSet& fields, VtkWriter open) {
  return [&session, &fields, path, open](std::size_t run, std::span<const double> field) {
    const std::string number = fields.runs > 1 ? message("_", run + 1) : "";
    const auto own =
        path.parent_path() / (path.stem().string() + number + path.extension().string());
    AtomicFile& file = session.create(own.string());
    const FieldSet one{1, fields.grid, fields.channels, fields.centering};
    open(file, one)(0, field);
    file.finish();
  };
}

}  // namespace

FieldWriter open_field_writer(Session& session, const std::string& path, const FieldSet& fields) {
  if (path.empty()) return csv_writer(print, fields);
  const bool is_xml = formats::has_extension(path, ".vtu");
  if (is_xml || formats::has_extension(path, ".vtk")) {
    const VtkWriter open = is_xml ? vtu_writer : vtk_writer;
    return fields.moves ? file_for_each_shape(session, path, fields, open)
                        : open(session.create(path), fields);
  }
  AtomicFile& file = session.create(path);
  if (formats::has_extension(path, ".npy")) return npy_writer(file, fields);
  if (formats::has_extension(path, ".csv")) {
    return csv_writer([&file](std::string_view text) { file.write(text); }, fields);
  }
  fail("cannot tell the format of ", path, ": end its name in .npy, .csv, .vtu or .vtk");
}

}  // namespace ifc::command
