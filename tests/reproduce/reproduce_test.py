"""Drives ifc_reproduce and the report on the smoke plan. Usage: reproduce_test.py PROGRAM"""

import csv
import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np

ACCURACY = Path(__file__).resolve().parents[2] / "benchmarks/accuracy"
sys.path.insert(0, str(ACCURACY / "report"))
import findings  # noqa: E402
import report  # noqa: E402
import tables  # noqa: E402
from results import Results  # noqa: E402

PROGRAM = sys.argv.pop(1)


class Reproduce(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def run_smoke(self, *options, status=0):
        command = [PROGRAM, "--smoke", "--cache", self.folder, "--output", self.folder, *options]
        done = subprocess.run(command, capture_output=True, text=True)
        self.assertEqual(done.returncode != 0, status != 0, done.stderr[-2000:])
        return done.stderr

    def fitted(self, *options):
        """The names of the cells that a run fits."""
        return {
            line.split("] ")[1].split()[0]
            for line in self.run_smoke(*options).splitlines()
            if "nRMSE" in line
        }

    def results(self):
        return Results(self.folder / "results.json")

    def test_every_cell_runs_and_reaches_the_page(self):
        self.run_smoke()
        results = self.results()
        self.assertTrue(results.complete)
        text = report.write_report(results, self.folder).read_text(encoding="utf-8")
        self.assertIn("the smoke plan", text)
        self.assertNotIn("–", text[text.index("## 1. ") : text.index("## 2. ")])
        rows = list(csv.DictReader((self.folder / "figures/errors.csv").read_text().splitlines()))
        self.assertEqual(len({(row["task"], row["protocol"], row["method"]) for row in rows}), 105)
        for row in rows:
            self.assertTrue(row["nrmse"], row)
            self.assertTrue(
                row["method"] == "best-bases" or row["relative"] and row["seconds"], row
            )
        self.assertEqual(len(list(self.folder.glob("figures/*.png"))), 4)
        self.assertEqual(len(results.fields), 22)

    def test_shards_split_the_cells_and_a_second_run_resumes(self):
        choice = "--task", "heat", "--method", "drc,cokriging"
        first = self.fitted(*choice, "--shard", "1/2")
        self.assertEqual(len(first), 4)
        self.assertIn("Only 4 of", report.page(self.results()))
        self.assertEqual(self.fitted(*choice, "--shard", "1/2"), set())
        second = self.fitted(*choice, "--shard", "2/2")
        self.assertEqual((len(second), first & second), (4, set()))
        self.assertEqual(self.fitted(*choice), set())

        before = self.results().mean("heat", "drc", "paper")
        next(self.folder.glob("cells/smoke/heat_drc_paper*")).write_text('{"task": "he')
        next(self.folder.glob("simulations/heat/*")).write_bytes(b"cut short")
        self.assertEqual(len(self.fitted(*choice)), 1)
        self.assertEqual(len(self.fitted("--task", "heat", "--method", "drc", "--redo")), 4)
        self.assertEqual(self.results().mean("heat", "drc", "paper"), before)

    def test_only_the_paper_protocol_lets_test_runs_reach_training(self):
        def training_fields():
            self.run_smoke("--task", "heat", "--fold", "0", "--write-datasets", self.folder)
            fields = {}
            for protocol in ("paper", "honest"):
                fold = self.folder / f"heat-{protocol}-0"
                finest = json.loads((fold / "dataset.json").read_text())["levels"][-1]
                fields[protocol] = np.load(fold / finest["y"])
            return fields

        before = training_fields()
        (test_runs,) = (
            f
            for f in self.folder.glob("simulations/heat/16-*")
            if f.stat().st_size == 6 * 16 * 16 * 8
        )
        (2 * np.fromfile(test_runs)).tofile(test_runs)
        after = training_fields()
        self.assertTrue(np.array_equal(before["honest"], after["honest"]))
        self.assertFalse(np.allclose(before["paper"], after["paper"]))

    def test_bad_choices_are_refused(self):
        self.assertIn("heat", self.run_smoke("--task", "hat", status=1))
        self.assertIn("I from 1 to N", self.run_smoke("--shard", "0/4", status=1))
        self.assertIn("no cell", self.run_smoke("--fold", "9", status=1))

    def test_a_verdict_follows_its_figure(self):
        self.assertEqual(
            [findings.verdict(v, 0.11) for v in (0.11, 0.1101, np.nan)],
            ["met", "**missed**", "not run"],
        )

    def test_the_default_never_counts_as_an_ifc_model(self):
        results = Results(report.KEPT_RESULTS / "results.json")
        rows = findings.against_best_published(results).splitlines()[2:]
        self.assertEqual(len(rows), 5)
        for row in rows:
            self.assertRegex(row.split("|")[3], "`(gpode-plain|gpode-svi|ode2)`")

    def test_the_page_in_the_docs_is_the_one_that_the_results_give(self):
        results = Results(report.KEPT_RESULTS / "results.json")
        self.assertTrue(results.complete)
        self.assertEqual(
            report.page(results), (report.DOCS / "reproduction.md").read_text(encoding="utf-8")
        )
        self.assertEqual(
            tables.errors_csv(results), (report.DOCS / "figures/errors.csv").read_text()
        )


if __name__ == "__main__":
    unittest.main()
