"""Reads figures back out of the Markdown tables in docs/."""

import re
from pathlib import Path

# Cells by their row's label, then by their column's header.
Table = dict[str, dict[str, str]]


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.strip().strip("|").split("|")]


def read_table(page: Path, after: str, label_columns: int = 1) -> Table:
    """The first table that starts at or after the text `after`."""
    text = page.read_text(encoding="utf-8")
    found = re.search(r"(^\|.*\n)+", text[text.index(after) :], re.MULTILINE)
    if not found:
        raise ValueError(f'{page} has no table after "{after}"')
    header, _, *rows = map(_cells, found[0].splitlines())
    return {" ".join(row[:label_columns]): dict(zip(header, row, strict=True)) for row in rows}


def numbers(cell: str) -> list[float]:
    found = re.findall(r"\d[\d,]*(?:\.\d+)?(?:e-?\d+)?", cell)
    return [float(number.replace(",", "")) for number in found]
