"""The kernels against the plain torch form of the same layers."""

import copy
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import numba
import numpy as np
import pytest
import torch
from torch import nn

import decayflow
from decayflow.models import DecayAwareGNN
from decayflow.models.base_settings import DenseSettings
from decayflow.models.dense import DenseStack
from decayflow.models.gnn.attention import DenseGATv2
from decayflow.models.kernels.storage import as_array, narrow, widen
from decayflow.models.kernels.switch import fuse
from decayflow.models.kernels.threads import map_threads
from decayflow.models.normalization import NormalizedActivation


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
    torch.testing.assert_close(results(ours, rows), results(theirs, rows), atol=5e-4, rtol=1e-4)


def test_a_nan_is_not_hidden():
    nodes = torch.randn(2, 5, 7)
    nodes[1, 3, 0] = torch.nan
    out = fused_copy(DenseGATv2(7, 24, 2))(nodes, None, torch.zeros(24))
    assert out[0].isfinite().all()
    assert out[1].isnan().all()


def test_bfloat16_is_rounded_as_in_torch():
    @numba.njit
    def round_trip(values, stored):
        for i in range(len(values)):
            stored[i] = narrow(values[i], stored)
            values[i] = widen(stored[i])

    ties = [1 + 2**-8, 1 + 3 * 2**-8]
    values = torch.cat([torch.randn(999), torch.tensor([*ties, -torch.inf, torch.nan])])
    expected = values.bfloat16().float()
    round_trip(values.numpy(), as_array(torch.empty(len(values), dtype=torch.bfloat16)))
    np.testing.assert_array_equal(values, expected)


@pytest.mark.parametrize("padded", [False, True])
@pytest.mark.parametrize("bfloat16", [False, True])
def test_the_whole_gnn_agrees(padded, bfloat16):
    model = DecayAwareGNN(width=66, shared_blocks=1, graph_blocks=1)
    nodes, present = torch.randn(40, 5, 5), None
    if padded:
        present = torch.rand(40, 5) < 0.7
        present[:, 1], present[0, 0] = True, False
    actual = results(fused_copy(model), nodes, present, bfloat16=bfloat16)
    for ours, plain in zip(actual, results(model, nodes, present), strict=True):
        assert (ours - plain).norm() < (0.08 if bfloat16 else 1e-5) * plain.norm()


@pytest.mark.parametrize("activation", ["relu", "elu"])
@pytest.mark.parametrize(("events", "layers", "width"), [(5, 1, 4), (70, 2, 20), (515, 4, 32)])
def test_the_dense_stack_agrees(activation, events, layers, width):
    model = DenseStack(7, DenseSettings(layers=layers, width=width), activation)
    for parameter in model.parameters():
        parameter.data.normal_(0, 2)
    rows = 3 + torch.randn(events, 7)
    first, second = (results(fused_copy(model), rows) for _ in range(2))
    for ours, again, plain in zip(first, second, results(model, rows), strict=True):
        assert (ours - plain).norm() < 1e-4 * plain.norm()
        assert torch.equal(ours, again)
    rows[-1, 0] = torch.nan
    assert fused_copy(model)(rows).isnan().all()


def test_threads_sum_in_a_fixed_order():
    model, nodes = DecayAwareGNN(width=38, shared_blocks=1, graph_blocks=1), torch.randn(40, 5, 5)
    first, *others = (results(fused_copy(model), nodes)[1] for _ in range(5))
    assert all(torch.equal(first, other) for other in others)


def test_parts_run_on_several_threads_and_pass_their_errors_on():
    assert len(set(map_threads(lambda _: threading.get_native_id(), 3))) == 3
    with pytest.raises(ZeroDivisionError):
        map_threads(lambda part: 1 / (part - 2), 3)


@pytest.mark.slow
def test_jobs_share_a_cache_outside_a_package_that_cannot_hold_one(tmp_path):
    package, ignore = tmp_path / "decayflow", shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(decayflow.__file__).parent, package, ignore=ignore)
    # Unlike missing permissions, a file in its place stops root too.
    (package / "models" / "gnn" / "__pycache__").touch()
    program = (
        "import torch; from decayflow.models import DecayAwareGNN as GNN;"
        "from decayflow.models.kernels.switch import fuse;"
        "fuse(model := GNN(width={})); model(torch.ones(2, 3, 5))"
    )

    def job(width, cache):
        variables = {"XDG_CACHE_HOME": str(cache), "NUMBA_CACHE_DIR": "", "NUMBA_DEBUG_CACHE": "1"}
        command = [sys.executable, "-c", program.format(width)]
        return subprocess.check_output(command, cwd=tmp_path, env=os.environ | variables, text=True)

    assert f"data saved to '{tmp_path}/cache" in job(8, tmp_path / "cache")
    assert "data saved" not in job(16, tmp_path / "cache")
    assert not job(8, package / "__init__.py")
