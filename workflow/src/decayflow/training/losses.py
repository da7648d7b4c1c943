"""The loss of the event's class and of a side task, with event weights."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, logsigmoid

from decayflow.models.network import Prediction


def edge_class_weights(edge_label: NDArray[Any], classes: int) -> Tensor:
    """Labelled edges over the edges of each class, (classes,)."""
    counts = np.array([np.count_nonzero(edge_label == label) for label in range(classes)])
    return torch.from_numpy(counts.sum() / np.maximum(counts, 1)).float()


class Loss(nn.Module):
    class_weights: Tensor
    classes: Tensor

    def __init__(self, alpha: float, train_edge_label: NDArray[Any], classes: int) -> None:
        super().__init__()
        # A fixed normalisation keeps an edge's pull the same in every batch.
        labelled = np.count_nonzero(train_edge_label >= 0) / len(train_edge_label)
        self.edge_scale = alpha / (labelled * classes) if classes else 0.0
        self.register_buffer("class_weights", edge_class_weights(train_edge_label, classes))
        self.register_buffer("classes", torch.arange(classes, dtype=torch.int8))

    def forward(
        self, prediction: Prediction, label: Tensor, weight: Tensor, truth: Tensor
    ) -> Tensor:
        """label and weight (B,); truth is edge labels (B, N, N), or rows of costs (B, K).

        Weights have mean 1 over the split, and a truth of -1 is masked.
        """
        loss = binary_cross_entropy_with_logits(prediction.logit.float(), label, weight)
        if prediction.costs is not None:
            costs = prediction.costs.gather(1, truth.clamp(min=0).long())
            return loss + (weight * (costs * (truth >= 0)).sum(1)).mean()
        if prediction.edge_logits is None:
            return loss
        edges = binary_cross_entropy_with_logits(
            prediction.edge_logits.float(),
            (truth[..., None] == self.classes).float(),
            (weight[:, None, None] * (truth >= 0))[..., None],
            pos_weight=self.class_weights,
            reduction="sum",
        )
        return loss + edges * (self.edge_scale / len(label))

    def edge_probability(self, edge_logits: Tensor) -> Tensor:
        """(..., classes), summing to 1, without the bias that the class weights train in."""
        return logsigmoid(edge_logits - self.class_weights.log()).softmax(-1)
