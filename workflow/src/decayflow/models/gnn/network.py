import torch
from torch import Tensor

from decayflow.models.gnn.graph import DecayAwareGNN
from decayflow.models.gnn.settings import DENSE_GATV2, GNNSettings
from decayflow.models.inputs import OBJECT_FEATURES, Layout, object_features
from decayflow.models.network import Network, Prediction


class GNN(Network):
    """Nodes hold the paper's five inputs, followed by the event's variables if it uses any."""

    predicts_edges = True

    def __init__(self, settings: GNNSettings, layout: Layout) -> None:
        super().__init__(layout)
        self.require_objects("gnn")
        self.capturable = settings.convolution == DENSE_GATV2
        self.padded = True
        self.graph = DecayAwareGNN(
            OBJECT_FEATURES + 1 + layout.variables,
            width=settings.width,
            heads=settings.heads,
            shared_blocks=settings.shared_blocks,
            graph_blocks=settings.graph_blocks,
            edge_classes=layout.edge_classes,
            convolution=settings.convolution,
            convolution_arguments=settings.convolution_arguments,
        )

    def fit(self, p4: Tensor, kind: Tensor, variables: Tensor) -> None:
        super().fit(p4, kind, variables)
        self.padded = bool((kind == 0).any())

    def prepare(self, p4: Tensor, kind: Tensor, variables: Tensor) -> tuple[Tensor, ...]:
        objects = torch.cat([object_features(torch, p4), kind.float()[..., None]], dim=2)
        return objects, kind > 0, self.standardize(self.columns(p4, kind, variables))

    def forward(self, objects: Tensor, present: Tensor, variables: Tensor) -> Prediction:
        masked = self.padded or not self.training
        logits, edges = self.graph(self._nodes(objects, variables), present if masked else None)
        # The cross entropy of two classes is the binary one of their difference.
        return Prediction(logits[:, 1] - logits[:, 0], edges)

    def inspect_events(self, *prepared: Tensor) -> dict[str, Tensor]:
        objects, present, variables = prepared
        attention = self.graph.attention(self._nodes(objects, variables), present)
        return {} if attention is None else {"attention": attention.half()}

    def _nodes(self, objects: Tensor, variables: Tensor) -> Tensor:
        if not self.layout.variables:
            return objects
        return torch.cat([objects, variables[:, None].expand(-1, self.layout.slots, -1)], dim=2)


def build(model: str, settings: GNNSettings, layout: Layout) -> GNN:
    return GNN(settings, layout)
