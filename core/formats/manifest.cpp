#include "formats/manifest.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "formats/names.hpp"
#include "formats/positions.hpp"
#include "formats/run_collector.hpp"
#include "ifc/limits.hpp"
#include "support/message.hpp"

namespace ifc::formats {
namespace {

[[noreturn]] void fail_run_counts(const LevelEntry& entry, const Array& x, const Array& y) {
  const auto in_columns = [&](const Array& array, std::size_t runs) {
    return array.shape.size() > 1 && array.shape.back() == runs;
  };
  const auto transposed = [&](bool flip_x, bool flip_y) {
    const bool x_flag = entry.x_in_columns != flip_x;
    const bool y_flag = entry.y_in_columns != flip_y;
    const char* value = x_flag == y_flag ? (x_flag ? "true" : "false") : x_flag ? "\"x\"" : "\"y\"";
    return message("Transposing would fit: set \"runs_in_columns\": ", value);
  };
  std::string cure = "Give both one row for each run";
  if (in_columns(y, x.shape[0])) {
    cure = transposed(false, true);
  } else if (in_columns(x, y.shape[0])) {
    cure = transposed(true, false);
  } else if (x.shape[1] > 1 && in_columns(y, x.shape[1])) {
    cure = transposed(true, true);
  } else if (x.shape[0] == 1) {
    cure = "For the field of a single run, put its file in a list: \"y\": [\"...\"]";
  }
  fail(entry.place, ": ", x.source, " has ", x.shape[0], " runs, with shape ", shape_text(x.shape),
       ", but ", y.source, " has ", y.shape[0], ", with shape ", shape_text(y.shape), ". ", cure);
}

class LevelReader {
 public:
  LevelReader(Storage& storage, const Manifest& manifest)
      : storage_(storage),
        fields_(manifest.options.channels),
        inputs_declared_(!manifest.options.inputs.empty()) {
    dataset_.fidelity_kind = manifest.fidelity_kind;
    dataset_.inputs = manifest.options.inputs;
  }

  void read(const LevelEntry& entry) {
    const Grid coords = entry.coords.empty() ? Grid() : to_coords(array(entry, entry.coords));
    if (entry.run_files.empty()) {
      read_stacked(entry, coords);
    } else {
      read_run_files(entry, coords);
    }
  }

  Dataset finish() {
    dataset_.channels = fields_.channels();
    return std::move(dataset_);
  }

 private:
  Array array(const LevelEntry& entry, const std::string& reference) {
    try {
      return read_array(storage_, reference);
    } catch (const Error& error) {
      fail(entry.place, ": ", error.what());
    }
  }

  /// (runs, inputs), with the columns in the dataset's order.
  Array read_inputs(const LevelEntry& entry, std::size_t field_runs) {
    Array x = array(entry, entry.x);
    if (x.shape.size() > 2) {
      fail(entry.place, ": ", x.source, " has shape ", shape_text(x.shape),
           ", but inputs need the shape (runs, inputs). Are \"x\" and \"y\" swapped?");
    }
    if (x.shape.size() < 2) {
      const std::size_t count = element_count(x.shape);
      x.shape = field_runs == 1 ? Shape{1, count} : Shape{count, 1};
    } else if (entry.x_in_columns) {
      move_axis(x, 1, 0);
    }
    if (x.columns.empty()) return x;

    if (x.columns.size() > limits::kInputs) {
      fail(x.source, " has ", x.columns.size(), " inputs, past the limit of ", limits::kInputs);
    }
    const std::vector<std::string> header = x.columns;
    if (dataset_.inputs.empty()) dataset_.inputs = header;
    const bool by_name = select_named_columns(x, dataset_.inputs);
    if (!inputs_declared_ && (!by_name || header.size() != dataset_.inputs.size())) {
      fail(x.source, " has the columns ", listed(header), ", but an earlier level has ",
           listed(dataset_.inputs), ". Use the same header, or list the \"inputs\"");
    }
    return x;
  }

