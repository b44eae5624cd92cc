"""The loop: plan, train, ask, suggest."""

import csv
import io
from pathlib import Path

import numpy as np
from support import CommandTest, on_grid

PLAN = ("plan", "--ranges", "a=0..1,b=0..1", "--mesh", "5,9", "--runs", "14,4")


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def solve_and_list(rows):
    with open("runs.csv", "w", newline="") as file:
        table = csv.DictWriter(file, ["a", "b", "mesh", "file", "cost"])
        table.writeheader()
        for n, row in enumerate(rows):
            np.save(f"{n}.npy", on_grid([float(row["a"]), float(row["b"])], int(row["mesh"]))[0])
            table.writerow({**row, "file": f"{n}.npy", "cost": int(row["mesh"]) ** 3})


class Decisions(CommandTest):
    def test_a_plan_is_filled_in_trained_on_and_grown(self):
        self.ifc(*PLAN, "-o", "runs.csv")
        self.assert_refused("exists", *PLAN, "-o", "runs.csv")
        self.assert_refused("file", "train", "runs.csv", "-o", "m.safetensors")
        rows = rows_of(Path("runs.csv").read_text())
        solve_and_list(rows)
        done = self.ifc("suggest", "runs.csv", "--budget", 2000)
        self.assertRegex(done.stderr, r"cost column[\s\S]*remove about \d+% of the error at mesh 9")
        more = rows_of(done.stdout)
        self.assertTrue(2000 - 125 < sum(int(row["mesh"]) ** 3 for row in more) <= 2000)
        self.assert_refused("0.npy", "suggest", "runs.csv", "-o", "0.npy")
        solve_and_list(rows + more)
        self.train("runs.csv")
        self.assert_refused(
            "not the training set", "suggest", "dataset.json", "--trained", "m.safetensors"
        )

    def test_a_quantity_is_printed_with_its_deviation(self):
        self.train()
        flags = ("--at", "0.3,0.6", "--quantity", "probe(1, 1)", "--std", "s.csv")
        (row,) = rows_of(self.ifc("predict", "m.safetensors", *flags).stdout)
        self.assertAlmostEqual(
            float(row["probe(1, 1)"]), self.predict("--at", "0.3,0.6")[0, -1, -1], places=5
        )
        self.assertGreater(float(rows_of(Path("s.csv").read_text())[0]["probe(1, 1)"]), 0)
        self.assert_refused(
            "median", "predict", "m.safetensors", "--at", "0,0", "--quantity", "median()"
        )

    def test_names_in_a_plan_stay_text_in_a_spreadsheet(self):
        table = self.ifc("plan", "--ranges", "@a=0..1", "--mesh", 4, "--runs", 3).stdout
        self.assertRegex(table, "^\"?'@a")
