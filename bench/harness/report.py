# SPDX-License-Identifier: MIT
"""Markdown tables of figures and of targets."""

from typing import Iterable, NamedTuple, Sequence, Union

from .rounds import Samples

Cell = Union[str, float, Samples, None]


class Target(NamedTuple):
    name: str
    measured: float
    limit: float


def ratio(part: Samples, whole: Samples) -> float:
    """A peer that seems to cost nothing cannot be beaten."""
    return part.median / whole.median if whole.median > 0 else float("inf")


def _number(value: float, like: float) -> str:
    """With the decimals that give `like` three significant digits."""
    decimals = sum(abs(like) < bound for bound in (100, 10, 1))
    return f"{value:,}" if isinstance(value, int) else f"{value:,.{decimals}f}"


def _text(cell: Cell) -> str:
    if isinstance(cell, Samples):
        return f"{_number(cell.median, cell.median)} ± {_number(cell.spread, cell.median)}"
    if isinstance(cell, (int, float)):
        return _number(cell, cell)
    return cell or "-"


def print_table(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    lines = [list(header), *([_text(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    print()
    for line in lines:
        cells = (text.ljust(width) for text, width in zip(line, widths))
        print(f"| {' | '.join(cells)} |", flush=True)


def print_targets(*targets: Target) -> None:
    print_table(["Target", "Measured", "At most", "Verdict"],
                ([*target, "met" if target.measured <= target.limit else "MISSED"]
                 for target in targets))
