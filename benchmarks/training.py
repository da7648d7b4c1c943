"""Training steps per second at the papers' sizes, beside the stock libraries.

A step is data, forward, backward and optimiser. See docs/training-speed.md.
"""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from sys import executable

import numpy as np
import torch
from baselines import training_torch as baselines

from decayflow.files import write_json
from decayflow.models import LorentzBoostLayer
from decayflow.models.inputs import Layout
from decayflow.models.settings import make_settings
from decayflow.training.acceleration import compile_network
from decayflow.training.data import Events
from decayflow.training.fit_network import make_network
from decayflow.training.hardware import tuned_process
from decayflow.training.losses import Loss
from decayflow.training.step import Step, Tensors

Work = Callable[[], object]
PAPER_EVENTS = 10**6
ALPHA = 44.0
# Row: model, settings other than the defaults, device.
TRAININGS = {
    "gnn": ("gnn", {}, "cpu"),
    "gnn_float32": ("gnn", {"precision": "float32"}, "cpu"),
    "lbn": ("lbn", {}, "cpu"),
    "dnn": ("dnn", {}, "cpu"),
    "mlp": ("mlp", {}, "cpu"),
    "gnn_gpu": ("gnn", {}, "cuda:0"),
}


def random_events(count: int, slots: int, edges: bool = False) -> Events:
    labelled = slots if edges else 0
    rng = np.random.default_rng(0)
    momentum = rng.normal(0, 60, (count, slots, 3))
    energy = np.sqrt((momentum**2).sum(-1, keepdims=True) + 10**2)
    return Events(
        event_id=np.arange(count),
        process=np.zeros(count),
        label=rng.integers(0, 2, count, np.int8),
        weight=np.ones(count),
        p4=np.concatenate([energy, momentum], -1),
        kind=rng.integers(1, 5, (count, slots), np.int8),
        variables=np.empty((count, 0)),
        edge_label=rng.integers(0, 6, (count, labelled, labelled), np.int8),
        tree=np.zeros(count),
        role=np.empty((count, 0)),
    )


def median_seconds(works: list[Work], seconds: float, device: torch.device) -> list[float]:
    """The median time of each work. They take turns, so that a busy moment slows all alike."""

    def timed(work: Work, repeats: int) -> float:
        started = time.perf_counter()
        for _ in range(repeats):
            work()
        if device.type == "cuda":
            torch.cuda.synchronize()
        return (time.perf_counter() - started) / repeats

    for work in works:
        # A GPU step is captured only after its first few runs.
        timed(work, 10 if device.type == "cuda" else 1)
    repeats = [max(1, int(0.1 / timed(work, 1))) for work in works]
    rounds: list[list[float]] = []
    deadline = time.perf_counter() + seconds
    while len(rounds) < 3 or time.perf_counter() < deadline:
        rounds.append([timed(*turn) for turn in zip(works, repeats, strict=True)])
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def peak_flops(dtype: torch.dtype, device: torch.device) -> float:
    size = 8192 if device.type == "cuda" else 1536
    matrix = torch.randn(size, size, dtype=dtype, device=device)
    return 2 * size**3 / median_seconds([lambda: matrix @ matrix], 0.5, device)[0]


def product_flops(network: torch.nn.Module, events: int, slots: int) -> float:
    """Of the linear layers: one product forward and two backward."""
    rows = {"graph.graph_head": 1, "graph.edge_head.output": slots**2}
    return sum(
        6 * events * layer.weight.numel() * rows.get(name, slots if name.startswith("graph") else 1)
        for name, layer in network.named_modules()
        if isinstance(layer, torch.nn.Linear)
    )


