"""The manifest's "bounds"."""

import json

import numpy as np
from support import LEVELS, CommandTest

FAR = ("--at", "-1,-1", "--at", "2,2")


class Bounds(CommandTest):
    def bounded(self, bounds, **keys):
        return self.manifest("x{}.npy", "y{}.npy", bounds=bounds, **keys)

    def test_only_stated_bounds_hold(self):
        self.train()
        free = self.predict(*FAR)
        self.assertTrue(free.min() < 1.9 and free.max() > 4)
        self.train(self.bounded([1.9, 4]))
        np.testing.assert_allclose(self.predict(*FAR), free.clip(1.9, 4))
        self.assertIn("1.9 <= the field <= 4", self.ifc("info", "m.safetensors").stdout)
        extremes = self.predict(*FAR, "--quantity", "min()", "--quantity", "max()")
        self.assertEqual((extremes.min(), extremes.max()), (1.9, 4))

    def test_a_channel_is_bounded_by_name(self):
        for mesh, _, y in LEVELS:
            np.save(f"y{mesh}.npy", np.stack([y, y], 1))
        self.train(self.bounded({"P": [1.9, None]}, channels=["c", "p [Pa]"]))
        info = json.loads(self.ifc("info", "m.safetensors", "--json").stdout)
        self.assertEqual(
            info["bounds"], [{"channel": "p [Pa]", "low": 1.9, "high": None, "outputs": []}]
        )
        y = self.predict(*FAR)
        self.assertLess(y[:, 0].min(), 1.9)
        self.assertEqual(y[:, 1].min(), 1.9)

    def test_the_folds_of_a_validation_keep_them(self):
        for mesh, _, y in LEVELS:
            np.save(f"y{mesh}.npy", np.maximum(y - 2.4, 0))
        errors = [
            json.loads(self.ifc("validate", dataset, "--fast", "--json").stdout)["model"]["overall"]
            for dataset in ("dataset.json", self.bounded([0, None]))
        ]
        self.assertLess(errors[1]["rms"], errors[0]["rms"])

    def test_bounds_that_cannot_hold_are_refused(self):
        for cause, bounds, keys in [
            ('"c", but the dataset has one field without a name', {"c": [0, 1]}, {}),
            ('"c", but the dataset has only "T"', {"c": [0, 9]}, {"channels": ["T"]}),
            ("from low to high", [9, 0], {}),
            ("in run .* far above its bound of 2.5", [0, 2.5], {}),
            ("must be such as", {"c": [0]}, {}),
            ("must be such as", ["0", 1], {}),
        ]:
            dataset = self.bounded(bounds, **keys)
            self.assert_refused(cause, "train", dataset, "-o", "m.safetensors")
