"""Which settings a search tries."""

import math
import random
from collections.abc import Iterator
from itertools import islice
from typing import Any

from decayflow.models.settings import settings_class


def trial_settings(
    model: str, settings: dict[str, Any], space: dict[str, list[Any]], trials: int | None
) -> list[dict[str, Any]]:
    """The settings as written, then points of the grid; more trials extend the same list."""
    if not space:
        return []
    defaults = settings_class(model)()
    written = {key: settings.get(key, getattr(defaults, key)) for key in space}
    others = (settings | point for point in _shuffled_grid(space) if point != written)
    found = [settings, *islice(others, None if trials is None else max(trials - 1, 0))]
    return found if len(found) > 1 else []


def _shuffled_grid(space: dict[str, list[Any]]) -> Iterator[dict[str, Any]]:
    """Each point once, without listing a grid that may hold millions."""
    size = math.prod(map(len, space.values()))
    draws = random.Random(0)
    seen: set[int] = set()
    while len(seen) < size:
        # Python keeps only random() the same from version to version.
        index = int(draws.random() * size)
        if index not in seen:
            seen.add(index)
            point = {}
            for key in sorted(space):
                index, choice = divmod(index, len(space[key]))
                point[key] = space[key][choice]
            yield point
