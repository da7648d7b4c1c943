"""torch's fused update rules, without torch.optim's classes, which import its whole compiler."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.optim.adam import adam
from torch.optim.sgd import sgd

from decayflow.models.base_settings import NetworkSettings


def learning_rate(settings: NetworkSettings, epochs_done: int) -> float:
    if settings.final_learning_rate is None:
        return settings.learning_rate
    share = (1 + math.cos(math.pi * epochs_done / settings.epochs)) / 2
    return share * settings.learning_rate + (1 - share) * settings.final_learning_rate


class Optimizer:
    """All state is in tensors that never move, so that a CUDA graph can hold the update."""

    def __init__(self, parameters: Sequence[Tensor], settings: NetworkSettings) -> None:
        self.parameters = list(parameters)
        self.settings = settings
        self.rate = torch.tensor(settings.learning_rate, device=parameters[0].device)
        self.means = [torch.zeros_like(parameter) for parameter in parameters]
        adapted = [] if settings.optimizer == "sgd" else parameters
        self.squares = [torch.zeros_like(parameter) for parameter in adapted]
        self.steps = [torch.zeros_like(self.rate) for _ in adapted]

    def state(self) -> list[Tensor]:
        return [*self.means, *self.squares, *self.steps]

    @torch.no_grad()
    def update(self, gradients: Sequence[Tensor]) -> None:
        settings = self.settings
        # The fused kernels walk through memory and ignore strides.
        dense = [gradient.contiguous() for gradient in gradients]
        if settings.optimizer == "sgd":
            sgd(
                self.parameters,
                dense,
                list(self.means) if settings.momentum else [None] * len(dense),
                fused=True,
                lr=self.rate,  # type: ignore[arg-type]
                momentum=settings.momentum,
                weight_decay=settings.weight_decay,
                dampening=0.0,
                nesterov=False,
                maximize=False,
            )
            return
        adam(
            self.parameters,
            dense,
            self.means,
            self.squares,
            [],
            self.steps,
            fused=True,
            lr=self.rate,
            beta1=settings.momentum,
            beta2=0.999,
            eps=1e-8,
            weight_decay=settings.weight_decay,
            decoupled_weight_decay=settings.optimizer == "adamw",
            amsgrad=False,
            maximize=False,
        )
