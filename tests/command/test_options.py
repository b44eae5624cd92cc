"""The options that a model records, and what `ifc report --validate` makes of that record."""

import json
import re
import sys
from pathlib import Path

import numpy as np
from support import LEVELS, QUICK, CommandTest

COMPATIBILITY = Path(__file__).parents[1] / "compatibility"
sys.path.append(str(COMPATIBILITY))
import make_fixtures  # noqa: E402


class Options(CommandTest):
    def recorded(self, *flags):
        self.ifc("train", ".", "-o", "m.safetensors", *flags)
        return json.loads(self.ifc("info", "m.safetensors", "--json").stdout)["options"]

    def test_every_option_has_a_flag(self):
        defaults = self.recorded()
        flags, expected = [], {}
        for key, default in defaults.items():
            flag = "--" + key.replace("_", "-")
            if isinstance(default, dict):
                flags += ["--without=" + name.replace("_", "-") for name in default]
                expected[key] = dict.fromkeys(default, False)
            elif isinstance(default, bool):
                flags.append(flag.replace("--", "--no-") if default else flag)
                expected[key] = not default
            elif isinstance(default, str):
                choices = re.search(rf"{flag} .*: (.*)", self.ifc("train", "--help").stdout)[1]
                expected[key] = next(name for name in choices.split(", ") if name != default)
                flags += [flag, expected[key]]
            elif isinstance(default, list):
                choices = re.search(rf"{flag} .*: (.*)", self.ifc("train", "--help").stdout)[1]
                expected[key] = choices.split(", ")
                flags += [flag, ",".join(expected[key])]
            else:
                expected[key] = default + 1
                flags += [flag, expected[key]]
        self.assertEqual(self.recorded(*flags), expected)
        self.ifc("validate", ".", "--folds", 2, *flags)

    def test_ranges(self):
        self.assert_refused("from 1 to 512", "train", ".", "--rank", 513, status=2)
        self.assert_refused("from 2 to", "validate", ".", "--folds", 1, status=2)
        self.assert_refused("salt", "train", ".", "--without", "salt", status=2)


class Reports(CommandTest):
    def setUp(self):
        super().setUp()
        if "built without the report page" in self.run_ifc("report", "none").stderr:
            self.skipTest("this build has no report page")

    def validation(self, model, dataset, *flags):
        self.ifc("report", model, "--validate", dataset, "--folds", 2, *flags)
        page = Path("report.html").read_text()
        payload = re.search(r'id="ifc-report">(.*?)</script>', page, re.DOTALL)[1]
        return json.loads(payload)["validation"]

    def test_validates_with_the_recorded_options(self):
        flags = "--seed", 3, "--without", "regression"
        self.train(".", *flags)
        expected = self.ifc("validate", ".", "--folds", 2, "--json", *QUICK, *flags).stdout
        self.assertEqual(self.validation("m.safetensors", "."), json.loads(expected))
        self.assertEqual(self.validation("m.safetensors", ".", *QUICK), json.loads(expected))
        other = self.validation("m.safetensors", ".", "--iterations", 50)
        self.assertNotEqual(other["model"], json.loads(expected)["model"])
        self.assertIn("other options", other["notes"][-1])

    def test_takes_the_training_runs_in_any_form_and_no_others(self):
        self.train()
        for mesh, x, y in LEVELS:
            np.savetxt(f"x{mesh}.csv", x[::-1, ::-1], "%.17g", ",", header="B,A")
            np.save(f"back{mesh}.npy", np.asfortranarray(y[::-1]))
        self.validation("m.safetensors", self.manifest("x{}.csv", "back{}.npy"))
        y = np.load("y5.npy")
        y[3, 2, 2] += 1e-9
        np.save("y5.npy", y)
        self.assert_refused("other values", "report", "m.safetensors", "--validate", "dataset.json")

    def test_a_file_of_format_1_is_held_to_what_it_records(self):
        for name, levels, keys in make_fixtures.format_1_datasets():
            with self.subTest(name):
                model = COMPATIBILITY / f"format1/{name}.safetensors"
                if name.endswith("graded"):
                    # NumPy's powers differ in the last bit from one processor to another.
                    trained = json.loads(self.ifc("info", model, "--json").stdout)["levels"]
                    for level, own in zip(levels, trained, strict=True):
                        level["mesh"] = own["label"]
                make_fixtures.write_dataset(levels, keys)
                self.validation(model, "dataset.json", *QUICK)
                for file, cause in ("y0.npy", "RMS error"), ("x0.npy", "ran from"):
                    np.save(file, np.load(file) * 1.01 + (file == "x0.npy"))
                    self.assert_refused(cause, "report", model, "--validate", "dataset.json")
