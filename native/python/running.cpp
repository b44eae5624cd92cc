#include "base/results.hpp"
#include "bindings.hpp"
#include "data/input_space.hpp"
#include "ifc/study.hpp"

namespace ifc::python {
namespace {

/// Hands the runs to an ExecutorSolver of running.py.
class PythonSolver final : public Solver {
 public:
  explicit PythonSolver(const py::object& solver) : solver_(solver) {}

  void start(const RunOrder& order) override {
    const py::gil_scoped_acquire lock;
    py::dict inputs;
    for (std::size_t i = 0; i < order.x.size(); ++i) {
      const InputInfo& input = order.inputs[i];
      const std::string word = value_text(input, order.x[i]);
      const bool is_whole = input.kind != InputKind::real && input.kind != InputKind::periodic &&
                            order.x[i] == std::floor(order.x[i]);
      inputs[py::str(input.name)] = word != message(order.x[i]) ? py::object(py::str(word))
                                    : is_whole ? py::object(py::int_(py::float_(order.x[i])))
                                               : py::object(py::float_(order.x[i]));
    }
    const auto refusal = solver_.attr("start")(order.id, inputs, order.label, order.result.string(),
                                               order.log.string());
    if (!refusal.is_none()) fail(refusal.cast<std::string>());
  }

  std::vector<RunOutcome> wait(double seconds) override {
    const py::gil_scoped_acquire lock;
    std::vector<RunOutcome> outcomes;
    for (const py::handle item : solver_.attr("wait")(seconds)) {
      const auto [id, kind, took, reason, result] =
          item.cast<std::tuple<std::string, int, double, std::string, std::string>>();
      outcomes.push_back({id, static_cast<RunOutcome::Kind>(kind), took, reason, result});
    }
    return outcomes;
  }

  bool is_interrupted() override {
    const py::gil_scoped_acquire lock;
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    return false;
  }

  void stop() override {
    const py::gil_scoped_acquire lock;
    solver_.attr("stop")();
  }

 private:
  const py::object& solver_;
};

std::string run(const std::string& path, const std::string& settings, const py::object& solver,
                const py::function& fitted, const py::function& note, const py::function& report) {
  const auto options = options_from<RunOptions>(settings);
  PythonSolver adapter(solver);
  const auto locked = [](const py::function& function, const auto&... arguments) {
    const py::gil_scoped_acquire lock;
    function(arguments...);
  };
  const StudyWatch watch{[&](const RunOrder& order, const RunOutcome& outcome) {
                           if (outcome.kind == RunOutcome::failed)
                             locked(note, note_on_failure(order, outcome));
                         },
                         [&](const Model& model, const StudyPoint& point) {
                           locked(fitted, Model(model), to_text(point));
                         },
                         [&](const std::string& text) { locked(note, text); },
                         [&](double fraction) { locked(report, fraction); }};
  return to_json(unlocked([&] { return run_study(path, options, adapter, watch); }));
}

}  // namespace

void bind_running(py::module_& module) {
  module.def("run", &run);
  module.def("run_table_text", [](const std::string& json) {
    Design design;
    read_json(parse_json(json), "design", design);
    return run_table_text(design);
  });
}

}  // namespace ifc::python
