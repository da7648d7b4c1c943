"""One training step on data that stay on the device."""

from typing import NamedTuple

import torch
from torch import Tensor

from decayflow.models.base_settings import NetworkSettings
from decayflow.models.network import EVENTS_PER_PASS, Network
from decayflow.training.acceleration import uses_bfloat16
from decayflow.training.data import Events
from decayflow.training.losses import Loss
from decayflow.training.optimizer import Optimizer

# Libraries allocate their work space in the first steps, which a CUDA graph must not record.
STEPS_BEFORE_CAPTURE = 3


class Tensors(NamedTuple):
    inputs: tuple[Tensor, ...]
    targets: tuple[Tensor, ...]  # label, weight, the side task's

    @classmethod
    @torch.no_grad()
    def of(cls, events: Events, network: Network, device: torch.device) -> "Tensors":
        raw = (torch.from_numpy(a) for a in (events.p4, events.kind, events.variables))
        chunks = zip(*(whole.split(32 * EVENTS_PER_PASS) for whole in raw), strict=True)
        prepared = [network.prepare(*(part.to(device) for part in chunk)) for chunk in chunks]
        targets = (
            torch.from_numpy(events.label).float(),
            torch.from_numpy(events.balanced_weight()).float(),
            torch.from_numpy(network.side_targets(events)),
        )
        return cls(
            tuple(torch.cat(parts) for parts in zip(*prepared, strict=True)),
            tuple(target.to(device) for target in targets),
        )

    @property
    def events(self) -> int:
        return len(self.targets[0])

    def take(self, rows: Tensor) -> "Tensors":
        return Tensors(*(tuple(whole.index_select(0, rows) for whole in part) for part in self))


class Step:
    """Call it with the rows of a batch, always equally many; the loss adds up in `total`."""

    def __init__(
        self, network: Network, loss: Loss, data: Tensors, settings: NetworkSettings
    ) -> None:
        self.network = network
        self.loss = loss
        self.data = data
        self.bfloat16 = uses_bfloat16(network, settings, data.targets[0].device)
        self.optimizer = Optimizer([p for p in network.parameters() if p.requires_grad], settings)
        self.total = torch.zeros_like(self.optimizer.rate)
        self.captures = self.total.is_cuda and network.capturable and settings.compile != "off"
        self.steps = 0
        self.graph: torch.cuda.CUDAGraph | None = None

    def __call__(self, rows: Tensor) -> None:
        self.steps += 1
        if not self.captures:
            self._run(rows)
        elif self.steps <= STEPS_BEFORE_CAPTURE:
            self._warm_up(rows)
        else:
            self._replay(rows)

    def _run(self, rows: Tensor) -> None:
        batch = self.data.take(rows)
        device = rows.device.type
        with torch.autocast(device, torch.bfloat16, enabled=self.bfloat16, cache_enabled=False):
            prediction = self.network(*batch.inputs)
        loss = self.loss(prediction, *batch.targets)
        parameters = self.optimizer.parameters
        self.optimizer.update(torch.autograd.grad(loss, parameters, materialize_grads=True))
        self.total += loss.detach()

    def _warm_up(self, rows: Tensor) -> None:
        side = torch.cuda.Stream()
        side.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(side):
            self._run(rows)
        torch.cuda.current_stream().wait_stream(side)

    def _replay(self, rows: Tensor) -> None:
        if self.graph is None:
            self.graph_rows = rows.clone()
            self.graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(self.graph):
                self._run(self.graph_rows)
        self.graph_rows.copy_(rows)
        self.graph.replay()
