#include <deque>
#include <span>

#include "base/results.hpp"
#include "base/stopwatch.hpp"
#include "bindings.hpp"
#include "data/input_space.hpp"
#include "field_writer.hpp"
#include "ifc/files.hpp"
#include "ifc/pack.hpp"
#include "ifc/quantities.hpp"
#include "ifc/thread_pool.hpp"
#include "model/evaluation.hpp"
#include "space/geometry.hpp"

// ifc_surrogate._core. Options and results cross as JSON, and arrays as buffers that the caller
// made, so this depends on no version of NumPy. Whatever takes time runs without the GIL.
namespace ifc::python {
namespace {

/// Lends its numbers to an array, which keeps it alive.
struct Doubles {
  std::vector<double> values;
};

py::bytes bytes_of(const auto& values) {
  const auto bytes = std::as_bytes(std::span(values));
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

py::tuple arrays_of(const Grid& grid) {
  return py::make_tuple(bytes_of(grid.coords), bytes_of(grid.corners), bytes_of(grid.cells.types),
                        bytes_of(grid.cells.nodes), bytes_of(grid.cells.ends));
}

py::tuple flags_of(const Extrapolation& outside) {
  return py::make_tuple(outside.runs_outside_inputs, outside.beyond_fidelities,
                        outside.points_outside, outside.runs_near_outliers, outside.times_outside);
}

/// Steps a Trainer or a Validator to its end. Now and then it reports, and lets Ctrl-C in.
void run_steps(auto& job, const py::function& report) {
  constexpr double kPause = 0.05;
  bool more = true;
  while (more) {
    unlocked([&] {
      for (const Stopwatch stopwatch; more && stopwatch.seconds() < kPause;) more = job.step();
    });
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    report(more ? job.progress().fraction : 1.0);
  }
}

void bind_studies(py::module_& module) {
  module.def("train", [](const Dataset& dataset, const std::string& settings, std::size_t threads,
                         const py::function& report) {
    ThreadPool pool(threads);
    auto options = options_from<TrainOptions>(settings);
    options.executor = &pool;
    Trainer trainer = unlocked([&] { return Trainer(borrowed(dataset), options); });
    run_steps(trainer, report);
    return unlocked([&] { return trainer.model(); });
  });
  module.def("validate", [](const Dataset& dataset, const std::string& settings,
                            std::size_t threads, const py::function& report) {
    ThreadPool pool(threads);
    auto options = options_from<ValidateOptions>(settings);
    options.training.executor = &pool;
    Validator validator = unlocked([&] { return Validator(dataset, options); });
    run_steps(validator, report);
    return to_json(validator.result());
  });
  module.def("plan", [](const std::string& settings) {
    return as_json_text(plan(options_from<PlanOptions>(settings)));
  });
}

bool is_real(const py::handle& value) {
  if (PyFloat_Check(value.ptr()) || PyLong_Check(value.ptr())) return true;
  // NumPy would drop an imaginary part with only a warning.
  return py::hasattr(value, "__float__") &&
         py::module_::import("numpy").attr("isrealobj")(value).cast<bool>();
}

/// JSON has no infinity, so these options cross as a dict.
double label_of(const Model& model, const py::dict& given) {
  LabelOptions options;
  try {
    for (const auto& [key, value] : given) {
      std::optional<double>* member = nullptr;
      for_each_field(options, [&, name = key.cast<std::string>()](const Field& field, auto& own) {
        if (name == field.key) member = &own;
      });
      if (member == nullptr) fail("there is no option \"", key.cast<std::string>(), "\"");
      if (value.is_none()) continue;
      if (!py::isinstance<py::str>(value) && !is_real(value)) {
        fail(key.cast<std::string>(), " must be a real number. The nodes to predict on are coords");
      }
      *member = py::float_(py::reinterpret_borrow<py::object>(value));
    }
    return chosen_label(model.info(), options);
  } catch (const Error& fault) {
    throw py::type_error(fault.what());
  }
}

using Lengths = std::optional<std::vector<std::size_t>>;

Grid grid_of(const std::vector<std::size_t>& shape, const py::handle& coords) {
  const Numbers points(coords);
  const auto values = points.as<const double>();
  return {shape, {values.begin(), values.end()}};
}

/// One run's fields, on the workspace's grid and at its times.
void write_fields(const Model& model, Workspace& workspace, const py::handle& x,
                  const Lengths& shape, const py::handle& coords, bool derived,
                  const py::handle& values, const std::string& path) {
  const ModelInfo& info = model.info();
  const BoundingBox box = FieldSpace{info}.domain();
  command::FieldSet fields{1,
                           shape ? with_axes_of(info.grid, box, grid_of(*shape, coords))
                                 : workspace.mesh(Numbers(x).as<const double>()),
                           derived ? FieldSpace{info}.names() : info.channels, info.centering};
  if (info.is_series()) fields.times.assign(workspace.times().begin(), workspace.times().end());
  // Without an extent it would be written as a picture, whose first axis is not x.
  Grid& grid = fields.grid;
  while (!grid.unstructured() && grid.extent.size() < 2 * grid.dimensions())
    grid.extent.insert(grid.extent.end(), {0, 1});
  const Numbers field(values);
  unlocked([&, numbers = field.as<const double>()] {
    std::deque<AtomicFile> files;
    const command::FieldWriter write = command::open_field_writer(
        [&](const std::string& own) -> AtomicFile& { return files.emplace_back(own); }, path,
        fields);
    for (std::size_t k = 0; k < fields.instants(); ++k)
      write(k, numbers.subspan(k * fields.field_size(), fields.field_size()));
    for (AtomicFile& file : files) file.commit();
  });
}

void bind_model(py::module_& module) {
  const auto no_gil = py::call_guard<py::gil_scoped_release>();
  py::class_<Model>(module, "Model")
      .def(py::init([](const py::buffer& file) {
        const Numbers bytes(file);
        const auto contents = std::as_bytes(bytes.as<const std::uint8_t>());
        return unlocked([&] { return Model::load(contents); });
      }))
      .def_static(
          "read", [](const std::string& path) { return load_model(path); }, no_gil)
      .def(
          "write", [](const Model& model, const std::string& path) { save_model(model, path); },
          no_gil)
      .def("info", [](const Model& model) { return to_json(model.info()); })
      .def("columns", [](const Model& model) { return columns_of(model.info()); })
      .def("category_value",
           [](const Model& model, std::size_t place, const std::string& word) {
             return category_value(model.info().inputs.at(place), word);
           })
      .def("file",
           [](const Model& model) { return bytes_of(unlocked([&] { return model.save(); })); })
      .def("pack",
           [](const Model& model, const std::string& settings) {
             return bytes_of(
                 unlocked([&] { return pack(model, options_from<PackOptions>(settings)); }));
           })
      .def("write_fields", &write_fields)
      .def("column_warnings",
           [](const Model& model, const Dataset& truth) {
             return find_columns(model.info(), truth).warnings;
           })
      .def(
          "evaluate",
          [](const Model& model, const Dataset& truth) {
            return to_json(evaluate(model, truth), model.info());
          },
          no_gil)
      .def(
          "sensitivity",
          [](const Model& model, const std::string& settings, double label) {
            return as_json_text(
                sensitivity(model, options_from<SensitivityOptions>(settings), label));
          },
          no_gil)
      .def(
          "suggest",
          [](const Model& model, const Dataset& dataset, const std::string& settings) {
            return as_json_text(suggest(model, dataset, options_from<SuggestOptions>(settings)));
          },
          no_gil)
      .def("label", &label_of)
      .def("draw",
           [](const Model& model, const py::handle& x, double label, const std::string& settings) {
             const Numbers inputs(x);
             const auto values = inputs.as<const double>();
             const auto options = options_from<DrawOptions>(settings);
             return std::pair(
                 options.count,
                 Doubles{unlocked([&] { return draw_fields(model, values, label, options); })});
           });
}

template <class Predictor, class Real>
Extrapolation predict_as(Predictor& predictor, const Numbers& x, double label, const Numbers& y,
                         const Numbers& deviation) {
  const auto arrays = std::tuple(x.as<const double>(), y.as<Real>(), deviation.as<Real>());
  return unlocked([&] {
    return predictor.predict(std::get<0>(arrays), label, std::get<1>(arrays), std::get<2>(arrays));
  });
}

/// What a Workspace and Quantities have in common.
template <class Predictor>
py::class_<Predictor> bind_predictor(py::module_& module, const char* name) {
  return py::class_<Predictor>(module, name)
      .def("set_times",
           [](Predictor& predictor, const py::handle& times) {
             predictor.set_times(Numbers(times).as<const double>());
           })
      .def("time_count", [](const Predictor& predictor) { return predictor.times().size(); })
      .def("predict",
           [](Predictor& predictor, const py::handle& x, double label, const py::handle& y,
              const py::handle& deviation) {
             const Numbers values(y, true);
             auto fill = predict_as<Predictor, double>;
             if constexpr (std::same_as<Predictor, Workspace>) {
               if (values.is_float()) fill = predict_as<Predictor, float>;
             }
             return flags_of(fill(predictor, Numbers(x), label, values, Numbers(deviation, true)));
           })
      .def("jacobian",
           [](Predictor& predictor, const py::handle& x, double label, const py::handle& slopes) {
             const Numbers inputs(x);
             const Numbers result(slopes, true);
             unlocked([&, from = inputs.as<const double>(), to = result.as<double>()] {
               predictor.jacobian(from, label, to);
             });
           });
}

Workspace workspace_of(const Model& model, const Lengths& shape, const py::handle& coords,
                       std::size_t batch, bool derived) {
  const Grid grid = shape ? grid_of(*shape, coords) : Grid();
  return unlocked([&] {
    return Workspace(model, shape ? grid : model.info().grid, batch,
                     derived ? Derived::all : Derived::as_trained);
  });
}

}  // namespace

PYBIND11_MODULE(_core, module) {
  module.attr("version") = IFC_VERSION;
  py::register_exception<Error>(module, "Error", PyExc_ValueError);
  py::class_<Doubles>(module, "Doubles", py::buffer_protocol()).def_buffer([](Doubles& own) {
    return py::buffer_info(own.values.data(), static_cast<py::ssize_t>(own.values.size()));
  });
  bind_datasets(module);
  bind_studies(module);
  bind_model(module);
  bind_running(module);
  bind_predictor<Workspace>(module, "Workspace")
      .def(py::init(&workspace_of))
      .def("mesh", [](Workspace& workspace, const py::handle& x) {
        return arrays_of(workspace.mesh(Numbers(x).as<const double>()));
      });
  bind_predictor<Quantities>(module, "Quantities")
      .def(py::init([](const Model& model, const Names& texts) {
        return unlocked([&] { return Quantities(model, texts); });
      }));
}

}  // namespace ifc::python
