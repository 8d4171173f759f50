# SPDX-License-Identifier: MIT
"""Interleaved rounds, and the statistics of what they measure."""

import statistics
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Optional, Sequence, TypeVar

T = TypeVar("T")

FEWEST_ROUNDS = 3


@dataclass(frozen=True)
class Options:
    quick: bool
    rounds: Optional[int]
    chart: Optional[Path]

    def size(self, full: int) -> int:
        return max(2, full // 50) if self.quick else full


class Samples(list[float]):
    """One value from each round."""

    @property
    def median(self) -> float:
        return statistics.median(self)

    @property
    def spread(self) -> float:
        """The median distance from the median, which one disturbed round cannot inflate."""
        return statistics.median(abs(value - self.median) for value in self)

    def minus(self, baseline: "Samples") -> "Samples":
        """Round by round, so that slow drift of the machine cancels."""
        return Samples(value - base for value, base in zip(self, baseline, strict=True))


Figures = dict[str, float]
Results = dict[str, Samples]


def interleave(options: Options, variants: Sequence[T], measure: Callable[[T], Figures],
               rounds: int, budget_s: float) -> dict[T, Results]:
    """Measures each variant once a round, until the rounds or the time are used up."""
    results: dict[T, Results] = {variant: defaultdict(Samples) for variant in variants}
    deadline = time.monotonic() + budget_s
    for index in range(options.rounds or (1 if options.quick else rounds)):
        if not options.rounds and index >= FEWEST_ROUNDS and time.monotonic() > deadline:
            break
        # Each takes its turn at going first.
        first = index % len(variants)
        for variant in (*variants[first:], *variants[:first]):
            for name, value in measure(variant).items():
                results[variant][name].append(value)
    return {variant: dict(found) for variant, found in results.items()}
