#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <chrono>
#include <deque>
#include <span>

#include "base/results.hpp"
#include "data/match_names.hpp"
#include "formats/manifest.hpp"
#include "ifc/files.hpp"
#include "ifc/pack.hpp"
#include "ifc/quantities.hpp"
#include "ifc/thread_pool.hpp"
#include "model/evaluation.hpp"

// ifc_surrogate._core. Options and results cross as JSON, and arrays as buffers that the caller
// made, so this depends on no version of NumPy. Whatever takes time runs without the GIL.
namespace ifc::python {
namespace {

namespace py = pybind11;

/// The numbers of a C-contiguous array, which stay in place for as long as this lives.
class Numbers {
 public:
  explicit Numbers(const py::handle& array, bool writable = false) {
    const int flags = PyBUF_C_CONTIGUOUS | PyBUF_FORMAT | (writable ? PyBUF_WRITABLE : 0);
    if (!array.is_none() && PyObject_GetBuffer(array.ptr(), &buffer_, flags) != 0)
      throw py::error_already_set();
  }
  Numbers(const Numbers&) = delete;
  Numbers& operator=(const Numbers&) = delete;
  ~Numbers() { PyBuffer_Release(&buffer_); }

  [[nodiscard]] bool is_float() const { return buffer_.itemsize == sizeof(float); }

  /// Empty for None.
  template <class Value>
  [[nodiscard]] std::span<Value> as() const {
    if (buffer_.obj == nullptr) return {};
    if (buffer_.format != py::format_descriptor<std::remove_const_t<Value>>::format())
      fail("an array has the wrong type of number");
    return {static_cast<Value*>(buffer_.buf),
            static_cast<std::size_t>(buffer_.len) / sizeof(Value)};
  }

  [[nodiscard]] ArrayView view() const {
    const std::vector<std::size_t> shape(buffer_.shape, buffer_.shape + buffer_.ndim);
    return is_float() ? ArrayView{as<const float>(), shape} : ArrayView{as<const double>(), shape};
  }

 private:
  Py_buffer buffer_{};
};

/// Lends its numbers to an array, which keeps it alive.
struct Doubles {
  std::vector<double> values;
};

template <class Work>
auto unlocked(const Work& work) {
  const py::gil_scoped_release release;
  return work();
}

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
                        outside.points_outside);
}

/// Steps a Trainer or a Validator to its end. Now and then it reports, and lets Ctrl-C in.
void run_steps(auto& job, const py::function& report) {
  using Clock = std::chrono::steady_clock;
  constexpr auto kPause = std::chrono::milliseconds(50);
  bool more = true;
  while (more) {
    unlocked([&] {
      for (const auto end = Clock::now() + kPause; more && Clock::now() < end;) more = job.step();
    });
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    report(more ? job.progress().fraction : 1.0);
  }
}

Dataset dataset_of(const std::vector<py::dict>& levels, const std::string& centering,
                   const Names& inputs, const Names& channels, const std::string& bounds) {
  DatasetView view{
      {}, {}, inputs, channels, formats::parse_bounds(parse_json(bounds), "the dataset")};
  read_json(parse_json(centering), "centering", view.centering);
  std::deque<Numbers> arrays;
  for (const py::dict& level : levels) {
    const auto array = [&](const char* key) { return arrays.emplace_back(level[key]).view(); };
    LevelView& own = view.levels.emplace_back(
        LevelView{{}, level["labels"].cast<std::vector<double>>(), array("x"), array("y")});
    read_json(Json(level["kind"].cast<std::string>()), "kind", own.fidelity_kind);
    if (level.contains("coords")) own.coords = array("coords");
    if (level.contains("cells")) own.cell_table = array("cells");
    own.extent = level["extent"].cast<std::vector<double>>();
    own.axes = level["axes"].cast<Names>();
  }
  return unlocked([&] { return make_dataset(view); });
}

void bind_dataset(py::module_& module) {
  py::class_<Dataset>(module, "Dataset")
      .def(py::init(&dataset_of))
      .def_static("read",
                  [](const std::string& path) {
                    return unlocked([&] { return read_dataset(std::filesystem::path(path)); });
                  })
      .def("drop_nonfinite", &drop_nonfinite_runs);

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
      if (!value.is_none()) *member = py::float_(py::reinterpret_borrow<py::object>(value));
    }
    return chosen_label(model.info(), options);
  } catch (const Error& fault) {
    throw py::type_error(fault.what());
  }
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
      .def("file",
           [](const Model& model) { return bytes_of(unlocked([&] { return model.save(); })); })
      .def("pack",
           [](const Model& model, const std::string& settings) {
             return bytes_of(
                 unlocked([&] { return pack(model, options_from<PackOptions>(settings)); }));
           })
      .def("find_inputs",
           [](const Model& model, const Names& keys) {
             return find_names(names_of(model.info().inputs), keys, "the query");
           })
      .def("column_warnings",
           [](const Model& model, const Dataset& truth) {
             return find_columns(model.info(), truth).warnings;
           })
      .def(
          "evaluate",
          [](const Model& model, const Dataset& truth) {
            return as_json_text(evaluate(model, truth));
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

Workspace workspace_of(const Model& model, const std::optional<std::vector<std::size_t>>& shape,
                       const py::handle& coords, std::size_t batch, bool derived) {
  const Numbers points(coords);
  const auto values = points.as<const double>();
  const Grid grid{shape.value_or(std::vector<std::size_t>()), {values.begin(), values.end()}};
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
  bind_dataset(module);
  bind_model(module);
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
