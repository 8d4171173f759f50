# SPDX-License-Identifier: MIT
"""A line chart with two logarithmic axes, as SVG."""

import math
from dataclasses import dataclass
from html import escape
from typing import Iterable, Iterator, Sequence

Points = Sequence[tuple[float, float]]

WIDTH, HEIGHT = 760, 400
LEFT, RIGHT, TOP, BOTTOM = 70, 550, 20, 345
# These stay distinct for colour-blind readers.
COLOURS = ("#0072b2", "#56b4e9", "#d55e00", "#e69f00", "#009e73")


@dataclass
class Axis:
    decades: range
    start: float
    end: float

    @classmethod
    def covering(cls, values: Iterable[float], start: float, end: float) -> "Axis":
        exponents = [math.log10(value) for value in values]
        low = math.floor(min(exponents))
        return cls(range(low, max(low + 1, math.ceil(max(exponents))) + 1), start, end)

    def place(self, value: float) -> float:
        fraction = (math.log10(value) - self.decades[0]) / (len(self.decades) - 1)
        return round(self.start + fraction * (self.end - self.start), 1)

    def ticks(self) -> Iterator[tuple[float, str]]:
        return ((self.place(10.0 ** decade), f"{10.0 ** decade:,g}") for decade in self.decades)


def _label(x: float, y: float, text: str, attributes: str = 'text-anchor="middle"') -> str:
    return f'<text x="{x}" y="{y}" {attributes}>{escape(text)}</text>'


def _grid(across: Axis, up: Axis) -> Iterator[str]:
    for x, text in across.ticks():
        yield f'<path d="M{x} {TOP}V{BOTTOM}" stroke="#ddd"/>'
        yield _label(x, BOTTOM + 20, text)
    for y, text in up.ticks():
        yield f'<path d="M{LEFT} {y}H{RIGHT}" stroke="#ddd"/>'
        yield _label(LEFT - 8, y + 4, text, 'text-anchor="end"')


def _line(index: int, name: str, points: Points) -> Iterator[str]:
    colour = COLOURS[index % len(COLOURS)]
    corners = " ".join(f"{x},{y}" for x, y in points)
    yield f'<polyline points="{corners}" fill="none" stroke="{colour}" stroke-width="2"/>'
    legend_y = TOP + 10 + 22 * index
    for x, y in (*points, (RIGHT + 24, legend_y)):
        yield f'<circle cx="{x}" cy="{y}" r="4" fill="{colour}"/>'
    yield _label(RIGHT + 34, legend_y + 4, name, 'text-anchor="start"')


def line_chart(series: dict[str, Points], x_title: str, y_title: str) -> str:
    everything = [point for points in series.values() for point in points]
    across = Axis.covering((x for x, _ in everything), LEFT, RIGHT)
    up = Axis.covering((y for _, y in everything), BOTTOM, TOP)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" '
        'font-family="sans-serif" font-size="13">',
        f"<title>{escape(y_title)} against {escape(x_title)}</title>",
        f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>',
        *_grid(across, up),
        _label((LEFT + RIGHT) / 2, HEIGHT - 12, x_title),
        _label(-(TOP + BOTTOM) / 2, 20, y_title, 'text-anchor="middle" transform="rotate(-90)"'),
    ]
    for index, (name, points) in enumerate(series.items()):
        parts += _line(index, name, [(across.place(x), up.place(y)) for x, y in points])
    return "\n".join([*parts, "</svg>", ""])
