"""How often the checks fail a valid study, or pass a spoilt one. docs/checks.md has the columns."""

import argparse
import json
import tempfile
import zlib
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from awkward import SPOILT, VALID, Study, spoilt
from command import ifc
from gauntlet import EXACT, ONE_THREAD, PROBLEMS
from levels import Array, Level, relative_error, write
from page import table, write_block

SEEDS = (24, 25)  # No default was tuned on these.
ROUNDING = 1e-3  # Of a level's largest value. A smaller miss does not count.

Outcome = dict[str, bool]


def generator(kind: str, name: str, seed: int) -> np.random.Generator:
    return np.random.default_rng([seed, zlib.crc32(f"{kind} {name}".encode())])


def save(study: Study, folder: Path) -> Path:
    if study.inputs:
        rows = np.vstack([np.c_[v.x, np.full(len(v.x), v.mesh), v.y] for v in study.levels])
        header = ",".join([*study.inputs, "mesh", "output"])
        np.savetxt(folder / "runs.csv", rows, "%.17g", ",", header=header, comments="")
        return folder / "runs.csv"
    manifest = write(study.levels, folder)
    if study.channels:
        keys = json.loads(manifest.read_text()) | {"channels": study.channels}
        manifest.write_text(json.dumps(keys))
    return manifest


class Trained:
    def __init__(self, study: Study) -> None:
        self._scratch = tempfile.TemporaryDirectory()
        self.folder, self.study = Path(self._scratch.name), study
        self.model = self.folder / "model.safetensors"
        ifc("train", save(study, self.folder), *ONE_THREAD, "-o", self.model)

    def predict(self, level: Level) -> tuple[Array, Array]:
        """The values and their deviations, on the level's own nodes."""
        x, y, std = (self.folder / f"query-{name}.npy" for name in ("x", "y", "std"))
        np.save(x, level.x)
        lengths = level.y.shape[2 if self.study.channels else 1 :]
        shape = ["--shape", "x".join(map(str, lengths))] if max(lengths) > 1 else []
        ifc("predict", self.model, "--x", x, "--mesh", level.mesh, *shape, "-o", y, "--std", std)
        return np.load(y).reshape(level.y.shape), np.load(std).reshape(level.y.shape)

    def misses(self, level: Level) -> bool:
        """Whether some run lies over three deviations from its prediction, in RMS."""
        y, std = self.predict(level)
        misses, allowed = (
            np.sqrt((a**2).reshape(len(a), -1).mean(1)) for a in (y - level.y, 3 * std)
        )
        return bool((misses > allowed + ROUNDING * abs(level.y).max()).any())


def try_valid(kind: str, name: str, seed: int) -> Outcome:
    study = VALID[kind](PROBLEMS[name], generator(kind, name, seed))
    try:
        model = Trained(study)
    except RuntimeError:
        return {"refused": True, "loses a run": False, "misses a run": False}
    info = json.loads(ifc("info", model.model, "--json"))
    if len(info["inputs"]) < study.levels[0].x.shape[1]:
        return {"refused": True, "loses a run": False, "misses a run": False}
    fitted = sum(level["runs"] for level in info["levels"])
    return {
        "refused": False,
        "loses a run": fitted < sum(len(level.x) for level in study.levels),
        "misses a run": any(model.misses(level) for level in study.levels),
    }


def try_spoilt(kind: str, name: str, seed: int) -> Outcome:
    problem, rng = PROBLEMS[name], generator(kind, name, seed)
    study, tidy = spoilt(kind, problem, rng)
    x = rng.random((64, problem.inputs))
    truth = Level(problem.meshes[-1], x, problem.solve(x, problem.meshes[-1]))

    def error(runs: Study) -> float:
        return max(relative_error(Trained(runs).predict(truth)[0], truth.y), EXACT)

    try:
        return {"within twice": error(study) <= 2 * error(tidy)}
    except RuntimeError:
        return {"within twice": False}


def rates(heading: str, outcomes: dict[tuple[str, str, int], Outcome]) -> str:
    columns = list(next(iter(outcomes.values())))
    rows = []
    for kind in (*dict.fromkeys(key[0] for key in outcomes), "all"):
        own = [outcome for key, outcome in outcomes.items() if kind in (key[0], "all")]
        shares = (f"{np.mean([outcome[column] for outcome in own]):.1%}" for column in columns)
        rows.append([kind, str(len(own)), *shares])
    return table([heading, "studies", *columns], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=SEEDS)
    parser.add_argument("--rows", action="store_true", help="print every study")
    parser.add_argument("--print", action="store_true", help="leave the docs as they are")
    args = parser.parse_args()
    tables = []
    sets = ("Valid", list(VALID), try_valid), ("Spoilt", list(SPOILT), try_spoilt)
    for heading, kinds, attempt in sets:
        keys = [(kind, name, seed) for kind in kinds for name in PROBLEMS for seed in args.seeds]
        with ProcessPoolExecutor() as pool:
            outcomes = dict(zip(keys, pool.map(attempt, *zip(*keys, strict=True)), strict=True))
        if args.rows:
            print(*(f"{key} {outcome}" for key, outcome in outcomes.items()), sep="\n")
        tables.append(rates(heading, outcomes))
    print(*tables, sep="\n\n")
    if not args.print:
        write_block("checks.md", "guesses", "\n\n".join(tables))


if __name__ == "__main__":
    main()
