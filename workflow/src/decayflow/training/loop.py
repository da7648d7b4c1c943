"""The one training loop of all networks."""

import math
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from decayflow.models.base_settings import NetworkSettings
from decayflow.models.network import EVENTS_PER_PASS, Prediction
from decayflow.progress import Progress
from decayflow.training.auc import weighted_auc
from decayflow.training.checkpoint import Checkpoint
from decayflow.training.optimizer import learning_rate
from decayflow.training.outcome import Curves, Epoch, Task, require_convergence
from decayflow.training.step import Step, Tensors


def seed_torch(seed: int, epoch: int) -> None:
    """Each epoch has a stream of its own, so that a resumed training draws the same numbers."""
    torch.manual_seed(int(np.random.SeedSequence([seed % 2**64, epoch]).generate_state(1)[0]))


def batch_shape(events: int, batch_size: int) -> tuple[int, int]:
    """Steps per epoch and their one size, which leaves out fewer events than there are steps."""
    steps = min(math.ceil(events / batch_size), events // 2)
    return steps, events // steps


def passes(data: Tensors) -> Iterator[Tensors]:
    device = data.targets[0].device
    size = EVENTS_PER_PASS if device.type == "cpu" else 16 * EVENTS_PER_PASS
    return map(data.take, torch.arange(data.events, device=device).split(size))


@torch.no_grad()
def predict(step: Step, data: Tensors) -> tuple[Prediction, float]:
    """With the mean loss."""
    step.network.eval()
    logits, edges, loss = [], [], torch.zeros_like(step.total)
    for batch in passes(data):
        prediction = step.network(*batch.inputs)
        loss += step.loss(prediction, *batch.targets) * (batch.events / data.events)
        logits.append(prediction.logit)
        edges.append(prediction.edge_logits)
    edge_logits = None if edges[0] is None else torch.cat(edges)
    return Prediction(torch.cat(logits), edge_logits), float(loss)


def to_score(logit: Tensor) -> Tensor:
    # In float32 every logit above 17 would tie at 1.
    return logit.cpu().double().sigmoid()


def run_epochs(task: Task, step: Step, validation: Tensors) -> Curves:
    """Train, and leave the network with the weights of its best epoch."""
    settings: NetworkSettings = task.settings
    current = list(step.network.state_dict().values())
    best = [tensor.clone() for tensor in current]
    state = [*current, *best, *step.optimizer.state()]
    checkpoint = Checkpoint(task, torch.__version__)
    curves, saved = checkpoint.restore()
    if saved:
        _copy([torch.from_numpy(array) for array in saved], state)
    steps, size = batch_shape(step.data.events, settings.batch_size)
    progress = Progress(task.job["name"], (settings.epochs - len(curves)) * steps)
    while not curves.finished(settings.epochs, settings.patience):
        epoch = len(curves) + 1
        seed_torch(task.job["seed"], epoch)
        step.optimizer.rate.fill_(learning_rate(settings, len(curves)))
        step.total.zero_()
        step.network.train()
        order = torch.randperm(step.data.events)[: steps * size].to(step.total.device)
        for rows in order.split(size):
            step(rows)
            progress.update(step.steps)

        prediction, validation_loss = predict(step, validation)
        losses = float(step.total) / steps, validation_loss
        # A trial that diverges ends with its best state so far, and the search goes on.
        lost = not task.job["report_test"] and not all(map(math.isfinite, losses))
        if lost:
            _copy(best, current)
            prediction, _ = predict(step, validation)
        else:
            require_convergence(task.job, epoch, *losses)
        events = task.splits["validation"]
        auc = weighted_auc(events.label, to_score(prediction.logit).numpy(), events.weight)
        curves.append(Epoch(epoch, *losses, auc))
        if curves.best.epoch == epoch:
            _copy(current, best)
        print(curves[-1], flush=True)
        if lost:
            break
        checkpoint.save(curves, lambda: [tensor.cpu().numpy() for tensor in state])
    _copy(best, current)
    return curves


def _copy(sources: list[Tensor], targets: list[Tensor]) -> None:
    for source, target in zip(sources, targets, strict=True):
        target.copy_(source)
