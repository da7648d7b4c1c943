"""The AUC, subsets, labels, loss, optimiser and GPU seats, each against its own oracle."""

from contextlib import ExitStack

import numpy as np
import pytest
import torch
from torch.nn import functional
from training import toy

from decayflow.errors import InputError
from decayflow.models.base_settings import NetworkSettings
from decayflow.models.inputs import Layout
from decayflow.models.network import Prediction
from decayflow.training.auc import weighted_auc
from decayflow.training.data import load_splits
from decayflow.training.devices import claim_device
from decayflow.training.loop import batch_shape
from decayflow.training.losses import Loss, edge_class_weights
from decayflow.training.optimizer import Optimizer, learning_rate


@pytest.mark.parametrize("seed", range(5))
def test_auc_counts_weighted_pairs_with_ties_and_negative_weights(seed):
    rng = np.random.default_rng(seed)
    label, score, weight = rng.random(200) < 0.4, rng.integers(0, 9, 200), rng.normal(1, 1, 200)
    wins = (np.sign(score[label, None] - score[~label]) + 1) / 2
    pairs = weight[label, None] * weight[~label]
    assert weighted_auc(label, score, weight) == pytest.approx((wins * pairs).sum() / pairs.sum())


@pytest.mark.parametrize(("label", "score"), [([1, 1], [0.1, 0.2]), ([0, 1], [np.nan, 0.2])])
def test_an_undefined_auc_is_refused(label, score):
    with pytest.raises(InputError):
        weighted_auc(label, score, [1, 1])


@pytest.fixture
def load(tmp_path):
    path = toy.write_dataset(tmp_path / "data.parquet", toy.columns(padded=True))
    layout = Layout(6, ("ht", "noise"), "low", edge_classes=6)
    return lambda **changes: load_splits(path, toy.job("gnn", **changes), layout)["train"]


def test_training_subsets_are_nested_whatever_the_seed(load):
    small, large = load(train_fraction=0.1, seed=1), load(train_fraction=0.5, seed=2)
    assert len(small) == pytest.approx(54, abs=2)
    assert len(large) == pytest.approx(270, abs=2)
    assert set(small.event_id) < set(large.event_id)


def test_both_classes_weigh_the_same(load):
    events = load()
    np.testing.assert_allclose(np.bincount(events.label, events.balanced_weight()), 270)


def test_random_labels_are_uniform_and_belong_to_the_event(load):
    whole, part = load(edge_labels="random"), load(edge_labels="random", train_fraction=0.3)
    assert (whole.edge_label[np.isin(whole.event_id, part.event_id)] == part.edge_label).all()
    labels = whole.edge_label[whole.edge_label >= 0]
    np.testing.assert_allclose(np.bincount(labels) / len(labels), 1 / 6, atol=0.01)
    assert (whole.edge_label != load(edge_labels="random", seed=2).edge_label).mean() > 0.7


def test_class_labels_hold_the_class_and_mask_padding(load):
    events = load(edge_labels="class")
    expected = np.where(load().edge_label >= 0, events.label[:, None, None], -1)
    assert (events.edge_label == expected).all()


def test_edge_class_weights_are_the_authors():
    assert edge_class_weights(toy.TTBAR_LABELS, 6).tolist() == [6, 9, 4.5, 18, 4.5, 4.5]


def test_the_loss_is_the_papers_and_skips_masked_edges():
    torch.manual_seed(0)
    logits, edge_logits, label = torch.randn(8, 2), torch.randn(8, 6, 6, 6), torch.arange(8) % 2
    edge_label = torch.from_numpy(toy.columns(8, padded=True)["edge_label"])
    labelled = edge_label >= 0
    assert not labelled.all()
    one_hot = functional.one_hot(edge_label[labelled].long()).float()
    edges = functional.binary_cross_entropy_with_logits(
        edge_logits[labelled], one_hot, pos_weight=1 / one_hot.mean(0)
    )
    prediction = Prediction(logits[:, 1] - logits[:, 0], edge_logits)
    ours = Loss(44.0, edge_label.numpy(), 6)(prediction, label.float(), torch.ones(8), edge_label)
    torch.testing.assert_close(ours, functional.cross_entropy(logits, label) + 44 * edges)


@pytest.mark.parametrize(
    ("name", "momentum"), [("adam", 0.9), ("adamw", 0.8), ("sgd", 0.9), ("sgd", 0.0)]
)
def test_updates_and_schedule_are_torchs(name, momentum):
    rates = {"learning_rate": 0.1, "final_learning_rate": 0.01}
    settings = NetworkSettings(5, optimizer=name, momentum=momentum, weight_decay=0.1, **rates)
    torch.manual_seed(0)
    ours = torch.randn(5, 7)
    theirs = ours.clone().requires_grad_()
    optimizer = Optimizer([ours], settings)
    stock = {"adam": torch.optim.Adam, "adamw": torch.optim.AdamW, "sgd": torch.optim.SGD}[name]
    memory = {"momentum": momentum} if name == "sgd" else {"betas": (momentum, 0.999)}
    reference = stock([theirs], lr=0.1, weight_decay=0.1, **memory)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(reference, 5, eta_min=0.01)
    for epoch in range(5):
        gradient = torch.randn(7, 5).T
        optimizer.rate.fill_(learning_rate(settings, epoch))
        optimizer.update([gradient])
        theirs.grad = gradient.contiguous()
        reference.step()
        schedule.step()
    torch.testing.assert_close(ours, theirs.detach())


@pytest.mark.parametrize(
    ("events", "limit", "shape"), [(3000, 2048, (2, 1500)), (10, 64, (1, 10)), (5, 2, (2, 2))]
)
def test_batches_are_of_one_size(events, limit, shape):
    assert batch_shape(events, limit) == shape


def test_jobs_spread_over_the_visible_gpus(monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with ExitStack() as jobs:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "3")
        assert jobs.enter_context(claim_device(1)) == "cuda:0"
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "3,5")
        assert [jobs.enter_context(claim_device(2))[-1] for _ in range(3)] == ["1", "0", "1"]
    with claim_device(2) as freed, claim_device(0) as none:
        assert (freed, none) == ("cuda:0", "cpu")
