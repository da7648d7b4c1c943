"""The papers' models as one writes them with the stock libraries."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch_geometric.data import Batch, Data
from torch_geometric.nn import GATv2Conv, global_mean_pool

from decayflow.models.base_settings import DenseSettings, NetworkSettings


class GeometricGNN(nn.Module):
    def __init__(self, width: int = 256) -> None:
        super().__init__()
        self.convolutions = nn.ModuleList(
            GATv2Conv(
                inputs,
                width // 2,
                heads=2,
                share_weights=True,
                add_self_loops=False,
                residual=inputs != width,
            )
            for inputs in [5] + [width] * 5
        )
        self.norms = nn.ModuleList(nn.BatchNorm1d(width) for _ in range(6))
        self.edge_head = nn.Sequential(nn.Linear(2 * width, width), nn.ReLU(), nn.Linear(width, 6))
        self.graph_head = nn.Linear(width, 2)

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        nodes = batch.x
        for depth, (convolution, norm) in enumerate(
            zip(self.convolutions, self.norms, strict=True)
        ):
            messages = convolution(nodes, batch.edge_index)
            nodes = norm(messages + nodes if depth else messages).relu_()
            if depth == 3:
                ends = [nodes.index_select(0, end) for end in batch.edge_index]
                edges = self.edge_head(torch.cat(ends, dim=1))
        return self.graph_head(global_mean_pool(nodes, batch.batch, batch.num_graphs)), edges


class MatrixLBN(nn.Module):
    """Equation 2.4 of the paper, and its 143 features."""

    def __init__(self, inputs: int = 8, combinations: int = 13) -> None:
        super().__init__()
        self.particles = nn.Parameter(torch.randn(combinations, inputs) / combinations)
        self.frames = nn.Parameter(torch.randn(combinations, inputs) / combinations)
        self.register_buffer("u", -torch.block_diag(torch.ones(1, 1), torch.ones(3, 3)))
        first, second = torch.triu_indices(combinations, combinations, 1)
        self.register_buffer("pairs", first * combinations + second)

    def forward(self, p4: Tensor) -> Tensor:
        particles, frames = self.particles.abs() @ p4, self.frames.abs() @ p4
        velocity = frames[..., 1:] / frames[..., :1]
        beta = velocity.norm(dim=-1, keepdim=True)
        e = torch.cat([torch.ones_like(beta), -velocity / beta], dim=-1)
        beta = beta[..., None]
        gamma = torch.rsqrt(1 - beta**2 + 1e-5)
        outer = e[..., None] * e[..., None, :]
        matrix = (self.u + gamma) * ((self.u + 1) * beta - self.u) * outer
        boosted = particles + (matrix @ particles[..., None]).squeeze(-1)
        energy, px, py, pz = boosted.unbind(-1)
        p = boosted[..., 1:].norm(dim=-1)
        unit = boosted[..., 1:] / p[..., None]
        cosines = (unit @ unit.mT).flatten(1).index_select(1, self.pairs)
        pt = torch.hypot(px, py)
        mass = (energy**2 - p**2).clamp(min=1e-5).sqrt()
        return torch.cat([energy, pt, torch.asinh(pz / pt), py.atan2(px), mass, cosines], dim=1)


def dense(inputs: int, layers: int, width: int, activation: type[nn.Module]) -> nn.Sequential:
    stack = nn.Sequential()
    for size in [inputs] + [width] * (layers - 1):
        stack.extend([nn.Linear(size, width), nn.BatchNorm1d(width), activation(inplace=True)])
    return stack.append(nn.Linear(width, 1))


def _step(
    model: nn.Module, settings: NetworkSettings, loss: Callable[[], Tensor]
) -> Callable[[], None]:
    common = {"lr": settings.learning_rate, "weight_decay": settings.weight_decay}
    if settings.optimizer == "sgd":
        optimizer = torch.optim.SGD(model.parameters(), momentum=settings.momentum, **common)
    else:
        optimizer = torch.optim.Adam(model.parameters(), **common)

    def step() -> None:
        optimizer.zero_grad()
        loss().backward()
        optimizer.step()

    return step


def dense_step(
    name: str, settings: DenseSettings, inputs: Tensor, label: Tensor
) -> Callable[[], None]:
    """A step of `lbn`, `dnn` or `mlp` on one batch that is ready and on the device."""
    size = 143 if name == "lbn" else inputs.shape[1]
    model = dense(size, settings.layers, settings.width, nn.ReLU if name == "mlp" else nn.ELU)
    if name == "lbn":
        model = nn.Sequential(MatrixLBN(), nn.BatchNorm1d(size), model)
    model.to(inputs.device)

    def loss() -> Tensor:
        return functional.binary_cross_entropy_with_logits(model(inputs).squeeze(1), label)

    return _step(model, settings, loss)


def gnn_step(
    settings: NetworkSettings, alpha: float, nodes: Tensor, label: Tensor, edge_label: Tensor
) -> Callable[[], None]:
    """A step on one batch, collated ahead with its self-loops and one-hot labels."""
    edges = torch.ones(nodes.shape[1], nodes.shape[1]).nonzero().T
    batch = Batch.from_data_list([Data(event, edges) for event in nodes.cpu()]).to(nodes.device)
    one_hot, classes = functional.one_hot(edge_label.flatten().long()).float(), label.long()
    class_weights = 1 / one_hot.mean(0)
    model = GeometricGNN().to(nodes.device)

    def loss() -> Tensor:
        logits, edge_logits = model(batch)
        edge_loss = functional.binary_cross_entropy_with_logits(
            edge_logits, one_hot, pos_weight=class_weights
        )
        return functional.cross_entropy(logits, classes) + alpha * edge_loss

    return _step(model, settings, loss)
