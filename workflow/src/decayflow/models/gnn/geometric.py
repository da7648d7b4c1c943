"""Any convolution of torch-geometric, behind the interface of the dense one."""

import inspect
from typing import Any

import torch
import torch_geometric.nn
from torch import Tensor, nn

from decayflow.errors import InputError


def _construct(name: str, inputs: int, width: int, heads: int, given: dict[str, Any]) -> nn.Module:
    found = getattr(torch_geometric.nn, name, None)
    if not (isinstance(found, type) and issubclass(found, torch_geometric.nn.MessagePassing)):
        raise InputError(f"convolution {name!r} is not one of torch_geometric.nn, such as GATConv")
    accepted = inspect.signature(found).parameters
    offered: dict[str, Any] = {"in_channels": inputs, "out_channels": width, "heads": heads}
    # The edge list holds them already.
    offered["add_self_loops"] = False
    if "heads" in accepted and "concat" in accepted and given.get("concat", True):
        offered["out_channels"] = width // heads
    if "nn" in accepted:
        # EdgeConv hands its network both ends of an edge.
        size = 2 * inputs if name == "EdgeConv" else inputs
        offered["nn"] = nn.Sequential(nn.Linear(size, width), nn.ReLU(), nn.Linear(width, width))
    return found(**{key: value for key, value in offered.items() if key in accepted} | given)


class GeometricConvolution(nn.Module):
    def __init__(
        self, name: str, inputs: int, width: int, heads: int, arguments: dict[str, Any]
    ) -> None:
        super().__init__()
        try:
            self.convolution = _construct(name, inputs, width, heads, arguments)
            with torch.no_grad():
                self.eval()(torch.ones(2, 3, inputs), None, torch.ones(2, 3, width))
            self.train()
        except (TypeError, ValueError, RuntimeError, AssertionError, ImportError) as error:
            raise InputError(
                f"convolution {name} with convolution_arguments {arguments} does not map nodes "
                f"and an edge list to {width} features per node: {error}"
            ) from None

    def forward(self, nodes: Tensor, present: Tensor | None, residual: Tensor) -> Tensor:
        messages = self.convolution(nodes.flatten(0, 1), _edge_list(nodes, present))
        return messages.reshape(residual.shape) + residual

    def attention(self, nodes: Tensor, present: Tensor | None) -> Tensor | None:
        """(B, target, source), the mean over heads; None if the convolution has none."""
        if "return_attention_weights" not in inspect.signature(self.convolution.forward).parameters:
            return None
        events, slots, _ = nodes.shape
        _, ((source, target), weights) = self.convolution(
            nodes.flatten(0, 1), _edge_list(nodes, present), return_attention_weights=True
        )
        dense = weights.new_zeros(events * slots, slots)
        mean = weights.reshape(len(source), -1).mean(1)
        dense.index_put_((target, source % slots), mean, accumulate=True)
        return dense.view(events, slots, slots)


def _edge_list(nodes: Tensor, present: Tensor | None) -> Tensor:
    """(2, edges) of source and target: all pairs of objects within an event, self-loops too."""
    events, slots, _ = nodes.shape
    index = torch.arange(events * slots, device=nodes.device).view(events, slots)
    target, source = torch.broadcast_tensors(index[:, :, None], index[:, None])
    if present is not None:
        # Edges of an empty slot become loops on it: ONNX needs a number of edges that is fixed.
        source = torch.where(present[:, :, None], source, target)
        target = torch.where(present[:, None], target, source)
    return torch.stack([source.flatten(), target.flatten()])
