#include "field_writer.hpp"

#include "formats/arrays.hpp"
#include "formats/npy.hpp"
#include "support/message.hpp"
#include "terminal.hpp"

namespace ifc::command {
namespace {

FieldWriter npy_writer(AtomicFile& file, const FieldSet& fields) {
  formats::Shape shape = {fields.runs};
  if (!fields.channels.empty()) shape.push_back(fields.channels.size());
  shape.insert(shape.end(), fields.grid.shape.begin(), fields.grid.shape.end());
  file.write(formats::npy_header(shape, sizeof(double)));
  return [&file](std::size_t, std::span<const double> field) { file.write(std::as_bytes(field)); };
}

}  // namespace

FieldWriter open_field_writer(Session& session, const std::string& path, const FieldSet& fields) {
  if (path.empty()) return csv_writer(print, fields);
  AtomicFile& file = session.create(path);
  if (formats::has_extension(path, ".npy")) return npy_writer(file, fields);
  if (formats::has_extension(path, ".vtk")) return vtk_writer(file, fields);
  if (formats::has_extension(path, ".csv")) {
    return csv_writer([&file](std::string_view text) { file.write(text); }, fields);
  }
  fail("cannot tell the format of ", path, ": end its name in .npy, .csv or .vtk");
}

}  // namespace ifc::command
