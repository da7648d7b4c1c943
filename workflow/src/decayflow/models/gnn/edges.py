"""The classifier of pairs of nodes."""

from torch import Tensor, nn
from torch.nn import functional


class EdgeHead(nn.Module):
    """Linear, ReLU, linear, on the concatenated features of each pair of nodes."""

    def __init__(self, width: int, classes: int) -> None:
        super().__init__()
        self.hidden = nn.Linear(2 * width, width)
        self.output = nn.Linear(width, classes)

    def forward(self, nodes: Tensor) -> Tensor:
        """(B, N, width) to (B, N, N, classes)."""
        # By linearity the first layer acts on N nodes instead of N² pairs.
        of_first, of_second = self.hidden.weight.chunk(2, dim=1)
        first = functional.linear(nodes, of_first, self.hidden.bias)
        second = functional.linear(nodes, of_second)
        return self.output((first[:, :, None] + second[:, None]).relu_())
