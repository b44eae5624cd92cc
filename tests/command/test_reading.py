"""Every way of storing the same study must give the same model."""

import json
from pathlib import Path

import h5py
import numpy as np
import scipy.io
from support import LEVELS, CommandTest

ARRAYS = {f"{key}{m}": a for m, x, y in LEVELS for key, a in (("x", x), ("y", y))}


def save_matlab_73(path, arrays):
    """MATLAB's HDF5 layout: a header block, reversed axes and a class attribute."""
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, array in arrays.items():
            stored = file.create_dataset(name, data=array.T, compression="gzip")
            text = h5py.h5t.C_S1.copy()
            text.set_size(6)
            kind = h5py.h5a.create(
                stored.id, b"MATLAB_class", text, h5py.h5s.create(h5py.h5s.SCALAR)
            )
            kind.write(np.array(b"double"), text)
    with open(path, "r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")


class Reading(CommandTest):
    def assert_same_model(self, dataset):
        self.assertTrue(self.train(dataset) == self.train("dataset.json"), dataset)

    def test_fortran_order_big_endian_and_later_versions(self):
        for version in (1, 0), (2, 0), (3, 0):
            for name, array in ARRAYS.items():
                with open(f"f_{name}.npy", "wb") as file:
                    np.lib.format.write_array(file, np.asfortranarray(array, ">f8"), version)
            self.assert_same_model(self.manifest("f_x{}.npy", "f_y{}.npy"))

    def test_npz(self):
        for save in np.savez, np.savez_compressed:
            save("all.npz", **ARRAYS)
            self.assert_same_model(self.manifest("all.npz:x{}", "all.npz:y{}"))
        self.assert_refused('holds the arrays "x5"', "train", self.manifest("all.npz", "y{}.npy"))

    def test_damaged_npz(self):
        np.savez("all.npz", **ARRAYS)
        dataset = self.manifest("all.npz:x{}", "all.npz:y{}")
        whole = bytearray(Path("all.npz").read_bytes())
        whole[len(whole) // 2] ^= 1
        Path("all.npz").write_bytes(whole)
        self.assert_refused("in all.npz is damaged", "train", dataset)
        Path("all.npz").write_bytes(whole[:-100])
        self.assert_refused("all.npz is cut short", "train", dataset)

    def test_matlab_with_runs_in_columns(self):
        arrays = {name: np.moveaxis(array, 0, -1) for name, array in ARRAYS.items()}
        scipy.io.savemat("v6.mat", arrays)
        scipy.io.savemat("v7.mat", arrays, do_compression=True)
        save_matlab_73("v73.mat", arrays)
        for file in "v6.mat", "v7.mat", "v73.mat":
            names = file + ":x{}", file + ":y{}"
            self.assert_refused('"runs_in_columns": true', "train", self.manifest(*names))
            dataset = self.manifest(*names, runs_in_columns=True)
            self.assert_same_model(dataset)
            Path(file).write_bytes(Path(file).read_bytes()[:-200])
            self.assert_refused(file + " is damaged", "train", dataset)

    def test_matlab_structs_cells_and_flattened_fields(self):
        cells = np.empty(2, object)
        cells[:] = [y.reshape(len(y), -1, order="F").T for _, _, y in LEVELS]
        scipy.io.savemat("s.mat", {"s": {"fields": cells, "title": "study"}})
        levels = [
            {"mesh": m, "x": f"x{m}.npy", "y": f"s.mat:s.fields{{{i}}}", "shape": y.shape[1:]}
            for i, (m, _, y) in enumerate(LEVELS, 1)
        ]
        manifest = {"inputs": ["a", "b"], "runs_in_columns": "y", "levels": levels}
        Path("s.json").write_text(json.dumps(manifest))
        self.assert_refused('"order": "F"', "train", "s.json")
        Path("s.json").write_text(json.dumps({**manifest, "order": "F"}))
        self.assert_same_model("s.json")
        for name, cause in [
            ("s", "is a struct"),
            ("s.fields", "is a cell array"),
            ("s.fields{{3}}", "has no part"),
            ("s.title", "not a numeric array"),
            ("t", 'no variable "t"'),
        ]:
            self.assert_refused(cause, "train", self.manifest("x{}.npy", "s.mat:" + name))

    def test_complex_arrays_are_two_channels_and_a_magnitude(self):
        fields = {f"y{m}": (y + 1j * y**2).astype(np.complex64) for m, _, y in LEVELS}
        for name, y in fields.items():
            np.save(f"parts_{name}.npy", np.stack([y.real, y.imag], 1).astype(float))
            np.save(f"big_{name}.npy", np.asfortranarray(y, ">c16"))
        doubles = {name: y.astype(complex) for name, y in fields.items()}
        np.savez("c.npz", **doubles)
        scipy.io.savemat("c.mat", doubles, do_compression=True)
        pair = np.dtype([("real", float), ("imag", float)])
        save_matlab_73("c73.mat", {name: y.view(pair) for name, y in doubles.items()})

        def predicted(y, **keys):
            self.train(self.manifest("x{}.npy", y, **keys))
            self.ifc("predict", "m.safetensors", "--x", "x9.npy", "--derived", "-o", "p.npy")
            return np.load("p.npy")

        parts = predicted("parts_y{}.npy", channels=["value_re", "value_im"])
        np.testing.assert_allclose(parts[:, 2], np.hypot(parts[:, 0], parts[:, 1]), rtol=1e-6)
        for y in "big_y{}.npy", "c.npz:y{}", "c.mat:y{}", "c73.mat:y{}":
            np.testing.assert_array_equal(predicted(y), parts)
        scipy.io.savemat("x.mat", {"x": LEVELS[0][1] * 1j})
        self.assert_refused("inputs must be real", "predict", "m.safetensors", "--x", "x.mat")

    def test_run_table_with_one_file_for_each_run(self):
        Path("study").mkdir()
        lines = ["a;b;mesh;file"]
        for mesh, inputs, fields in LEVELS:
            for x, y in zip(inputs, fields, strict=True):
                np.savetxt(f"study/{len(lines)}.txt", y, header="written by the solver")
                lines.append(f"{x[0]};{x[1]};{mesh}".replace(".", ",") + f";{len(lines)}.txt")
        Path("study/runs.csv").write_text("\r\n".join(lines), encoding="utf-8-sig")
        self.assert_same_model("study")

    def test_pickled_array(self):
        np.save("y9.npy", np.array([[1], [2, 3]], dtype=object))
        self.assert_refused("y9.npy holds pickled", "train", ".")

    def test_nan_is_named_and_dropped_only_when_asked(self):
        y = np.load("y5.npy")
        y[6, 1, 1] = np.nan
        np.save("y5.npy", y)
        self.assert_refused("run 7 of y5.npy.*--drop-nonfinite", "train", "dataset.json")
        self.train("dataset.json", "--drop-nonfinite")
        info = json.loads(self.ifc("info", "m.safetensors", "--json").stdout)
        self.assertEqual([level["runs"] for level in info["levels"]], [15, 5])

    def test_files_past_the_limits_are_refused_unread(self):
        for name, size, limit in ("big.npy", 65 << 30, "64 GiB"), ("big.csv", 2 << 30, "1 GiB"):
            with open(name, "wb") as file:
                file.truncate(size)
            self.assert_refused(f"limit of {limit}", "train", self.manifest("x{}.npy", name))
