"""Building, training, saving and inspecting a network."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from decayflow.models.archive import write_archive
from decayflow.models.inputs import Layout
from decayflow.models.network import Network, build_network
from decayflow.training.acceleration import compile_network, count_parameters
from decayflow.training.auc import weighted_auc
from decayflow.training.data import Events, draw
from decayflow.training.devices import claim_device
from decayflow.training.hardware import tuned_process
from decayflow.training.loop import passes, predict, run_epochs, seed_torch, to_score
from decayflow.training.losses import Loss
from decayflow.training.outcome import Outcome, Task
from decayflow.training.step import Step, Tensors

INSPECTED_EVENTS = 20_000


def fit_network(task: Task) -> Outcome:
    with claim_device(torch.cuda.device_count()) as name:
        device = torch.device(name)
        with tuned_process(task.threads, device):
            return _fit(task, device)


def make_network(model: str, settings: Any, layout: Layout, train: Events) -> Network:
    """Untrained, with its preprocessing fitted."""
    network = build_network(model, settings, layout)
    network.fit(*map(torch.from_numpy, (train.p4, train.kind, train.variables)))
    return network


def _fit(task: Task, device: torch.device) -> Outcome:
    train = task.splits["train"]
    seed_torch(task.job["seed"], epoch=0)
    network = make_network(task.job["model"], task.settings, task.layout, train).to(device)
    compiled = compile_network(network, task.settings, len(train), device)
    loss = Loss(task.job["alpha"], train.edge_label, task.layout.edge_classes).to(device)
    step = Step(network, loss, Tensors.of(train, network, device), task.settings)
    validation = Tensors.of(task.splits["validation"], network, device)
    curves = run_epochs(task, step, validation)
    weights = {name: tensor.cpu().numpy() for name, tensor in network.state_dict().items()}
    write_archive(task.folder / "model.npz", weights, task.model_metadata)

    scores = {"validation": to_score(predict(step, validation)[0].logit).numpy()}
    inspection, edge_auc = {}, None
    if "test" in task.splits:
        events = task.splits["test"]
        test = Tensors.of(events, network, device)
        (logit, edge_logits, _), _ = predict(step, test)
        scores["test"] = to_score(logit).numpy()
        processes = np.unique(events.process)
        each = INSPECTED_EVENTS // len(processes)
        rows = draw(events, events.process, dict.fromkeys(processes, each))
        inspection = _inspect(network, test.take(torch.from_numpy(rows).to(device)))
        inspection["event_id"] = events.event_id[rows]
        if edge_logits is not None:
            edge_auc = _edge_auc(events, edge_logits.cpu().numpy())
            probability = loss.edge_probability(edge_logits[rows])
            inspection["edge_probability"] = probability.half().cpu().numpy()
    summary = {
        "n_parameters": count_parameters(network),
        "edge_auc": edge_auc,
        "device": str(device),
        "precision": "bfloat16" if step.bfloat16 else "float32",
        "compiled": compiled,
    }
    return Outcome(curves, scores, summary, inspection)


@torch.no_grad()
def _inspect(network: Network, data: Tensors) -> dict[str, Any]:
    parts = [network.inspect_events(*batch.inputs) for batch in passes(data)]
    arrays = {name: torch.cat([part[name] for part in parts]) for name in parts[0]}
    arrays |= network.inspect_weights()
    return {name: tensor.cpu().numpy() for name, tensor in arrays.items()}


def _edge_auc(events: Events, edge_logits: NDArray[Any]) -> float | None:
    """One class against the rest, averaged with the weight of each class's edges."""
    labelled = events.edge_label >= 0
    label = events.edge_label[labelled]
    weight = np.broadcast_to(events.balanced_weight()[:, None, None], labelled.shape)[labelled]
    totals = np.bincount(label, weight)
    classes = np.flatnonzero((totals > 0) & (totals < totals.sum()))
    if not len(classes):
        return None
    aucs = [weighted_auc(label == c, edge_logits[..., c][labelled], weight) for c in classes]
    return float(np.average(aucs, weights=totals[classes]))
