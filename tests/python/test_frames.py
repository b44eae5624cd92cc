"""pandas' frames, and other named columns, wherever the package takes arrays."""

import json
import tempfile
import unittest
import warnings
from pathlib import Path

import ifc_surrogate as ifc
import numpy as np
import pandas as pd
from command import ifc as command
from numpy.testing import assert_allclose, assert_array_equal

RUNS = {5: 20, 9: 6}
X = pd.DataFrame(np.random.default_rng(0).uniform(0, 1, (20, 2)), columns=["load", "gap [mm]"])
QUERIES = pd.DataFrame([[0.3, 0.6], [0.5, 0.2], [0.7, 0.7]], columns=X.columns)


def forces(x, mesh):
    a, b = x["load"], x["gap [mm]"]
    return pd.DataFrame({"drag": 270 + 10 * a * b + 9 / mesh**2, "lift": 400 + 5 * a - b**2})


def nodes(mesh):
    u, v = np.meshgrid(np.linspace(0, 4, mesh), np.linspace(0, 1, mesh))
    return pd.DataFrame({"x": u.ravel(), "y": v.ravel()})


def heat(x, at):
    a, b = np.asarray(x, float).T[..., None]
    return 2 + a * at["x"].to_numpy() + (1 + b) * at["y"].to_numpy()


def levels(**makers):
    """Each key's value is made from the level's inputs and mesh."""
    makers = {"x": lambda x, mesh: x, "y": forces, **makers}
    return [
        {"mesh": mesh, **{key: make(X[:runs], mesh) for key, make in makers.items()}}
        for mesh, runs in RUNS.items()
    ]


def table():
    return pd.concat([X[:runs].assign(mesh=mesh) for mesh, runs in RUNS.items()], ignore_index=True)


def backwards(frame):
    return frame[frame.columns[::-1]]


def train(dataset, **options):
    return ifc.train(dataset, fast=True, **options)


FORCES = train(levels())
HEAT_LEVELS = levels(y=lambda x, mesh: heat(x, nodes(mesh)), coords=lambda x, mesh: nodes(mesh))
HEAT = train(HEAT_LEVELS)


class FrameTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def assert_same_runs(self, model, expected):
        for key in "data_digest", "inputs", "channels":
            self.assertEqual(model.info[key], expected.info[key])

    def test_units_are_stated_as_in_a_manifest(self):
        model = train({"levels": levels(), "units": {"drag": "N"}})
        model.save(self.folder / "m.safetensors")
        self.assertIn("drag [N]", command("info", self.folder / "m.safetensors"))

    def assert_refused(self, mistakes):
        for cause, mistake in mistakes.items():
            with self.subTest(cause), self.assertRaisesRegex(ifc.Error, cause):
                mistake()


