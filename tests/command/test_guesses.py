"""What the command says of its guesses, and how they are undone."""

import json
import shutil
from pathlib import Path

import numpy as np
from support import INPUTS, LEVELS, QUICK, CommandTest, on_grid


class Guesses(CommandTest):
    def info(self):
        return json.loads(self.ifc("info", "m.safetensors", "--json").stdout)

    def test_a_refusal_names_trust_which_undoes_it(self):
        np.save("y9.npy", 1e6 * LEVELS[1][2])
        self.assert_refused("same units.*--trust units", "train", ".", "-o", "m.safetensors")
        self.assert_refused("same units", "train", ".", "--trust", "axes,runs")
        self.train(".", "--trust", "units")
        self.train(self.manifest("x{}.npy", "y{}.npy", trust=["units"]))
        self.assertIn("the units are trusted", self.ifc("info", "m.safetensors").stdout)
        self.ifc("validate", "other.json", "--folds", 2, *QUICK)
        wrong = self.manifest("x{}.npy", "y{}.npy", trust=["unit"])
        self.assert_refused("other.json.*trust.*units", "train", wrong)

    def test_the_account_is_printed_and_kept_without_folders(self):
        y = LEVELS[0][2].copy()
        y[[7, 9]] = 1e30
        y[11, 0, 0] = np.nan
        np.save("y5.npy", y)
        shutil.copytree(".", "secret")
        dataset = Path("secret").resolve()
        done = self.ifc("train", dataset, "-o", "m.safetensors", "--drop-nonfinite", *QUICK)
        kept = self.ifc("info", "m.safetensors").stdout
        for text in ("left out 2", "row 8 of x5.npy", "row 10 of x5.npy", "dropped run 12"):
            self.assertIn(text, done.stdout)
            self.assertIn(text, kept)
        self.assertIn("--trust runs", done.stderr)
        self.assertNotIn(b"secret", Path("m.safetensors").read_bytes())
        outliers = self.info()["outliers"]
        self.assertEqual([outlier["verdict"] for outlier in outliers], ["absurd", "absurd"])
        np.testing.assert_allclose([outlier["x"] for outlier in outliers], INPUTS[[7, 9]])

    def test_an_outlier_of_a_table_is_named_by_its_file_or_its_line(self):
        files, scalars = ["a,b,mesh,file"], ["a,b,mesh,output"]
        for mesh, x, y in LEVELS:
            for k, ((a, b), field) in enumerate(zip(x, y, strict=True)):
                field = field * (1e30 if (mesh, k) == (9, 1) else 1)
                np.save(f"r{mesh}_{k}.npy", field)
                files.append(f"{a},{b},{mesh},r{mesh}_{k}.npy")
                scalars.append(f"{a},{b},{mesh},{field.mean()}")
        for rows, name in ((files, "r9_1.npy"), (scalars, "runs.csv, line 19")):
            Path("runs.csv").write_text("\n".join(rows))
            self.train(Path("runs.csv").resolve())
            self.assertEqual([outlier["source"] for outlier in self.info()["outliers"]], [name])

    def test_a_query_near_a_doubtful_run_is_flagged(self):
        x = np.vstack([INPUTS, [1.1, 1.1]])
        y = on_grid(x, 5)
        y[-1] *= 100
        np.save("x5.npy", x)
        np.save("y5.npy", y)
        self.train()
        for a, flagged in ((1.05, True), (0.4, False)):
            np.save("query.npy", [[a, a]])
            done = self.ifc("predict", "m.safetensors", "--x", "query.npy", "-o", "out.npy")
            self.assertEqual("no other bears out" in done.stderr, flagged)