def training_row(name: str, options: argparse.Namespace) -> dict:
    model, given, device_name = TRAININGS[name]
    settings, device = make_settings(model, given), torch.device(device_name)
    slots, classes = (8 if model in ("lbn", "dnn") else 6), (6 if model == "gnn" else 0)
    events = random_events(16 * settings.batch_size, slots, edges=classes > 0)
    network = make_network(model, settings, Layout(slots, (), "low", classes), events).to(device)
    # What a training on the papers' number of events chooses.
    compile_network(network, settings, PAPER_EVENTS, device)
    data = Tensors.of(events, network, device)
    step = Step(network, Loss(ALPHA, events.edge_label, classes).to(device), data, settings)
    rows = torch.randperm(len(events), device=device)[: settings.batch_size]

    (inputs, *_), (label, _, edge_label) = data.take(rows)
    if model == "gnn":
        stock = baselines.gnn_step(settings, ALPHA, inputs, label, edge_label)
    else:
        stock = baselines.dense_step(model, settings, inputs, label)
    ours, baseline = median_seconds([lambda: step(rows), stock], options.seconds, device)

    dtype = torch.bfloat16 if step.bfloat16 else torch.float32
    peak = peak_flops(dtype, device)
    share = product_flops(network, settings.batch_size, slots) / ours / peak
    note = f"{share:.0%} of the {dtype} peak, {peak / 1e9:.0f} GFLOP/s"
    return row(name, ours, baseline, note)


def layer_row(options: argparse.Namespace) -> dict:
    """Forward and backward of the layer alone, under torch.compile as in a long training."""
    p4 = torch.from_numpy(random_events(make_settings("lbn", {}).batch_size, 8).p4).float()
    upstream = torch.randn(len(p4), 143)

    def work(layer: torch.nn.Module) -> Work:
        weights = list(layer.parameters())
        return lambda: torch.autograd.grad(layer(p4).contiguous(), weights, upstream)

    layers = [torch.compile(LorentzBoostLayer(8)), LorentzBoostLayer(8), baselines.MatrixLBN()]
    ours, eager, matrix = median_seconds(list(map(work, layers)), options.seconds, p4.device)
    rivals = {"matrix form": matrix}
    if options.tensorflow:
        rivals["lbn package"] = tensorflow_seconds(p4, options)
    times = {"ours uncompiled": eager, **rivals}
    note = ", ".join(f"{name} {1 / seconds:.0f}/s" for name, seconds in times.items())
    note += "" if options.tensorflow else "; the lbn package was not run"
    return row("lbn_layer", ours, min(rivals.values()), note)


def tensorflow_seconds(p4: torch.Tensor, options: argparse.Namespace) -> float:
    script = Path(__file__).parent / "baselines" / "training_tensorflow.py"
    # The allocator settings of keep_freed_memory.
    allocator = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(2**31 - 1)}
    with tempfile.NamedTemporaryFile(suffix=".npy") as events:
        np.save(events.name, p4.numpy())
        arguments = [script, events.name, options.threads, options.seconds / 2]
        output = subprocess.check_output(
            [options.tensorflow, *map(str, arguments)],
            env=os.environ | allocator | {"TF_CPP_MIN_LOG_LEVEL": "3"},
        )
    return float(output.split()[-1])


def row(name: str, ours: float, baseline: float, note: str) -> dict:
    rates = f"{1 / ours:9.2f} {1 / baseline:9.2f}"
    print(f"{name:12} {rates} {baseline / ours:6.2f}  {note}", flush=True)
    return {"name": name, "ours": 1 / ours, "baseline": 1 / baseline, "ratio": baseline / ours}


def main() -> None:
    names = [name for name in TRAININGS if name != "gnn_gpu" or torch.cuda.is_available()]
    names.append("lbn_layer")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", type=Path, help="write the rows to this file")
    parser.add_argument("--rows", nargs="+", choices=names, default=names)
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--seconds", type=float, default=5, help="of timing per row")
    parser.add_argument(
        "--tensorflow",
        metavar="PYTHON",
        default=executable if find_spec("lbn") else None,
        help="a Python that has tensorflow and lbn",
    )
    options = parser.parse_args()
    print(f"steps/s on {options.threads} threads\n{'':12} {'ours':>9} {'baseline':>9} {'ratio':>6}")
    torch.manual_seed(0)
    with tuned_process(options.threads, torch.device("cpu")):
        rows = [
            layer_row(options) if name == "lbn_layer" else training_row(name, options)
            for name in options.rows
        ]
    if options.json:
        write_json(options.json, rows)


if __name__ == "__main__":
    main()