class Levels(FrameTest):
    def test_names_become_the_inputs_the_channels_and_the_axes(self):
        self.assertEqual((FORCES.inputs, FORCES.channels), (tuple(X), ("drag", "lift")))
        assert_allclose(FORCES.predict(QUERIES), forces(QUERIES, 9), 1e-3)
        self.assertEqual(HEAT.info["grid"]["axis_names"], ["x", "y"])

    def test_columns_in_another_order_are_matched_however_they_are_held(self):
        forms = {
            "frame": lambda frame: frame,
            "mapping": lambda frame: frame.to_dict("list"),
            "series": lambda frame: dict(frame.items()),
            "records": lambda frame: frame.to_dict("records"),
            "rows": lambda frame: [row for _, row in frame.iterrows()],
            "record array": lambda frame: frame.to_records(index=False),
            "nullable": lambda frame: frame.astype("Float64"),
            "objects": lambda frame: frame.astype(object),
            "capitals": lambda frame: frame.rename(columns=str.upper),
        }
        for name, form in forms.items():
            for model, (coarse, fine) in (FORCES, levels()), (HEAT, HEAT_LEVELS):
                frames = [key for key, value in fine.items() if isinstance(value, pd.DataFrame)]
                fine = {**fine, **{key: form(backwards(fine[key])) for key in frames}}
                with self.subTest(name):
                    self.assert_same_runs(train([coarse, fine]), model)
                    error = model.evaluate([fine])["levels"][0]["overall"]["relative"]
                    self.assertLess(error, 1e-4)

    def test_fields_by_name_are_channels(self):
        def fields(x, mesh):
            field = heat(x, nodes(mesh)).reshape(-1, mesh, mesh)
            return {"T": field, "q": -3 * field} if mesh == 5 else {"q": -3 * field, "T": field}

        model = train(levels(y=fields))
        self.assertEqual(model.channels, ("T", "q"))
        assert_allclose(model.predict(QUERIES)[:, 1], fields(QUERIES, 9)["q"], 0.01)

    def test_numbered_columns_are_an_axis_unless_they_are_called_channels(self):
        coarse, fine = levels(y=lambda x, mesh: forces(x, mesh).set_axis(["t=2", "t=10"], axis=1))
        fine["y"] = backwards(fine["y"])
        with self.assertWarnsRegex(ifc.DataWarning, "rising order"):
            model = train([coarse, fine])
        self.assertEqual(model.channels, ())
        assert_allclose(model.predict(QUERIES), forces(QUERIES, 9), 1e-3)
        model = train({"levels": [coarse, fine], "channels": ["t=10", "t=2"]})
        assert_allclose(model.predict(QUERIES), backwards(forces(QUERIES, 9)), 1e-3)

    def test_columns_of_nodes_follow_the_labels_of_their_coords(self):
        coarse, fine = HEAT_LEVELS
        shuffled = pd.DataFrame(fine["y"]).sample(frac=1, axis=1, random_state=0)
        self.assert_same_runs(train([coarse, {**fine, "y": shuffled}]), HEAT)

    def test_a_series_is_one_input_or_one_scalar(self):
        model = train(levels(x=lambda x, _: x["load"], y=lambda x, _: (3 * x["load"]).rename("f")))
        self.assertEqual(model.inputs, ("load",))
        assert_allclose(model.predict(QUERIES["load"]), 3 * QUERIES["load"], 1e-3)

    def test_extra_columns_are_left_out_aloud(self):
        coarse, fine = levels()
        for key, level in ("x", coarse), ("y", fine):
            level[key] = level[key].assign(**{f"{key} note": "fine" if key == "x" else 1.5})
        coarse["x"].insert(0, "run", range(1, 21))
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            model = train([coarse, fine])
        self.assert_same_runs(model, FORCES)
        self.assertRegex(" ".join(str(own.message) for own in caught), '"run".*"x note".*"y note"')
        self.assertEqual({own.filename for own in caught}, {__file__})
        self.assertRegex(" ".join(model.notes), '"x note".*"y note"')

    def test_an_input_may_have_the_name_of_a_label(self):
        model = train(levels(x=lambda x, mesh: x.set_axis(["sample", "NO"], axis=1)))
        self.assertEqual(model.inputs, ("sample", "NO"))

    def test_missing_values_are_not_finite(self):
        coarse, fine = levels()
        nullable = coarse["y"].astype("Float64")
        nullable.iloc[3, 0] = pd.NA
        masked = np.ma.masked_equal(coarse["y"].to_numpy(), coarse["y"].iloc[3, 0])
        for y in nullable, nullable.to_numpy().tolist(), masked, list(masked):
            with self.assertRaisesRegex(ifc.Error, "NaN"):
                train([{**coarse, "y": y}, fine])
            with self.assertWarns(ifc.DataWarning):
                model = train([{**coarse, "y": y}, fine], drop_nonfinite=True)
            self.assertEqual(model.info["levels"][0]["runs"], 19)

    def test_a_level_has_every_key_of_a_manifest(self):
        flat = levels(y=lambda x, mesh: heat(x, nodes(mesh)), shape=lambda x, mesh: (mesh, mesh))
        dataset = {"levels": flat, "order": "F", "extent": [(0, 4), (0, 1)], "trust": "axes"}
        model = train(dataset, trust="runs")
        self.assertEqual(model.info["grid"]["shape"], [9, 9])
        at = pd.DataFrame({"y": [0.25], "x": [3.0]})
        assert_allclose(model.predict(QUERIES, coords=at), heat(QUERIES, at), 0.01)
        self.assertIn("runs", model.info["options"]["trust"])

    def test_complex_outputs_become_two_channels(self):
        def impedance(x, mesh):
            return forces(x, mesh)["drag"] + 1j * forces(x, mesh)["lift"]

        runs = table()
        runs["output"] = impedance(runs, runs["mesh"])
        named = levels(y=lambda x, mesh: impedance(x, mesh).to_frame("z"))
        single = levels(y=lambda x, mesh: impedance(x, mesh).to_numpy(np.complex64))
        for dataset in runs, named, single:
            model = train(dataset)
            assert_allclose(model.predict(QUERIES)[:, :2], forces(QUERIES, 9), 1e-3)
            self.assertLess(model.evaluate(dataset)["levels"][1]["overall"]["relative"], 1e-4)

        mixed = train(levels(y=lambda x, mesh: forces(x, mesh).assign(z=impedance(x, mesh))))
        self.assertEqual(
            mixed.channels[:3], ("drag", "lift", model.channels[0].replace("value", "z"))
        )

        def waves(x, mesh):
            return [nodes(mesh).assign(T=y, p=(1 + 2j) * y) for y in heat(x, nodes(mesh))]

        model = train(levels(y=waves))
        expected = heat(QUERIES, nodes(9))[:, None] * [[1], [1], [2]]
        assert_allclose(model.predict(QUERIES)[:, :3], expected, 0.01)

    def test_mistakes_are_named(self):
        coarse, fine = levels()

        def with_fine(**changes):
            return lambda: train([coarse, {**fine, **changes}])

        self.assert_refused({
            "but the channels are": with_fine(y=fine["y"].rename(columns={"lift": "torque"})),
            "but the inputs are": with_fine(x=fine["x"][["load"]]),
            "same units": with_fine(x=fine["x"].rename(columns={"gap [mm]": "gap [m]"})),
            "two columns": with_fine(y=fine["y"].set_axis(["drag", "drag"], axis=1)),
            "row labels in another order": with_fine(y=fine["y"].sort_values("drag")),
            '"load" holds words in one level': with_fine(x=fine["x"].assign(load="high")),
            "dates": with_fine(x=fine["x"].assign(load=pd.Timestamp(0))),
            "x is complex": with_fine(x=fine["x"] + 1j),
            "correct the names": lambda: train({"levels": levels(), "channels": ["lift", "c"]}),
            'Did you mean "shape"': with_fine(shpae=(2,)),
        })  # fmt: skip


