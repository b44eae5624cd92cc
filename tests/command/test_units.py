"""Units and titles, from the dataset to what the command prints."""

import csv
import io
from pathlib import Path

import numpy as np
from support import LEVELS, CommandTest

PREDICT = ("predict", "m.safetensors", "--at", "0.3,0.6")


def header_of(text):
    return next(csv.reader(io.StringIO(text)))


class Units(CommandTest):
    def described(self, **keys):
        for mesh, _, y in LEVELS:
            np.save(f"T{mesh}.npy", y[:, None])
        keys = {"channels": ["T"], "axes": ["x", "y"], "extent": [[0, 1], [0, 1]], **keys}
        return self.manifest("x{}.npy", "T{}.npy", **keys)

    def test_they_reach_the_tables_and_leave_the_numbers_alone(self):
        self.train(self.described())
        plain = self.predict("--at", "0.3,0.6")
        self.train(self.described(units={"a": "kN", "T": "K", "x": "mm"}, titles={"a": "Pull"}))
        np.testing.assert_array_equal(self.predict("--at", "0.3,0.6"), plain)
        self.assertIn("a [kN]", self.ifc("info", "m.safetensors").stdout)
        self.assertRegex(self.ifc("eval", "m.safetensors", "other.json").stdout, r"\bK\b")
        header = header_of(self.ifc(*PREDICT).stdout)
        self.assertEqual(header, ["run", "x [mm]", "y [mm]", "T [K]"])
        self.assertIn("a = 2 kN", self.ifc(*PREDICT[:3], "2,0.6").stderr)

    def test_a_quantity_has_a_unit_only_where_that_is_certain(self):
        self.train(self.described(units={"a": "kN", "T": "K", "x": "mm"}))
        units = {
            "max(T)": " [K]",
            "max(T) - min(T)": " [K]",
            "integral(T)": " [K mm^2]",
            "mean(T) / a": " [K kN^-1]",
            "max(T) / min(T)": "",
            "max(T) - 273.15": "",
            "max(T) + a": "",
            "max(T) * b": "",
        }
        flags = [word for text in units for word in ("--quantity", text)]
        header = header_of(
            self.ifc(*PREDICT, *flags, "--quantity", "hot [C] = max(T) - 273").stdout
        )
        self.assertEqual(header[-9:], [*(text + unit for text, unit in units.items()), "hot [C]"])

    def test_a_row_of_units_is_read(self):
        rows = [
            f"{a},{b},{m},{y.max()}" for m, x, ys in LEVELS for (a, b), y in zip(x, ys, strict=True)
        ]
        Path("runs.csv").write_text("\n".join(["a,b,mesh,peak", "kN,-,,MPa", *rows]))
        Path("other.json").write_text('{"runs": "runs.csv", "outputs": ["peak"]}')
        self.train("other.json")
        info = self.ifc("info", "m.safetensors").stdout
        self.assertRegex(info, r"a \[kN\]")
        self.assertRegex(info, r"RMS \[MPa\]")
        self.assertNotIn("[-]", info)

    def test_brackets_that_say_which_one_is_meant_are_no_unit(self):
        self.train(
            self.described(inputs=["T(inlet)", "u[0]"], units={"T(inlet)": "K", "u[0]": "m/s"})
        )
        self.assertRegex(
            self.ifc("info", "m.safetensors").stdout, r"T\(inlet\) \[K\][\s\S]*u\[0\] \[m/s\]"
        )

    def test_a_lone_bracket_is_no_unit(self):
        self.train(self.described(inputs=["a)", "b]"], units={"T": "K"}))
        self.assertRegex(self.ifc("info", "m.safetensors").stdout, r"\n  a\) +0\.")

    def test_a_unit_that_contradicts_a_name_is_refused_and_a_stray_one_is_named(self):
        manifest = self.described(inputs=["gap [mm]", "b"], units={"gap": "m"})
        self.assert_refused(
            '"m".*"mm".*Nothing is converted', "train", manifest, "-o", "m.safetensors"
        )
        done = self.ifc("train", self.described(units={"p": "Pa"}), "-o", "m.safetensors", "--fast")
        self.assertIn('"p" is not used', done.stderr)
        self.assert_refused("units", "train", self.described(units={"a": 3}), "-o", "n.safetensors")
