#include <map>
#include <utility>

#include "base/text.hpp"
#include "bindings.hpp"
#include "data/match_names.hpp"
#include "disk_storage.hpp"
#include "formats/categories.hpp"
#include "formats/names.hpp"
#include "formats/positions.hpp"
#include "formats/row_labels.hpp"
#include "formats/run_sheet.hpp"
#include "ifc/files.hpp"

namespace ifc::python {
namespace {

/// For each name, a function that gives a file's bytes; or a HeldArray of manifest.py.
using Held = std::map<std::string, py::function>;

/// The disk, and before it what Python holds. Each item is made only when it is read.
class HeldStorage final : public formats::Storage {
 public:
  explicit HeldStorage(const Held& held) : held_(held) {}

  std::optional<formats::RunArray> held_array(const std::string& path) override {
    if (!held_.contains(path) || formats::has_extension(path, ".csv")) return {};
    const py::gil_scoped_acquire lock;
    const py::tuple item = held_.at(path)();
    const Numbers numbers(item[0]);
    const ArrayView view = numbers.view();
    formats::RunArray run{unlocked([&] { return formats::copy_view(view, path); })};
    for (const std::string& name : item[1].cast<Names>())
      run.array.columns.push_back(printable(name));
    run.word_columns = item[2].cast<formats::Shape>();
    // As in a text table, the values then tell which columns are complex.
    if (view.is_complex && item[3].cast<bool>()) run.array.format = ArrayFormat::text;
    return run;
  }

  std::unique_ptr<formats::Stream> open(const std::string& path) override {
    if (!held_.contains(path)) return disk_.open(path);
    const py::gil_scoped_acquire lock;
    const py::bytes bytes = held_.at(path)();
    return stream_of(py::module_::import("io").attr("BytesIO")(bytes), py::len(bytes), path);
  }
  bool lacks(const std::string& path) override {
    return !held_.contains(path) && disk_.lacks(path);
  }
  std::vector<std::string> list_zip(const std::string& path) override {
    return disk_.list_zip(path);
  }
  std::unique_ptr<formats::Stream> open_zip(const std::string& path,
                                            const std::string& member) override {
    return disk_.open_zip(path, member);
  }
  std::vector<std::string> list_folder(const std::string& folder) override {
    return disk_.list_folder(folder);
  }
  std::shared_ptr<Storage> lasting(const std::string& path) override {
    return held_.contains(path) ? nullptr : disk_.lasting(path);
  }
  Array read_matlab(const std::string& path, const std::string& variable) override {
    return disk_.read_matlab(path, variable);
  }

 private:
  const Held& held_;
  native::DiskStorage disk_{nullptr};
};

/// `reword` turns what the core says of a frame's text into words about the frame.
Dataset read_held(const std::string& manifest, const Held& held, const ModelColumns& model,
                  const Names& notes, const py::function& reword) {
  HeldStorage storage(held);
  Dataset dataset = unlocked([&] { return formats::read_dataset(storage, manifest, model); });
  drop_folders_from_sources(dataset, manifest);
  for (const std::string& note : notes) dataset.notes.push_back(printable(note));
  const auto apply = [&](std::string& text) { text = reword(printable(text)).cast<std::string>(); };
  for (std::string& note : dataset.notes) apply(note);
  for (Level& level : dataset.levels) {
    apply(level.x_source);
    apply(level.y_source);
  }
  return dataset;
}

Dataset read_files(const std::string& path, const ModelColumns& model) {
  std::vector<std::filesystem::path> sources;
  Dataset dataset = read_dataset(std::filesystem::path(path), &sources, model);
  drop_folders_from_sources(dataset, sources[0].string());
  return dataset;
}

/// The columns of a table of doubles that only label its runs.
formats::Shape label_columns(const py::handle& numbers, const Names& names) {
  Array table = formats::copy_view(Numbers(numbers).view(), "a table");
  table.columns = names;
  return formats::find_run_labels(table, {}, {}).columns;
}

}  // namespace

void bind_datasets(py::module_& module) {
  py::class_<ModelColumns>(module, "ModelColumns").def(py::init<>());
  py::class_<Dataset>(module, "Dataset")
      .def(py::init(&read_held))
      .def_static("read", &read_files, py::call_guard<py::gil_scoped_release>())
      .def("notes_on_unfinished",
           [](const Dataset& dataset) {
             Names notes = dataset.notes;
             std::erase_if(notes,
                           [](auto& own) { return !own.starts_with(formats::kTookOnlyDone); });
             return notes;
           })
      .def("drop_nonfinite", &drop_nonfinite_runs);

  module.def("find_names", &find_names);
  module.def("match_names", &match_names);
  module.def("taken_in_order", &taken_in_order);
  module.def("may_be_label", &formats::may_be_label);
  module.def("holds_categories", [](const std::string& name, const Names& cells) {
    return formats::Categories().holds(name,
                                       std::vector<std::string_view>(cells.begin(), cells.end()));
  });
  module.def("label_columns", &label_columns);
  module.def("keyword", &keyword);
  module.def("axis_named", &formats::axis_named);
  module.def("are_numbered", &formats::are_numbered);
  module.def("names_numbering", &formats::names_numbering);
}

}  // namespace ifc::python
