import copy

import pytest
import torch
from torch_geometric.nn import GATv2Conv

from decayflow.errors import InputError
from decayflow.models import DecayAwareGNN
from decayflow.models.gnn.attention import DenseGATv2
from decayflow.models.gnn.edges import EdgeHead
from decayflow.models.kernels.switch import fuse

SMALL = {"width": 8, "shared_blocks": 2, "graph_blocks": 1}


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)


@pytest.mark.parametrize("heads", [1, 4])
@pytest.mark.parametrize("padded", [False, True])
@pytest.mark.parametrize("fused", [False, True])
def test_attention_and_its_gradients_are_torch_geometrics(heads, padded, fused):
    ours = DenseGATv2(7, 24, heads)
    assert not fused or fuse(ours)
    theirs = GATv2Conv(7, 24 // heads, heads, share_weights=True)
    theirs.lin_l.load_state_dict(ours.linear.state_dict())
    theirs.att.data.copy_(ours.direction)
    nodes = torch.randn(9, 5, 7, requires_grad=True)
    present = torch.rand(9, 5) < (0.7 if padded else 1)
    edges = torch.block_diag(*(row[:, None] & row for row in present)).nonzero().T

    actual = ours(nodes, present if padded else None, torch.zeros(9, 5, 24))[present]
    expected, (edges, weights) = theirs(nodes.flatten(0, 1), edges, return_attention_weights=True)
    expected = expected[present.flatten()]
    torch.testing.assert_close(actual, expected)

    source, target = edges[:, kept := present.flatten()[edges[1]]]
    attention = ours.attention(nodes, present).flatten(0, 1)
    torch.testing.assert_close(attention[target, source % 5], weights[kept].mean(1))

    upstream = torch.randn_like(actual)
    torch.testing.assert_close(
        torch.autograd.grad(actual, [nodes, *ours.linear.parameters(), ours.direction], upstream),
        [
            gradient.squeeze(0) if gradient.shape == theirs.att.shape else gradient
            for gradient in torch.autograd.grad(
                expected, [nodes, *theirs.lin_l.parameters(), theirs.att], upstream
            )
        ],
        atol=1e-4,
        rtol=1e-4,
    )


def test_the_edge_head_acts_on_concatenated_pairs():
    head, nodes = EdgeHead(8, 6), torch.randn(3, 4, 8)
    pair = torch.cat([nodes[:, 1], nodes[:, 3]], dim=1)
    torch.testing.assert_close(head(nodes)[:, 1, 3], head.output(head.hidden(pair).relu()))


@pytest.mark.parametrize("convolution", ["DenseGATv2", "GATConv"])
def test_neither_order_nor_padding_changes_a_prediction(convolution):
    model = DecayAwareGNN(**SMALL, convolution=convolution)
    twin = copy.deepcopy(model)
    nodes, order = torch.randn(12, 4, 5), torch.tensor([2, 0, 3, 1])
    padded = torch.cat([nodes[:, order], 50 * torch.randn(12, 2, 5)], dim=1)
    present = (torch.arange(6) < 4).expand(12, 6)
    for training in (True, False):
        logits, edges = model.train(training)(nodes)
        padded_logits, padded_edges = twin.train(training)(padded, present)
        torch.testing.assert_close(padded_logits, logits)
        torch.testing.assert_close(padded_edges[:, :4, :4], edges[:, order][:, :, order])


@pytest.mark.parametrize(
    ("name", "arguments", "attends"),
    [
        ("GATv2Conv", {"dropout": 0.1}, True),
        ("TransformerConv", {}, True),
        ("GCNConv", {}, False),
        ("SAGEConv", {"aggr": "max"}, False),
        ("EdgeConv", {}, False),
        ("GINConv", {}, False),
        ("ChebConv", {"K": 2}, False),
    ],
)
def test_other_convolutions(name, arguments, attends):
    model = DecayAwareGNN(**SMALL, convolution=name, convolution_arguments=arguments).eval()
    nodes = torch.randn(3, 4, 5)
    torch.testing.assert_close(model(nodes[1:2])[0], model(nodes)[0][1:2])
    attention = model.attention(nodes)
    assert (attention is not None) == attends
    if attends:
        torch.testing.assert_close(attention.sum(-1), torch.ones(3, 3, 4))


@pytest.mark.parametrize(
    ("name", "message"),
    [("Linear", "not one of torch_geometric.nn"), ("os.system", "not one of"), ("ChebConv", "'K'")],
)
def test_an_unusable_convolution_is_named(name, message):
    with pytest.raises(InputError, match=message):
        DecayAwareGNN(**SMALL, convolution=name)
