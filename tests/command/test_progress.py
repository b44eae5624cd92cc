"""Every command that may take long says so on a terminal, and is silent elsewhere."""

import os
import pty
import re
import subprocess
import unittest
from pathlib import Path

import numpy as np
from support import IFC, LEVELS, QUICK, CommandTest


class Progress(CommandTest):
    def on_terminal(self, *arguments):
        """What the command draws on standard error."""
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        with open("stdout.txt", "w") as stdout:
            process = subprocess.Popen([IFC, *map(str, arguments)], stdout=stdout, stderr=terminal)
        os.close(terminal)
        drawn = b""
        try:
            while chunk := os.read(screen, 4096):
                drawn += chunk
        except OSError:  # Linux ends a terminal's output so.
            pass
        process.wait(300)
        return drawn.decode()

    def assert_bars(self, expected, *arguments):
        drawn = self.on_terminal(*arguments)
        if "built without the report page" in drawn:
            self.skipTest("this build has no report page")
        self.assertNotIn("ifc: error", drawn)
        bars = re.findall(r"\r([^\r]+?) \[[# ]+\] +\d+%", drawn)
        self.assertEqual(list(dict.fromkeys(bars)), expected)
        self.assertNotRegex(drawn, r" s\x1b\[K([^\r]|$)", "a bar is wiped before anything else")

    def test_each_stage_of_each_command_has_a_bar(self):
        model = "m.safetensors"
        self.assert_bars(["Reading", "Training"], "train", ".", "-o", model, *QUICK)
        self.assert_bars(["Reading", "Validating"], "validate", ".", "--folds", 2, *QUICK)
        self.assert_bars(["Reading", "Evaluating"], "eval", model, ".")
        self.assert_bars(["Reading", "Suggesting"], "suggest", ".", "--trained", model)
        self.assert_bars(["Packing"], "pack", model, "-o", "small.safetensors")
        self.assert_bars(["Sensitivity"], "sensitivity", model, "--samples", 64)
        query = "predict", model, "--x", "x9.npy"
        self.assert_bars(["Predicting"], *query)
        self.assert_bars(["Predicting"], *query, "--quantity", "max()")
        stacks = "--jacobian", "j.npy", "--draws", "d.npy", "-o", "y.npy"
        self.assert_bars(["Finding slopes", "Drawing fields", "Predicting"], *query, *stacks)

    def test_a_report_names_each_quantity(self):
        self.train()
        stages = ["Packing", "Reading", "Sensitivity", "Sensitivity of mean()", "Evaluating"]
        self.assert_bars(stages, "report", "m.safetensors", ".", "--quantity", "mean()")

    def test_a_run_table_is_read_under_a_bar_and_a_pipe_gets_none(self):
        rows = ["a,b,mesh,file"]
        for mesh, x, y in LEVELS:
            for run, (a, b) in enumerate(x):
                np.save(f"run{mesh}-{run}.npy", y[run])
                rows.append(f"{a},{b},{mesh},run{mesh}-{run}.npy")
        Path("table.csv").write_text("\n".join(rows))
        training = "train", "table.csv", "-o", "m.safetensors", *QUICK
        self.assert_bars(["Reading", "Training"], *training)
        self.assertNotIn("\x1b", self.ifc(*training).stderr)


if __name__ == "__main__":
    unittest.main()