class Queries(FrameTest):
    def test_inputs_and_positions_are_found_by_name(self):
        expected = FORCES.predict(QUERIES.to_numpy())
        for query in (
            backwards(QUERIES).assign(drag=1.0, note="new"),
            backwards(QUERIES).astype("Float64"),
            QUERIES.set_index("load"),
            QUERIES.rename(columns={"gap [mm]": "Gap"}),
            backwards(QUERIES).to_dict("records"),
            pd.DataFrame(QUERIES.to_numpy()),
        ):
            assert_array_equal(FORCES.predict(query), expected)
        assert_allclose(FORCES.predict(backwards(QUERIES).iloc[1]), expected[1], 1e-6)
        at = pd.DataFrame({"node": [1, 2], "Points:1": [0.5, 0.1], "Points:0": [3, 0.5]})
        expected = heat(QUERIES, at.set_axis(["node", "y", "x"], axis=1))
        for coords in at, at.set_index("Points:0"):
            assert_allclose(HEAT.predict(QUERIES, coords=coords), expected, 0.01)
        assert_allclose(HEAT.predict(QUERIES, coords=at.iloc[1]), expected[:, 1:], 0.01)

    def test_a_column_that_looks_like_an_option_is_not_ignored_in_silence(self):
        with self.assertWarnsRegex(ifc.DataWarning, "pass mesh="):
            FORCES.predict(QUERIES.assign(mesh=5))
        with self.assertWarnsRegex(ifc.DataWarning, '"speed" is no input'):
            FORCES.predict({"load": 0.5, "gap": 0.5, "speed": 2})

    def test_missing_masked_and_complex_queries_are_refused(self):
        masked = np.ma.masked_greater(QUERIES.to_numpy(), 0.65)
        nullable = QUERIES.astype("Float64").mask(QUERIES > 0.65)
        by_name = {"load": masked[:, 0], "gap": 0.5}
        for ask in FORCES.predict, FORCES.jacobian, HEAT.draw:
            for query in masked, list(masked), by_name, nullable, [0.5, pd.NA], [0.5, None]:
                self.assert_refused({"finite|NaN": lambda q=query, ask=ask: ask(q)})
            for query in QUERIES + 0j, [0.5, 0.5j], np.array([0.5, np.cdouble(1j)], object):
                self.assert_refused({"complex": lambda q=query, ask=ask: ask(q)})
        self.assert_refused({
            "finite|NaN": lambda: HEAT.predict(QUERIES, coords=masked),
            "complex": lambda: HEAT.predict(QUERIES, coords=[[1j, 0]]),
            "axes are": lambda: HEAT.predict(QUERIES, coords={"x": [1], "z": [1]}),
        })  # fmt: skip


