"""Studies that run themselves, on each kind of executor."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import unittest
import warnings
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import distributed
import ifc_surrogate as ifc
import numpy as np
import pandas as pd
from numpy.testing import assert_allclose, assert_array_equal

RANGES = {"load": (0, 1), "fins": "2..6 int", "metal": ["steel", "brass"]}
QUERY = {"load": 0.4, "fins": 3, "metal": "brass"}
# Its worker lives until the standard input ends.
KILLED_STUDY = """
import os, sys, ifc_surrogate
def solve(inputs, mesh):
    if os.fork():
        os.kill(os.getpid(), 9)
    os.read(0, 1)
    os._exit(0)
ifc_surrogate.run(sys.argv[1], solve)
"""


def solve(inputs, mesh):
    assert isinstance(inputs["fins"], int)
    scale = {"steel": 1, "brass": 1.3}[inputs["metal"]]
    x = np.linspace(0, 1, mesh)
    return scale * (2 + np.sin(3 * x * inputs["load"]) + inputs["fins"] * x / 6) + 1 / mesh**2


class Running(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.table = Path(scratch.name, "runs.csv")
        ifc.plan(RANGES, mesh=[9, 17], runs=[14, 4]).to_csv(self.table)

    def assert_meets_target(self, **options):
        study = ifc.run(self.table, solve, target=0.001, fast=True, **options)
        self.assertEqual(study.end, "target met")
        self.assertGreater(study.history[-1]["runs"], 18)
        assert_allclose(study.model.predict(QUERY).ravel(), solve(QUERY, 17), rtol=0.01)
        self.assertEqual(set(pd.read_csv(self.table)["status"]), {"done"})

    def test_without_an_executor(self):
        self.assert_meets_target()

    def test_on_processes(self):
        with ProcessPoolExecutor(2) as pool:
            self.assert_meets_target(executor=pool)

    def test_on_a_dask_cluster(self):
        local = {"host": "127.0.0.1", "dashboard_address": None, "n_workers": 2}
        with (
            distributed.LocalCluster(**local, local_directory=self.table.parent) as cluster,
            distributed.Client(cluster) as client,
        ):
            self.assert_meets_target(executor=client.get_executor())

    def test_an_exception_fails_only_its_run(self):
        def fragile(inputs, mesh):
            return solve(inputs, mesh) * (1 // (inputs["fins"] != 6))

        with self.assertWarnsRegex(UserWarning, "of the runs failed"):
            ifc.run(self.table, fragile, fast=True)
        table = pd.read_csv(self.table)
        assert_array_equal(table["status"].str.contains("ZeroDivisionError"), table["fins"] == 6)
        log = Path(self.table.parent, "runs-logs", f"{table['run_id'][table['fins'].idxmax()]}.log")
        self.assertIn("in fragile", log.read_text())

    def test_ctrl_c_keeps_the_finished_runs(self):
        calls, is_over = [], threading.Event()
        self.addCleanup(is_over.set)
        signal.signal(signal.SIGINT, signal.default_int_handler)

        def interrupting(inputs, mesh):
            calls.append(mesh)
            if len(calls) == 6:
                os.kill(os.getpid(), signal.SIGINT)
                is_over.wait(60)
            return solve(inputs, mesh)

        with self.assertRaises(KeyboardInterrupt):
            ifc.run(self.table, interrupting)
        self.assertEqual((pd.read_csv(self.table)["status"] == "done").sum(), 5)
        ifc.run(self.table, interrupting, fast=True)
        self.assertEqual(len(calls), 19)

    def test_a_second_call_in_the_same_process_is_refused(self):
        def nested(inputs, mesh):
            with self.assertRaisesRegex(ifc.Error, "in use by another call"):
                ifc.run(self.table, solve)
            return solve(inputs, mesh)

        ifc.run(self.table, nested, fast=True)
        self.assertEqual(set(pd.read_csv(self.table)["status"]), {"done"})

    def test_a_worker_that_outlives_a_kill_does_not_keep_the_table(self):
        arguments = [sys.executable, "-c", KILLED_STUDY, self.table]
        with subprocess.Popen(arguments, stdin=subprocess.PIPE) as killed:
            self.assertEqual(killed.wait(), -signal.SIGKILL)
            self.assertEqual(ifc.run(self.table, solve, fast=True).end, "finished")

    def test_words_go_through_frames(self):
        frame = ifc.plan(RANGES, mesh=[5, 9], runs=[30, 8]).to_frame()
        frame["output"] = [
            solve(row, row["mesh"])[row["mesh"] // 2] for row in frame.to_dict("records")
        ]
        model = ifc.train(frame)
        queries = pd.DataFrame([QUERY, {**QUERY, "metal": "steel"}])
        expected = [solve(row, 9)[4] for row in queries.to_dict("records")]
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            assert_allclose(model.predict(queries).ravel(), expected, rtol=0.01)
        with self.assertRaisesRegex(ifc.Error, "wood.*steel"):
            model.predict({**QUERY, "metal": "wood"})
        more = ifc.suggest(frame, trained=model, count=4).to_frame()
        self.assertLessEqual(set(more["metal"]), {"steel", "brass"})
