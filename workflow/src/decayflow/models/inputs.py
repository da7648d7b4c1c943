"""What a model sees of an event, written once for numpy (trees) and torch (networks)."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from decayflow.errors import InputError

INPUTS = ("low", "high", "combined", "all_jets")
B_TAGGED_JET = 2
OBJECT_FEATURES = 4


class Process(NamedTuple):
    name: str
    signal: bool
    trees: tuple[str, ...]


@dataclass(frozen=True)
class Layout:
    """The shape of a dataset's events, and the parts that a training uses."""

    slots: int
    variable_names: tuple[str, ...]
    inputs: str
    edge_classes: int  # 0 without the edge task
    # Only for a model that assigns objects to the roles of decay trees.
    slot_names: tuple[str, ...] = ()
    processes: tuple[Process, ...] = ()

    @classmethod
    def of(cls, job: dict[str, Any], dataset: dict[str, Any]) -> "Layout":
        if job["inputs"] not in INPUTS:
            raise InputError(f"inputs must be one of {', '.join(INPUTS)}, not {job['inputs']!r}")
        if job["inputs"] == "high" and not dataset["variables"]:
            raise InputError(f"inputs: high needs variables, and study {dataset['study']} has none")
        classes = max(dataset["edge_classes"], 2) if job["alpha"] > 0 else 0
        shape = len(dataset["slots"]), tuple(dataset["variables"]), job["inputs"], classes
        if job["model"] != "transformer":
            return cls(*shape)
        processes = tuple(
            Process(name, about["signal"], tuple(about["trees"]))
            for name, about in dataset["processes"].items()
            if about["trees"]
        )
        return cls(*shape, tuple(dataset["slots"]), processes)

    @property
    def uses_objects(self) -> bool:
        return self.inputs != "high"

    @property
    def variables(self) -> int:
        """How many variables the model reads."""
        return 0 if self.inputs == "low" else len(self.variable_names)

    def checked(
        self, p4: ArrayLike, kind: ArrayLike, variables: ArrayLike
    ) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
        """The arrays in the dataset's types, if their shapes fit and the used parts are finite."""
        p4 = np.require(p4, np.float64, ["C", "W"])
        kind = np.require(kind, np.int8, ["C", "W"])
        variables = np.require(variables, np.float64, ["C", "W"])
        expected = {
            "p4": (p4, (self.slots, 4)),
            "kind": (kind, (self.slots,)),
            "variables": (variables, (len(self.variable_names),)),
        }
        for name, (array, per_event) in expected.items():
            if array.shape != (len(p4), *per_event):
                raise InputError(f"{name} has shape {array.shape}, not {(len(p4), *per_event)}")
        if self.uses_objects:
            require_finite("p4", p4)
        for column in range(self.variables):
            require_finite(f"variable {self.variable_names[column]}", variables[:, column])
        return p4, kind, variables


def require_finite(name: str, values: NDArray[Any]) -> None:
    finite = np.isfinite(values).all(axis=tuple(range(1, values.ndim)))
    if not finite.all():
        raise InputError(f"{name} is NaN or infinite in {(~finite).sum()} of {len(finite)} events")


def as_float32(xp: Any, values: Any) -> Any:
    return values.astype(np.float32) if xp is np else values.float()


def object_features(xp: Any, p4: Any) -> Any:
    """log10 p_T, η, φ and log10 m of float64 (..., 4), as float32 (..., 4); `xp` is np or torch.

    Both logarithms stop at 1 GeV, so a massless object has 0 and an empty slot is all zeros.
    """
    # Only the mass cancels; ONNX runtimes have the other functions in float32 alone.
    squares = p4 * p4
    mass2 = as_float32(xp, squares[..., 0] - squares[..., 1] - squares[..., 2] - squares[..., 3])
    single = as_float32(xp, p4)
    px, py, pz = single[..., 1], single[..., 2], single[..., 3]
    pt = xp.sqrt(px * px + py * py)
    columns = [
        xp.log10(xp.clip(pt, 1.0, None)),
        xp.arcsinh(pz / xp.clip(pt, 1e-3, None)),
        # On the x axis, implementations of arctan2 disagree.
        xp.where(py == 0, np.pi * as_float32(xp, px < 0), xp.arctan2(py, px)),
        0.5 * xp.log10(xp.clip(mass2, 1.0, None)),
    ]
    return xp.stack(columns, -1)


def flat_features(
    xp: Any, layout: Layout, p4: Any, kind: Any, variables: Any, cartesian: bool = False
) -> Any:
    """One float32 row per event, (B, F), from (B, N, 4), (B, N) and (B, V).

    `kind` enters with all_jets only. Elsewhere it is either fixed by the slot, or holds b-tags
    that the Lorentz Boost Network paper gives to none of its models.
    """
    parts = []
    if layout.uses_objects:
        parts.append(object_features(xp, p4).reshape(-1, layout.slots * OBJECT_FEATURES))
        if cartesian:
            parts.append(as_float32(xp, p4).reshape(-1, layout.slots * 4))
    if layout.inputs == "all_jets":
        parts += [as_float32(xp, kind > 0), as_float32(xp, kind == B_TAGGED_JET)]
    if layout.variables:
        parts.append(as_float32(xp, variables))
    return xp.concatenate(parts, 1)
