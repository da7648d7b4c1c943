"""The decay-aware network, for use on its own."""

from typing import Any

import torch
from torch import Tensor, nn

from decayflow.models.gnn.attention import DenseGATv2
from decayflow.models.gnn.edges import EdgeHead
from decayflow.models.gnn.settings import DENSE_GATV2
from decayflow.models.kernels.switch import Fusable
from decayflow.models.normalization import MOMENTUM, NormalizedActivation

# In narrower layers, calling the kernel takes longer than it saves.
NARROWEST_FOR_KERNEL = 64


class NodeNormalization(NormalizedActivation, Fusable):
    def __init__(self, width: int) -> None:
        super().__init__(width, "relu")
        self.events_to_pay = 500_000 if width >= NARROWEST_FOR_KERNEL else None

    def forward(self, rows: Tensor, present: Tensor | None = None) -> Tensor:
        if not (self.training and self.uses_kernel(rows, self.weight)):
            return super().forward(rows, present)
        from decayflow.models.gnn.normalization_kernel import NormalizedReLU

        rows, (mean, variance) = NormalizedReLU.apply(rows, present, self.weight, self.bias)
        self.running_mean.lerp_(mean, MOMENTUM)
        self.running_var.lerp_(variance, MOMENTUM)
        return rows


class Block(nn.Module):
    """Convolution with a residual, batch normalisation, ReLU."""

    def __init__(
        self, inputs: int, width: int, heads: int, convolution: str, arguments: dict[str, Any]
    ) -> None:
        super().__init__()
        self.convolution: Any
        if convolution == DENSE_GATV2:
            self.convolution = DenseGATv2(inputs, width, heads)
        else:
            from decayflow.models.gnn.geometric import GeometricConvolution

            self.convolution = GeometricConvolution(convolution, inputs, width, heads, arguments)
        self.residual = nn.Identity() if inputs == width else nn.Linear(inputs, width, bias=False)
        self.normalize = NodeNormalization(width)

    def forward(self, nodes: Tensor, present: Tensor | None) -> Tensor:
        summed = self.convolution(nodes, present, self.residual(nodes))
        rows = self.normalize(summed.flatten(0, 1), None if present is None else present.flatten())
        return rows.view(summed.shape)


class DecayAwareGNN(nn.Module):
    """Classifies events, and counts the decay vertices between each pair of their objects.

    The defaults are the paper's. `edge_classes=0` leaves the edge head out.
    """

    def __init__(
        self,
        node_features: int = 5,
        *,
        width: int = 256,
        heads: int = 2,
        shared_blocks: int = 4,
        graph_blocks: int = 2,
        edge_classes: int = 6,
        convolution: str = DENSE_GATV2,
        convolution_arguments: dict[str, Any] | None = None,
    ) -> None:
        super().__init__()
        if width % heads:
            raise ValueError(f"width ({width}) must be a multiple of heads ({heads})")
        self.shared_blocks = shared_blocks
        self.blocks = nn.ModuleList(
            Block(inputs, width, heads, convolution, convolution_arguments or {})
            for inputs in [node_features] + [width] * (shared_blocks + graph_blocks - 1)
        )
        self.graph_head = nn.Linear(width, 2)
        # Made last, so that a seed gives the same other weights with and without it.
        self.edge_head = EdgeHead(width, edge_classes) if edge_classes else None

    def forward(self, nodes: Tensor, present: Tensor | None = None) -> tuple[Tensor, Tensor | None]:
        """nodes (B, N, node_features), with `present` (B, N) false for padding.

        Returns the logits of background and signal (B, 2), and of edges (B, N, N, edge_classes).
        """
        edge_logits = None
        for depth, block in enumerate(self.blocks, start=1):
            nodes = block(nodes, present)
            if depth == self.shared_blocks and self.edge_head is not None:
                edge_logits = self.edge_head(nodes)
        # Logits in bfloat16 would tie many scores.
        with torch.autocast(nodes.device.type, enabled=False):
            nodes = nodes.to(self.graph_head.weight.dtype)
            if present is None:
                pooled = nodes.sum(1) / nodes.shape[1]
            else:
                share = present.to(nodes.dtype)[..., None]
                pooled = (nodes * share).sum(1) / share.sum(1).clamp(min=1)
            return self.graph_head(pooled), edge_logits

    def attention(self, nodes: Tensor, present: Tensor | None = None) -> Tensor | None:
        """(B, blocks, target, source), the mean over heads; None if the convolution has none."""
        maps = []
        block: Any
        for block in self.blocks:
            maps.append(block.convolution.attention(nodes, present))
            if maps[-1] is None:
                return None
            nodes = block(nodes, present)
        return torch.stack(maps, dim=1)
