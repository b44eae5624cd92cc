"""Puts a benchmark's results into the docs."""

import argparse
import re
from collections.abc import Callable
from pathlib import Path


def table(header: list[str], rows: list[list[str]]) -> str:
    rule = ["---", *["--:"] * (len(header) - 1)]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))


def write_block(page: str, marker: str, text: str) -> None:
    """Replaces what stands between <!-- marker --> and its end."""
    path = Path(__file__).parents[2] / "docs" / page
    before, _, after = re.split(f"<!-- /?{marker} -->", path.read_text())
    path.write_text(f"{before}<!-- {marker} -->\n\n{text}\n\n<!-- /{marker} -->{after}")


def publish(page: str, marker: str, measure: Callable[[], str]) -> None:
    """Prints the text and, without --print, writes it into the page."""
    parser = argparse.ArgumentParser(description=f"Measures the table in docs/{page}.")
    parser.add_argument("--print", action="store_true", help="leave the docs as they are")
    only_print = parser.parse_args().print
    text = measure()
    print(text)
    if not only_print:
        write_block(page, marker, text)
