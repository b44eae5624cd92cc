"""Writes the README's figures from the generated tables in docs/."""

import argparse
import difflib
import re
import sys
import textwrap
from pathlib import Path

from tables import numbers, read_table

ROOT = Path(__file__).resolve().parents[2]
README, DOCS = ROOT / "README.md", ROOT / "docs"


def rounded(value: float) -> str:
    """To two digits."""
    return f"{value:.0f}" if value >= 9.95 else f"{value:#.2g}"


def percent(value: float) -> str:
    return f"{rounded(100 * value)}%"


def heat_table() -> str:
    errors = read_table(DOCS / "accuracy.md", "### Relative error")["heat"]
    at_64, at_128 = (
        " | ".join(map(percent, numbers(errors[mesh])))
        for mesh in ("Finest trained mesh", "Twice it")
    )
    unseen = read_table(DOCS / "reproduction.md", "| Task | Model | Between", label_columns=2)
    solver = percent(float(unseen["heat `gpode`"]["Solver at 64"]))
    fits = read_table(DOCS / "speed.md", "| Fit to Heat")
    seconds = " | ".join(
        f"{fits[name]['Seconds']} s" for name in ("`ifc train`", "Co-kriging, NumPy and SciPy")
    )
    return f"""\
On Heat, from 100, 50, 20 and 5 runs at meshes 8 to 64, with default settings on two cores:

| | The default | Co-kriging | The 64-mesh solver |
|---|--:|--:|--:|
| [Error](docs/accuracy.md) at mesh 64 | {at_64} | |
| Error at mesh 128, finer than any run | {at_128} | {solver} |
| [Time](docs/speed.md) to fit | {seconds} | |"""


def gauntlet() -> str:
    layouts = read_table(DOCS / "accuracy.md", "<!-- gauntlet -->")
    every, random = layouts["all"], layouts["random"]
    held_back = read_table(DOCS / "accuracy.md", "<!-- held-back -->")["all"]
    moving = read_table(DOCS / "accuracy.md", "<!-- moving -->")
    moving_held_back = read_table(DOCS / "accuracy.md", "<!-- moving-held-back -->")["all"]
    least = min(float(row["Gain"]) for row in layouts.values())
    return bullets(
        f"""Over [216 studies](docs/accuracy.md), among them sweeps, failed runs and useless coarse
        levels, the error is {every["Gain"]} times lower than co-kriging's in the geometric mean,
        and at least {least} times under every layout. On six problems that were held back from
        tuning, it is {held_back["Gain"]} times lower.""",
        f"""On random designs, asking for an unseen mesh beats the nearest trained one by
        {random["Between"]} times between the levels, and by {random["Beyond"]} beyond them.""",
        f"""The 95% band covers under 80% in {every["Coverage < 80%"]} of the 216, and
        `ifc validate` is over 3 times too low in {every["`validate` 3 times too low"]}.""",
        f"""Where [features move](docs/accuracy.md#moving-features), the error is
        {moving["all"]["Gain"]} times lower than co-kriging's, and {moving_held_back["Gain"]} times
        on six held-back problems. On random designs, an unseen mesh gains
        {moving["random"]["Between"]} times between the levels, and {moving["random"]["Beyond"]}
        beyond them.""",
    )


def beside_the_paper() -> str:
    tasks = read_table(DOCS / "reproduction.md", "### Against the best published figure")
    theirs, default = (
        sum(row[f"{column}, paper protocol"].endswith(": met") for row in tasks.values())
        for column in ("Our best IFC model", "The default")
    )
    return f"""Under the paper's protocol, our best fit of the paper's models reaches its best
        [published figure](docs/reproduction.md) on {theirs} of its {len(tasks)} tasks. The
        default, which was tuned with them in view, reaches it on {default}."""


def prediction_cost() -> str:
    page = DOCS / "javascript.md"
    times, sizes = read_table(page, "| Heat |"), read_table(page, "| Download, gzipped |")
    native, chromium = (
        times[f"Predict, {where}"]["`gpode` (default)"] for where in ("native", "Chromium")
    )
    code, model = (
        f"{numbers(sizes[name]['Size'])[0]:.0f} KB"
        for name in ("All the code of the README's page", "The Heat model, packed")
    )
    return f"""A 64 × 64 prediction [takes](docs/javascript.md) {native} natively and {chromium} in
        Chromium. The page above downloads {code} of code and, for Heat, a packed model of {model},
        both gzipped."""


def bullets(*items: str) -> str:
    # A link or a quantity stays on one line.
    unbroken = re.compile(r"\[.*?\]|`.*?`|\d+ (?:KB|µs)")
    glued = (unbroken.sub(lambda m: m[0].replace(" ", "\0"), " ".join(i.split())) for i in items)
    lines = (
        textwrap.fill(
            text, 100, initial_indent="- ", subsequent_indent="  ", break_on_hyphens=False
        )
        for text in glued
    )
    return "\n".join(lines).replace("\0", " ")


def refreshed(readme: str) -> str:
    claims = bullets(beside_the_paper(), prediction_cost())
    before, _, after = re.split("<!-- /?figures -->", readme)
    figures = "\n\n".join([gauntlet(), heat_table(), claims])
    return f"{before}<!-- figures -->\n\n{figures}\n\n<!-- /figures -->{after}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="only fail if they are out of date")
    check = parser.parse_args().check
    old = README.read_text(encoding="utf-8")
    new = refreshed(old)
    sys.stdout.writelines(difflib.unified_diff(old.splitlines(True), new.splitlines(True), n=0))
    if new == old:
        print("The README's figures agree with the tables in docs/.")
    elif check:
        sys.exit("The README's figures differ from the tables in docs/. Run `./run readme`.")
    else:
        README.write_text(new, encoding="utf-8")


if __name__ == "__main__":
    main()
