"""The classifier of pairs of nodes."""

from torch import Tensor, nn
from torch.nn import functional

from decayflow.models.kernels.switch import Fusable


class EdgeHead(Fusable):
    """Linear, ReLU, linear, on the concatenated features of each pair of nodes."""

    events_to_pay = 500_000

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
        if self.uses_kernel(first, self.output.weight):
            from decayflow.models.gnn.edge_kernel import Pairs

            return Pairs.apply(first, second, self.output.weight) + self.output.bias
        return self.output((first[:, :, None] + second[:, None]).relu_())
