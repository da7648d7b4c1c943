"""How many events, and how much weight, each step leaves."""

from dataclasses import dataclass, field
from operator import add
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

FIRST_STEP = "all events"


class Count(NamedTuple):
    events: int = 0
    sum_weights: float = 0.0
    sum_squares: float = 0.0


@dataclass
class CutFlow:
    steps: dict[str, Count] = field(default_factory=dict)

    @classmethod
    def starting_with(cls, weights: NDArray[Any]) -> Self:
        flow = cls()
        flow.record(FIRST_STEP, weights)
        return flow

    @property
    def generated(self) -> Count:
        return self.steps[FIRST_STEP]

    @property
    def last(self) -> Count:
        return list(self.steps.values())[-1]

    def record(self, step: str, weights: NDArray[Any]) -> None:
        weights = np.asarray(weights, np.float64)
        self.steps[step] = Count(len(weights), float(weights.sum()), float(weights @ weights))

    def __add__(self, other: "CutFlow") -> "CutFlow":
        total = dict(self.steps)
        for step, count in other.steps.items():
            total[step] = Count._make(map(add, total.get(step, Count()), count))
        return CutFlow(total)

    def scaled(self, factor: float) -> "CutFlow":
        return CutFlow(
            {
                step: Count(events, factor * weights, factor**2 * squares)
                for step, (events, weights, squares) in self.steps.items()
            }
        )

    def to_json(self) -> list[dict[str, Any]]:
        return [{"step": step, **count._asdict()} for step, count in self.steps.items()]

    @classmethod
    def from_json(cls, rows: list[dict[str, Any]]) -> Self:
        return cls({row["step"]: Count(*(row[key] for key in Count._fields)) for row in rows})

    def rows(self) -> list[tuple[str, int, str]]:
        return [(step, n.events, f"{n.sum_weights:.10g}") for step, n in self.steps.items()]
