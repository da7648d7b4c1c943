"""The kernels against the plain torch form of the same layers."""

import copy
import shutil

import pytest
import torch
from torch import nn

from decayflow.models import DecayAwareGNN
from decayflow.models.base_settings import DenseSettings
from decayflow.models.dense import DenseStack
from decayflow.models.kernels.build import compiler, fuse
from decayflow.models.normalization import NormalizedActivation

pytestmark = pytest.mark.skipif(not shutil.which(compiler()), reason="no C++ compiler")


@pytest.fixture(autouse=True)
def three_threads():
    torch.manual_seed(0)
    before = torch.get_num_threads()
    torch.set_num_threads(3)
    yield
    torch.set_num_threads(before)


def results(model, inputs, *more, bfloat16=False):
    """Outputs, gradients and running statistics, each as one vector."""
    inputs = inputs.clone().requires_grad_()
    with torch.autocast("cpu", enabled=bfloat16):
        outputs = model(inputs, *more)
    outputs = torch.cat([part.flatten() for part in outputs])
    upstream = torch.randn(len(outputs), generator=torch.Generator().manual_seed(1))
    gradients = torch.autograd.grad(outputs @ upstream, [inputs, *model.parameters()])
    parts = ([outputs], gradients, [b for b in model.buffers() if b.is_floating_point()])
    return [torch.cat([tensor.flatten() for tensor in part]).detach() for part in parts]


def fused_copy(model):
    twin = copy.deepcopy(model)
    assert fuse(twin)
    return twin


@pytest.mark.parametrize(("name", "activation"), [("relu", nn.ReLU()), ("elu", nn.ELU())])
def test_normalization_is_torchs(name, activation):
    ours, theirs = NormalizedActivation(19, name), nn.Sequential(nn.BatchNorm1d(19), activation)
    for mine, stock in zip(ours.parameters(), theirs.parameters(), strict=True):
        stock.data.copy_(mine.data.normal_(0, 3))
    rows = 100 + 2 * torch.randn(50, 19)
    expected = results(theirs, rows)
    for layer in (fused_copy(ours), ours):
        torch.testing.assert_close(results(layer, rows), expected, atol=5e-4, rtol=1e-4)


@pytest.mark.parametrize(
    ("layers", "width", "activation"), [(3, 64, "relu"), (2, 32, "elu"), (1, 32, "elu")]
)
def test_a_narrow_stack_agrees(layers, width, activation):
    model = DenseStack(7, DenseSettings(layers=layers, width=width), activation)
    for parameter in model.parameters():
        parameter.data.normal_()
    rows = torch.randn(155, 7)
    for ours, plain in zip(results(fused_copy(model), rows), results(model, rows), strict=True):
        assert 0 < (ours - plain).norm() < 1e-5 * plain.norm()


def test_a_nan_is_not_hidden():
    rows = torch.randn(50, 19)
    rows[7, 3] = torch.nan
    assert fused_copy(NormalizedActivation(19, "relu"))(rows)[:, 3].isnan().all()


@pytest.mark.parametrize("padded", [False, True])
@pytest.mark.parametrize("bfloat16", [False, True])
def test_the_whole_gnn_agrees(padded, bfloat16):
    model = DecayAwareGNN(width=38, shared_blocks=1, graph_blocks=1)
    nodes, present = torch.randn(40, 5, 5), None
    if padded:
        present = torch.rand(40, 5) < 0.7
        present[:, 1], present[0, 0] = True, False
    actual = results(fused_copy(model), nodes, present, bfloat16=bfloat16)
    for ours, plain in zip(actual, results(model, nodes, present), strict=True):
        assert (ours - plain).norm() < (0.08 if bfloat16 else 1e-5) * plain.norm()


def test_threads_sum_in_a_fixed_order():
    model, nodes = DecayAwareGNN(width=38, shared_blocks=1, graph_blocks=1), torch.randn(40, 5, 5)
    first, *others = (results(fused_copy(model), nodes)[1] for _ in range(5))
    assert all(torch.equal(first, other) for other in others)
