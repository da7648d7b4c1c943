"""The interface between a network and the training loop."""

from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from decayflow.errors import InputError
from decayflow.models.inputs import Layout
from decayflow.models.settings import model_folder

if TYPE_CHECKING:
    from decayflow.training.data import Events

# Means and spreads are known to a fraction of a per cent long before memory runs out.
EVENTS_FOR_STATISTICS = 100_000
# Outside training; small enough for a pass to stay in the processor's cache.
EVENTS_PER_PASS = 512


class Prediction(NamedTuple):
    logit: Tensor  # (B,)
    edge_logits: Tensor | None = None  # (B, N, N, classes)
    # (B, rows). Those that `Network.side_targets` names add up to the loss of a side task.
    costs: Tensor | None = None


class Standardize(nn.Module):
    mean: Tensor
    scale: Tensor

    def __init__(self, size: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(size))
        self.register_buffer("scale", torch.ones(size))

    def fit(self, rows: Tensor) -> None:
        if rows.shape[1] == 0:
            return
        spread, mean = torch.std_mean(rows.double(), dim=0, correction=0)
        self.mean.copy_(mean)
        # Scaling up a constant column would turn its rounding errors into an input.
        self.scale.copy_(torch.where(spread > 1e-6 * mean.abs(), spread, 1.0))

    def forward(self, rows: Tensor) -> Tensor:
        return (rows - self.mean) / self.scale


class Network(nn.Module):
    """`prepare` holds what is not trained, and runs once per event; `forward` takes its result.

    Raw inputs are p4 (B, N, 4) float64, kind (B, N) int8 and variables (B, V) float64.
    """

    predicts_edges = False
    # Whether a step has fixed shapes and never waits for the host, as a CUDA graph needs.
    capturable = True
    # torch.compile takes tens of seconds, and saves most networks about a millisecond per step.
    steps_to_trace = 30_000

    def __init__(self, layout: Layout) -> None:
        super().__init__()
        self.layout = layout
        self.standardize = Standardize(self.columns(*self.example(1)).shape[1])

    def example(self, events: int) -> tuple[Tensor, Tensor, Tensor]:
        """Raw inputs of the right shapes and types."""
        return (
            torch.ones(events, self.layout.slots, 4, dtype=torch.float64),
            torch.ones(events, self.layout.slots, dtype=torch.int8),
            torch.ones(events, len(self.layout.variable_names), dtype=torch.float64),
        )

    def require_objects(self, model: str) -> None:
        if not self.layout.uses_objects:
            raise InputError(f"{model} needs four-momenta; use inputs low, combined or all_jets")

    def columns(self, p4: Tensor, kind: Tensor, variables: Tensor) -> Tensor:
        """The inputs that are standardised, (B, F)."""
        return variables[:, : self.layout.variables].float()

    def fit(self, p4: Tensor, kind: Tensor, variables: Tensor) -> None:
        """Learn the preprocessing from the training events."""
        step = max(1, len(p4) // EVENTS_FOR_STATISTICS)
        self.standardize.fit(self.columns(p4[::step], kind[::step], variables[::step]))

    def prepare(self, p4: Tensor, kind: Tensor, variables: Tensor) -> tuple[Tensor, ...]:
        raise NotImplementedError

    def side_targets(self, events: "Events") -> NDArray[Any]:
        """The truth for what it predicts besides the class; -1 is unknown."""
        return events.edge_label

    def part_to_trace(self, device: torch.device) -> nn.Module | None:
        """What torch.compile should take. On a CPU, whole networks gain too little from it."""
        return self if device.type == "cuda" and self.capturable else None

    def inspect_events(self, *prepared: Tensor) -> dict[str, Tensor]:
        """Arrays for figures, with a row per event."""
        return {}

    def inspect_weights(self) -> dict[str, Tensor]:
        return {}


def build_network(model: str, settings: Any, layout: Layout) -> Network:
    module = import_module(f"decayflow.models.{model_folder(model)}.network")
    network: Network = module.build(model, settings, layout)
    if layout.edge_classes and not network.predicts_edges:
        raise InputError(f"{model} predicts no edge labels, so alpha must be 0")
    return network
