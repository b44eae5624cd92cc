#include <utility>

#include "base/message.hpp"
#include "base/text.hpp"
#include "formats/level_builder.hpp"
#include "formats/positions.hpp"
#include "ifc/formats.hpp"

namespace ifc {
namespace {

Array copy_view(const ArrayView& view, const std::string& source) {
  const auto copy = [&](const auto& values) -> FieldValues {
    if (values.size() != formats::element_count(view.shape)) {
      fail(source, " has ", values.size(), " values, which do not fill the shape ",
           formats::shape_text(view.shape));
    }
    if (values.empty()) fail(source, " is empty: its shape is ", formats::shape_text(view.shape));
    return std::vector(values.begin(), values.end());
  };
  return {.shape = view.shape, .values = std::visit(copy, view.values), .source = source};
}

std::vector<std::string> printable_names(std::vector<std::string> names, const char* key) {
  for (std::string& name : names) {
    if (name.empty()) fail("one of the ", key, " has an empty name: name all of them, or none");
    name = printable(name);
  }
  return names;
}

}  // namespace

Dataset make_dataset(const DatasetView& view) {
  if (view.levels.empty()) fail("the dataset has no runs; give at least one level");
  formats::LevelBuilder builder(printable_names(view.inputs, "inputs"),
                                printable_names(view.channels, "channels"));
  for (std::size_t index = 0; index < view.levels.size(); ++index) {
    const LevelView& level = view.levels[index];
    const std::string place = message("levels[", index, "]");
    Grid coords =
        level.coords ? formats::to_coords(copy_view(*level.coords, place + ".coords")) : Grid();
    coords.cells = level.cells;
    formats::LevelHeading heading{place, level.fidelity_kind, level.labels, /*in_manifest=*/false};
    heading.layout.extent = level.extent;
    heading.layout.axes = printable_names(level.axes, "axes");
    heading.layout.cell_centred = level.cell_centred;
    if (level.cell_table)
      heading.layout.cell_table = copy_view(*level.cell_table, place + ".cells");
    if (!level.cells.empty() && !level.coords)
      fail(place, " has cells, which need the nodes' coords");
    Array x = copy_view(level.x, place + ".x");
    builder.add_stacked(heading, std::move(x), copy_view(level.y, place + ".y"), coords);
  }
  Dataset dataset = builder.finish();
  dataset.centering = view.centering.value_or(Centering::node);
  dataset.states_centering = view.centering.has_value();
  dataset.bounds = view.bounds;
  return dataset;
}

}  // namespace ifc
