"""Writes the page and its figures from a results file."""

import argparse
import re
import shutil
import sys
from pathlib import Path
from string import Template

import figures
import findings
import tables
from results import REFERENCE, Results

HERE = Path(__file__).resolve().parent
DOCS = HERE.parents[2] / "docs"
KEPT_RESULTS = HERE.parent / "results"


def status(results: Results) -> str:
    record = results.record
    notes = []
    if record["plan"] != "full":
        notes.append(f"This is the {record['plan']} plan, too small to compare with the paper.")
    if not results.complete:
        notes.append(
            f"Only {len(record['cells'])} of {record['planned_cells']} cells have run; "
            "a dash marks the others."
        )
    return f"**{' '.join(notes)}**" if notes else ""


def page(results: Results) -> str:
    poisson = results.tasks["poisson-paper"]
    text = Template((HERE / "page.md").read_text(encoding="utf-8")).substitute(
        status=status(results),
        rank=results.ranks[-1],
        design_seed=results.record["design_seed"],
        claims=findings.claims(results),
        against_best_published=findings.against_best_published(results),
        causes=findings.causes(results),
        baseline_gaps=findings.baseline_gaps(results),
        paper_table=tables.overview(results, "paper", "nrmse"),
        honest_table=tables.overview(results, "honest", "relative"),
        unseen=tables.unseen(results),
        unseen_beside_published=tables.unseen_beside_published(results),
        poisson_gap=tables.number(
            results.curve("poisson-paper", REFERENCE, "solver_finest")[
                poisson["unseen_meshes"].index(poisson["meshes"][-1])
            ],
            2,
        ),
        studies=tables.studies(results),
        origins=tables.origins(results),
    )
    return re.sub(r"\n{3,}", "\n\n", text)


def write_report(results: Results, folder: Path) -> Path:
    pictures = folder / "figures"
    pictures.mkdir(parents=True, exist_ok=True)
    figures.error_against_rank(results, pictures / "error-against-rank.png")
    figures.unseen_fidelities(results, pictures / "unseen-fidelities.png")
    for task in ("poisson-paper", "navier-stokes"):
        figures.error_fields(results, task, pictures / f"error-fields-{task}.png")
    (pictures / "errors.csv").write_text(tables.errors_csv(results), encoding="utf-8")
    path = folder / "reproduction.md"
    path.write_text(page(results), encoding="utf-8")
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="results.json; the page goes beside it")
    parser.add_argument(
        "--publish", action="store_true", help="write into docs/, and keep the results"
    )
    arguments = parser.parse_args()
    results = Results(arguments.results)
    if not arguments.publish:
        print(write_report(results, arguments.results.parent))
        return
    if status(results):
        sys.exit(f"Only a finished full run can be published. {status(results).strip('*')}")
    if arguments.results.resolve().parent != KEPT_RESULTS:
        KEPT_RESULTS.mkdir(exist_ok=True)
        for name in ("results.json", "error-fields.json"):
            shutil.copyfile(arguments.results.with_name(name), KEPT_RESULTS / name)
    print(write_report(results, DOCS))


if __name__ == "__main__":
    main()
