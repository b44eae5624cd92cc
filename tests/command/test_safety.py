"""A command that fails or is stopped leaves every file as it was."""

import os
import pty
import resource
import select
import signal
import subprocess
import unittest
from pathlib import Path

import numpy as np
from support import IFC, QUICK, CommandTest


def limited(kind, size):
    return {"preexec_fn": lambda: resource.setrlimit(kind, (size, size))}


class Safety(CommandTest):
    def test_a_write_that_fails_at_any_point_keeps_the_earlier_model(self):
        size = len(self.train())
        for room in 0, 1, size // 3, size // 2, size - 1:
            self.assert_refused(
                "cannot write m.safetensors",
                *("train", ".", "-o", "m.safetensors", *QUICK),
                **limited(resource.RLIMIT_FSIZE, room),
            )

    @unittest.skipUnless(Path("/dev/full").exists(), "there is no /dev/full")
    def test_a_full_disk_under_one_output_keeps_the_other(self):
        self.train()
        self.predict("--at", "0.5,0.5")
        Path("full.npy").symlink_to("/dev/full")
        flags = "--at", "0.4,0.4", "-o", "out.npy", "--std", "full.npy"
        self.assert_refused("full.npy: No space left", "predict", "m.safetensors", *flags)
        with open("/dev/full", "w") as full:
            done = subprocess.run(
                [IFC, "info", "m.safetensors"], stdout=full, stderr=subprocess.PIPE
            )
        self.assertEqual(done.returncode, 1)

    def test_no_output_replaces_an_input(self):
        self.train()
        Path("link.npy").symlink_to("x9.npy")
        predict = "predict", "m.safetensors", "--x", "x9.npy", "-o"
        self.assert_refused("replace the input", "train", ".", "-o", "y5.npy")
        self.assert_refused("replace the input", "train", ".", "-o", "dataset.json")
        self.assert_refused("name of a data file", "train", ".", "-o", "test.json")
        self.assert_refused("replace the input", *predict, "link.npy")
        self.assert_refused("replace the input", *predict, "m.safetensors")
        self.assert_refused("two outputs", *predict, "y.npy", "--std", "./y.npy")

    def test_a_model_is_not_written_under_the_name_of_another_format(self):
        self.train()
        for name in "m.onnx", "m.PT", "m.h5", "m.safetensors.gz", "m.wasm":
            self.assert_refused("only as safetensors", "pack", "m.safetensors", "-o", name)
            self.assertFalse(Path(name).exists())
        self.assert_refused("another kind of model", "train", ".", "-o", "m.onnx")
        for name in "small", "small.v2", "onnx.bin":
            self.ifc("pack", "m.safetensors", "-o", name)
            self.assertTrue(Path(name).exists())

    def test_a_model_names_none_of_the_users_folders(self):
        x = np.load("x5.npy")
        x[9] = x[8]
        np.save("x5.npy", x)
        for dataset in Path.cwd(), self.manifest(f"{Path.cwd()}/x{{}}.npy", "y{}.npy"):
            model = self.train(dataset)
            self.assertIn(b"rows 9 and 10 of x5.npy", model)
            self.assertNotIn(Path.cwd().name.encode(), model)

    def test_a_damaged_model_is_refused_by_name(self):
        Path("cut.safetensors").write_bytes(self.train()[:-1])
        self.assert_refused("cut.safetensors: .*cut short", "info", "cut.safetensors")
        self.assert_refused("x5.npy: .*not a model", "info", "x5.npy")

    def test_ctrl_c_during_the_progress_bar(self):
        np.save("many.npy", np.full((5000, 5), 0.5))
        slow = "simulate", "navier-stokes", "--mesh", "12", "--x", "many.npy", "--threads", "2"
        before = self.files()
        for stop in signal.SIGINT, signal.SIGTERM:
            screen, terminal = pty.openpty()
            self.addCleanup(os.close, screen)
            self.addCleanup(os.close, terminal)
            process = subprocess.Popen(
                [IFC, *slow, "-o", "y9.npy"],
                stderr=terminal,
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )
            self.addCleanup(process.kill)
            # On a slow machine the clock is drawn before the first fraction.
            drawn = b""
            while b"Simulating [" not in drawn:
                self.assertTrue(select.select([screen], [], [], 60)[0], drawn)
                drawn += os.read(screen, 1000)
            self.assertEqual(len(self.files()), len(before) + 1, "a draft is open")
            process.send_signal(stop)
            self.assertEqual(process.wait(60), -stop)
            self.assertEqual(self.files(), before)

    def test_work_that_needs_more_memory_than_there_is_does_not_start(self):
        small = limited(resource.RLIMIT_AS, 200 << 20)
        if self.run_ifc("--version", **small).returncode != 0:
            self.skipTest("a sanitizer needs more address space")
        for nodes, cause in (100_000_000, "reading y9.npy takes"), (6_000_000, "the fit takes"):
            for mesh in 5, 9:
                np.save(f"x{mesh}.npy", np.load("x9.npy"))
            np.save("y5.npy", np.ones((5, 4)))
            np.lib.format.open_memmap("y9.npy", "w+", np.float32, (5, nodes))
            self.assert_refused(cause, "train", "dataset.json", "--threads", 1, **small)
