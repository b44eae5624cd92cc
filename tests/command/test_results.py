"""What each subcommand gives, read back by other software."""

import base64
import csv
import gzip
import io
import json
import re
from pathlib import Path

import numpy as np
from support import INPUTS, LEVELS, QUICK, CommandTest, field, on_grid, relative_error

QUERY = np.array([[0.4, 0.3], [0.6, 0.5], [0.5, 0.7]])


def vtk_array(path, name):
    file = Path(path).read_bytes()
    start = re.search(rb"\n%b (?:1 )?(\d+) double\n" % name, file)
    count = int(start[1]) * (3 if name == b"POINTS" else 1)
    return np.frombuffer(file, ">f8", count, start.end())


class Results(CommandTest):
    def setUp(self):
        super().setUp()
        np.save("query.npy", QUERY)

    def test_prediction_on_any_grid(self):
        self.train()
        self.assertLess(relative_error(self.predict("--x", "query.npy"), on_grid(QUERY, 9)), 0.01)
        y = self.predict("--x", "query.npy", "--mesh", "inf", "--shape", "20x7", "--std", "s.npy")
        self.assertLess(relative_error(y, on_grid(QUERY, np.inf, (20, 7))), 0.02)
        self.assertEqual(np.load("s.npy").shape, y.shape)
        self.assertGreater(np.load("s.npy").mean(), 0)

    def test_inputs_by_position_or_by_name(self):
        self.train()
        np.save("many.npy", np.tile(QUERY, (25, 1)))
        expected = self.predict("--x", "many.npy")[-3:-1]
        Path("named.csv").write_text("b,time,a\n0.3,1,0.4\n0.5,2,0.6\n")
        for flags in ("--x", "named.csv"), ("--at", "0.4,0.3", "--at", "b=0.5,a=0.6"):
            np.testing.assert_allclose(self.predict(*flags), expected, rtol=1e-6)
        np.save("transposed.npy", QUERY.T)
        for cause, *flags in [
            ("Transposing", "--x", "transposed.npy"),
            ('the inputs are "a", "b"', "--at", "a=1,c=2"),
            ('"b" is missing', "--at", "1,nan"),
            ("use --mesh", "--at", "1,1", "--spacing", 0.1),
            ("past the limit", "--at", "1,1", "--shape", "100000x100000"),
            ("one to three lengths", "--at", "1,1", "--shape", "8x"),
            (r"\.npy, \.csv, \.vtu, \.vtk or \.pvd", "--at", "1,1", "-o", "y.xlsx"),
        ]:
            self.assert_refused(cause, "predict", "m.safetensors", *flags)

    def test_extrapolation_is_answered_and_flagged(self):
        self.train()
        inside = self.ifc("predict", "m.safetensors", "--at", "0.5,0.5", "--mesh", 7)
        self.assertEqual(inside.stderr, "")
        outside = self.ifc("predict", "m.safetensors", "--at", "0.5,3", "--mesh", 40)
        self.assertRegex(outside.stderr, "(?s)b = 3 .*mesh 40 is beyond the trained mesh 5 to 9")
        self.assertEqual(len(outside.stdout.splitlines()), 1 + 9 * 11)

    def test_csv_and_vtk_hold_the_same_values(self):
        self.train()
        y = self.predict("--x", "query.npy")
        for name in "out.csv", "out.vtk":
            self.ifc("predict", "m.safetensors", "--x", "query.npy", "-o", name)
        run, i, j, value = np.loadtxt("out.csv", delimiter=",", skiprows=1, unpack=True)
        self.assertEqual(len(value), y.size)
        np.testing.assert_array_equal(y[run.astype(int) - 1, i.astype(int), j.astype(int)], value)
        self.assertIn(b"DIMENSIONS 11 9 1", Path("out.vtk").read_bytes())
        np.testing.assert_array_equal(vtk_array("out.vtk", b"value_run2"), y[1].ravel())

    def test_a_mesh_for_each_level_with_channels_whose_names_stay_text(self):
        random = np.random.default_rng(1)
        names = ["=1+1", 'p, "static"']
        levels = []
        for mesh, x, _ in LEVELS:
            nodes = random.uniform(0, 1, (8 * mesh**2, 2))
            y = field(x, mesh, *nodes.T)
            np.savez(f"{mesh}.npz", x=x, y=np.stack([y, 1e5 * y], -1), coords=nodes)
            levels.append(
                {"spacing": 1 / mesh} | {k: f"{mesh}.npz:{k}" for k in ("x", "y", "coords")}
            )
        Path("mesh.json").write_text(json.dumps({"channels": names, "levels": levels}))
        self.train("mesh.json")
        nodes = random.uniform(0.2, 0.8, (10, 2))
        np.savetxt("nodes.txt", nodes)
        flags = "--at", "0.4,0.3", "--coords", "nodes.txt", "--spacing", 1 / 9
        y = self.predict(*flags)
        self.assertLess(relative_error(y[:, 0], field(QUERY[0], 9, *nodes.T)), 0.01)

        np.savetxt("solver.txt", np.c_[nodes[:, ::-1], np.zeros(10), y[0, 0]], header="y x z u")
        np.testing.assert_array_equal(self.predict(*flags[:3], "solver.txt", *flags[4:]), y)

        header = next(csv.reader(io.StringIO(self.ifc("predict", "m.safetensors", *flags).stdout)))
        self.assertEqual(header, ["run", "x", "y", "'=1+1", names[1]])
        self.ifc("predict", "m.safetensors", *flags, "-o", "out.vtk")
        np.testing.assert_array_equal(vtk_array("out.vtk", b"POINTS").reshape(-1, 3)[:, :2], nodes)
        np.testing.assert_array_equal(vtk_array("out.vtk", b"p,%20%22static%22"), y[0, 1])

    def test_scalar_outputs(self):
        rows = [f"{a},{b},{m},{field([a, b], m, 1, 1)[0]}" for m, x, _ in LEVELS for a, b in x]
        Path("runs.csv").write_text("\n".join(["a,b,mesh,output", *rows]))
        self.train("runs.csv")
        y = self.predict("--x", "query.npy")
        self.assertLess(relative_error(y, field(QUERY, 9, 1, 1)), 0.01)

    def test_eval_agrees_with_numpy(self):
        self.train()
        np.save("truth.npy", on_grid(QUERY, 9))
        Path("test.json").write_text(
            '{"levels": [{"mesh": 9, "x": "query.npy", "y": "truth.npy"}]}'
        )
        error = relative_error(self.predict("--x", "query.npy"), np.load("truth.npy"))
        result = json.loads(self.ifc("eval", "m.safetensors", "test.json", "--json").stdout)
        self.assertAlmostEqual(result["levels"][0]["overall"]["relative"] / error, 1, places=2)
        self.assertIn(
            f"{100 * error:.3g}"[:-1], self.ifc("eval", "m.safetensors", "test.json").stdout
        )

    def test_eval_matches_names_as_predict_does(self):
        self.train()
        expected = self.ifc("eval", "m.safetensors", ".").stdout
        for mesh, x, _ in LEVELS:
            np.save(f"swapped{mesh}.npy", x[:, ::-1])
        swapped = self.manifest("swapped{}.npy", "y{}.npy", inputs=["B [mm]", "A"])
        self.assertEqual(self.ifc("eval", "m.safetensors", swapped).stdout, expected)
        renamed = self.manifest("x{}.npy", "y{}.npy", inputs=["p", "q"])
        self.assertIn("in that order", self.ifc("eval", "m.safetensors", renamed).stderr)
        doubtful = self.manifest("x{}.npy", "y{}.npy", inputs=["a [m]", "a [s]"])
        self.assert_refused("rename one", "eval", "m.safetensors", doubtful)

    def test_eval_compares_the_solver_with_itself(self):
        self.train()
        for mesh in 5, 9:
            np.save(f"truth{mesh}.npy", on_grid(QUERY, mesh, (6, 6)))
        gap = relative_error(np.load("truth5.npy"), np.load("truth9.npy"))
        text = self.ifc("eval", "m.safetensors", self.manifest("query.npy", "truth{}.npy")).stdout
        self.assertRegex(text, f"(?s)solver's own error.* 5 +{100 * gap:.3g}%")

    def test_info_says_what_the_model_is_made_of(self):
        self.train()
        parts = json.loads(self.ifc("info", "m.safetensors", "--json").stdout)["made_of"]
        self.assertIn("kernel regression", parts[0])
        lines = r"\s+".join(map(re.escape, ["Made of", *parts]))
        self.assertRegex(self.ifc("info", "m.safetensors").stdout, lines)

    def test_validate(self):
        result = json.loads(self.ifc("validate", ".", *QUICK, "--json").stdout)
        np.testing.assert_array_equal(
            sorted(r["x"] for r in result["runs"]), sorted(INPUTS[:5].tolist())
        )
        self.assertIn("in 2 folds", self.ifc("validate", ".", *QUICK, "--folds", 2).stdout)

    def test_simulate_reproduces_a_written_dataset(self):
        study = "dataset", "heat", "-o", "heat", "--meshes", "8,12", "--runs", "6,2"
        self.ifc(*study, "--test-runs", 3)
        self.ifc("simulate", "heat", "--mesh", 12, "--x", "heat/test_x12.npy", "-o", "y.npy")
        np.testing.assert_array_equal(np.load("y.npy"), np.load("heat/test_y12.npy"))
        self.train("heat")
        self.assert_refused("heat is not empty", *study)

    def test_report(self):
        name = "</script><b>__IFC_REPORT__"
        dataset = Path(self.manifest("x{}.npy", "y{}.npy", inputs=["a", name])).resolve()
        self.train(dataset)
        done = self.run_ifc("report", "m.safetensors", dataset, "--validate", dataset, *QUICK)
        if "built without the report page" in done.stderr:
            self.skipTest("this build has no report page")
        self.assertEqual(done.returncode, 0, done.stderr)
        page = Path("report.html").read_text()
        payload = json.loads(re.search(r'id="ifc-report">(.*?)</script>', page, re.DOTALL)[1])
        self.ifc("pack", "m.safetensors", "-o", "small.safetensors")
        packed = Path("small.safetensors").read_bytes()
        self.assertEqual(gzip.decompress(base64.b64decode(payload["model"])), packed)
        self.assertEqual(len(payload["evaluation"]["levels"]), 2)
        self.assertEqual(len(payload["validation"]["runs"]), 5)
        self.assertNotIn(dataset.parent.name, page)

        self.manifest("x{}.npy", "y{}.npy", name="channel.json", channels=[name])
        self.train("channel.json")
        self.ifc("report", "m.safetensors", "channel.json")
        self.assertNotIn("</script><b>", Path("report.html").read_text())
        wrong = self.manifest("x9.npy", "y9.npy")
        self.assert_refused("not the training set", "report", "m.safetensors", "--validate", wrong)

    def test_usage(self):
        for command in re.findall(r"^  (\w+)  ", self.ifc("--help").stdout, re.MULTILINE):
            self.assertIn(f"Examples:\n  ifc {command} ", self.ifc(command, "--help").stdout)
        self.assert_refused('no subcommand "trian"', "trian", ".", status=2)
        self.assert_refused("DATASET is required", "train", status=2)
        self.assert_refused("not a whole number", "train", ".", "--rank", "-3", status=2)
        self.assert_refused("gpode", "train", ".", "--model", "best")
