#include "field_writer.hpp"

#include "base/message.hpp"
#include "formats/arrays.hpp"
#include "formats/storage.hpp"

namespace ifc::command {
namespace {

FieldWriter npy_writer(AtomicFile& file, const FieldSet& fields) {
  file.write(formats::npy_header(fields.shape(), sizeof(double)));
  return [&file](std::size_t, std::span<const double> field) { file.write(std::as_bytes(field)); };
}

using VtkWriter = FieldWriter (*)(AtomicFile&, const FieldSet&);

/// Its name without the extension, and with a number if there are several runs.
std::string stem_for(const std::filesystem::path& path, const FieldSet& fields, std::size_t run) {
  return message(path.stem().string(), fields.runs > 1 ? message("_", run + 1) : "");
}

void write_alone(AtomicFile& file, const FieldSet& fields, VtkWriter open,
                 std::span<const double> field) {
  const FieldSet one{1, fields.grid, fields.channels, fields.centering};
  open(file, one)(0, field);
  file.finish();
}

FieldWriter file_for_each_shape(const CreateFile& create, const std::filesystem::path& path,
                                const FieldSet& fields, VtkWriter open) {
  return [create, &fields, path, open](std::size_t run, std::span<const double> field) {
    const auto own = path.parent_path() / (stem_for(path, fields, run) + path.extension().string());
    write_alone(create(own.string()), fields, open, field);
  };
}

FieldWriter pvd_writer(const CreateFile& create, const std::filesystem::path& path,
                       const FieldSet& fields) {
  if (fields.times.empty() || fields.grid.shape.empty())
    fail(path.string(),
         " would be a series of fields, but this prediction is none: end the name in .npy, .csv or "
         ".vtu");
  return [create, &fields, path](std::size_t index, std::span<const double> field) {
    const std::string stem = stem_for(path, fields, index / fields.instants());
    const auto step_file = [&](std::size_t step) { return message(stem, "_t", step, ".vtu"); };
    const std::size_t step = index % fields.instants();
    write_alone(create((path.parent_path() / step_file(step)).string()), fields, vtu_writer, field);
    if (step > 0) return;
    AtomicFile& list = create((path.parent_path() / (stem + path.extension().string())).string());
    list.write(
        "<?xml version=\"1.0\"?>\n<VTKFile type=\"Collection\" version=\"1.0\">\n<Collection>\n");
    for (std::size_t k = 0; k < fields.times.size(); ++k) {
      std::string time;
      append_cell(time, fields.times[k]);
      time.pop_back();
      list.write(
          message("<DataSet timestep=\"", time, "\" file=\"", xml_text(step_file(k)), "\"/>\n"));
    }
    list.write("</Collection>\n</VTKFile>\n");
    list.finish();
  };
}

}  // namespace

FieldWriter open_field_writer(const CreateFile& create, const std::string& path,
                              const FieldSet& fields) {
  if (formats::has_extension(path, ".pvd")) return pvd_writer(create, path, fields);
  const bool is_xml = formats::has_extension(path, ".vtu");
  if (is_xml || formats::has_extension(path, ".vtk")) {
    if (fields.times.size() > 1)
      fail(path, " can hold one time, but there are ", fields.times.size(),
           ": end the name in .pvd, or give one --time");
    const VtkWriter open = is_xml ? vtu_writer : vtk_writer;
    return fields.moves ? file_for_each_shape(create, path, fields, open)
                        : open(create(path), fields);
  }
  AtomicFile& file = create(path);
  if (formats::has_extension(path, ".npy")) return npy_writer(file, fields);
  if (formats::has_extension(path, ".csv")) {
    return csv_writer([&file](std::string_view text) { file.write(text); }, fields);
  }
  fail("cannot tell the format of ", path, ": end its name in .npy, .csv, .vtu, .vtk or .pvd");
}

}  // namespace ifc::command