  /// One for each run.
  std::vector<double> read_labels(const LevelEntry& entry, std::size_t runs) {
    if ((runs_ += runs) > limits::kRuns) {
      fail(entry.place, " takes the dataset past the limit of ", limits::kRuns, " runs");
    }
    const auto* file = std::get_if<std::string>(&entry.labels);
    std::vector<double> labels = file != nullptr ? to_doubles(array(entry, *file).values)
                                                 : std::get<std::vector<double>>(entry.labels);
    if (labels.size() == 1) labels.assign(runs, double{labels[0]});
    if (labels.size() != runs) {
      fail(entry.place, " has ", runs, " runs but ", labels.size(),
           " mesh, spacing or fidelity values: give one for all runs, or one for each");
    }
    if (std::any_of(labels.begin(), labels.end(), [](double label) { return std::isnan(label); })) {
      fail(entry.place, ": a mesh, spacing or fidelity is not a number");
    }
    return labels;
  }

  void read_stacked(const LevelEntry& entry, const Grid& coords) {
    if (!entry.layout.columns.empty()) {
      fail(entry.place, R"(: "columns" describes files of single runs, so "y" must be a list)");
    }
    Array y = array(entry, entry.y);
    if (y.shape.empty()) y.shape = {1};
    if (entry.y_in_columns) move_axis(y, y.shape.size() - 1, 0);
    Array x = read_inputs(entry, y.shape[0]);
    if (x.shape[0] != y.shape[0]) fail_run_counts(entry, x, y);

    const std::vector<double> labels = read_labels(entry, x.shape[0]);
    Fields fields = fields_.read_runs(std::move(y), entry.layout, coords);
    std::vector<double> inputs = to_doubles(std::move(x.values));
    if (std::count(labels.begin(), labels.end(), labels[0]) == std::ssize(labels)) {
      dataset_.levels.push_back({labels[0], fields.runs, std::move(inputs),
                                 std::move(fields.values), std::move(fields.grid), x.source,
                                 fields.source});
      return;
    }
    collect(x, inputs, labels, [&](std::size_t run) {
      const auto slice = [&](const auto& all) -> FieldValues {
        const auto own = std::span(all).subspan(run * (all.size() / fields.runs));
        return std::vector(own.data(), own.data() + all.size() / fields.runs);
      };
      return Fields{1, std::visit(slice, fields.values), fields.grid,
                    message(fields.source, ", run ", run + 1)};
    });
  }

  void read_run_files(const LevelEntry& entry, const Grid& coords) {
    Array x = read_inputs(entry, entry.run_files.size());
    if (x.shape[0] != entry.run_files.size()) {
      fail(entry.place, ": ", x.source, " has ", x.shape[0], " runs, with shape ",
           shape_text(x.shape), ", but \"y\" lists ", entry.run_files.size(), " files",
           x.shape[1] == entry.run_files.size() && !entry.x_in_columns
               ? R"(. Transposing would fit: set "runs_in_columns": "x")"
               : "");
    }
    collect(x, to_doubles(std::move(x.values)), read_labels(entry, x.shape[0]),
            [&](std::size_t run) {
              return fields_.read_run(array(entry, entry.run_files[run]), entry.layout, coords);
            });
  }

  template <class FieldOfRun>
  void collect(const Array& x, const std::vector<double>& inputs, const std::vector<double>& labels,
               const FieldOfRun& field) {
    RunCollector collector;
    for (std::size_t run = 0; run < labels.size(); ++run) {
      collector.add(labels[run], std::span(inputs).subspan(run * x.shape[1], x.shape[1]),
                    field(run), message(x.source, ", run ", run + 1));
    }
    collector.move_to(dataset_, x.source);
  }

  Storage& storage_;
  FieldReader fields_;
  bool inputs_declared_;
  Dataset dataset_;
  std::size_t runs_ = 0;
};

}  // namespace

Dataset read_manifest(Storage& storage, const std::string& path) {
  const Manifest manifest = parse_manifest(read_text(*storage.open(path), path), path);
  Dataset dataset;
  if (manifest.run_table.empty()) {
    LevelReader reader(storage, manifest);
    for (const LevelEntry& entry : manifest.levels) reader.read(entry);
    dataset = reader.finish();
  } else {
    dataset = read_run_table(storage, manifest.run_table, manifest.options);
  }
  dataset.centering = manifest.centering;
  return dataset;
}

}  // namespace ifc::formats