class RunTables(FrameTest):
    def test_a_frame_is_read_as_its_csv_file_is(self):
        runs = table().assign(run=range(26), notes='a "note",\nin two lines', cost=2.5)
        runs["cells"] = runs["mesh"] ** 2
        runs["file"] = [self.folder / f"{run}.npy" for run in runs["run"]]
        for _, run in runs.iterrows():
            np.save(run["file"], heat(run[X.columns], nodes(run["mesh"])).reshape(run["mesh"], -1))
        runs.to_csv(self.folder / "runs.csv", index=False)
        command("train", self.folder, "--fast", "-o", self.folder / "m")
        expected = ifc.load(self.folder / "m")
        self.assertRegex(" ".join(expected.notes), '"cells"')
        forms = runs.convert_dtypes(), runs.to_dict("list"), runs.to_dict("records")
        for dataset in runs, runs.set_index("load"), *forms:
            model = train(dataset)
            self.assert_same_runs(model, expected)
            self.assertEqual(model.notes, expected.notes)
        printed = command("eval", self.folder / "m", self.folder, "--json")
        self.assertEqual(expected.evaluate(backwards(runs)), json.loads(printed))

    def test_scalar_outputs_are_chosen_as_in_a_manifest(self):
        runs = table().join(forces(table(), table()["mesh"]))
        self.assert_same_runs(train({"runs": runs, "outputs": ["drag", "lift"]}), FORCES)
        self.assertLess(FORCES.evaluate(backwards(runs))["levels"][1]["overall"]["relative"], 1e-4)
        unnamed = pd.DataFrame(runs[X.columns].to_numpy())
        model = train(unnamed.assign(mesh=runs["mesh"], output=runs["drag"]))
        assert_allclose(model.predict(unnamed[20:]), runs["drag"][20:], 1e-3)

    def test_a_column_may_hold_arrays_or_frames(self):
        runs = table()
        at = [nodes(mesh) for mesh in runs["mesh"]]
        values = [heat(x, own) for x, own in zip(runs[X.columns].to_numpy(), at, strict=True)]
        self.assert_same_runs(train(runs.assign(field=values, coords=at)), HEAT)
        frames = [own.assign(T=y, q=-y, part="lug") for own, y in zip(at, values, strict=True)]
        model = train(runs.assign(result=frames[:20] + [backwards(own) for own in frames[20:]]))
        self.assertEqual(model.channels, ("T", "q"))
        self.assertRegex(" ".join(model.notes), '"part"')
        assert_allclose(model.predict(QUERIES)[:, 0], heat(QUERIES, nodes(9)), 0.01)
        apart = runs.assign(T=values, q=[-y for y in values], coords=at)
        self.assert_same_runs(train(apart), model)

    def test_a_history_has_its_index_as_its_axis(self):
        def history(load, steps):
            time = pd.Index(np.linspace(0, 8, steps), name="time")
            return pd.Series(1 + load * time, time, name="T")

        model = train(levels(y=lambda x, mesh: [history(load, mesh) for load in x["load"]]))
        at_five = model.predict(QUERIES, coords={"time": [5]})
        assert_allclose(at_five[:, 0, 0], 1 + 5 * QUERIES["load"], 0.01)

    def test_messages_name_rows_by_their_labels(self):
        runs = table().assign(output=1.0).set_axis([f"r{k}" for k in range(26)])
        runs.loc["r7", "output"] = np.inf
        self.assert_refused({
            "row r7": lambda: train(runs),
            "no run that is done": lambda: train(runs.iloc[:, :3].assign(file=pd.NA)),
            "same role": lambda: train(runs.iloc[:, :3].assign(file="a", T=[np.ones(2)] * 26)),
            'without "levels"': lambda: train({"level": levels(), "inputs": ["a"]}),
        })  # fmt: skip

    def test_a_row_without_a_result_is_pending(self):
        runs = table().set_axis([f"r{k}" for k in range(26)])
        runs["output"] = forces(runs, runs["mesh"])["drag"].drop("r7")
        with self.assertWarnsRegex(ifc.DataWarning, r"not 1 pending \(row r7\)"):
            self.assertEqual(train(runs).info["levels"][0]["runs"], 19)

    def test_a_study_grows_from_the_frames_of_plan_and_suggest(self):
        def solved(runs):
            return runs.assign(output=forces(runs, runs["mesh"])["drag"])

        design = ifc.plan({"load": (0, 1), "gap [mm]": (0, 1)}, mesh=[5, 9], runs=[12, 4])
        self.assertEqual(json.loads(json.dumps(design)), design)
        runs = design.to_frame()
        self.assertEqual(runs.to_numpy().tolist(), [[*r["x"], r["label"]] for r in design["runs"]])
        self.assertEqual((list(runs), runs["mesh"].dtype.kind), ([*X, "mesh"], "i"))
        more = ifc.suggest(solved(runs), count=3).to_frame()
        model = train(solved(pd.concat([runs, more])))
        self.assertEqual(sum(level["runs"] for level in model.info["levels"]), 19)
        assert_allclose(model.predict(QUERIES), forces(QUERIES, 9)["drag"], 1e-3)
