import numpy as np
import pytest
import torch
import vector

from decayflow.models import LorentzBoostLayer, boost
from decayflow.models.inputs import object_features
from decayflow.models.lbn.settings import PAIR_FEATURES, SINGLE_FEATURES

MODES = {"pairs": {}, "product": {"frames": 2}, "combinations": {}}
EVERY_FEATURE = SINGLE_FEATURES + PAIR_FEATURES


def particles(*shape, seed=0):
    rng = np.random.default_rng(seed)
    momentum = rng.normal(0, 80, (*shape, 3))
    energy = np.sqrt((momentum**2).sum(-1) + rng.uniform(2, 100, shape) ** 2)
    return torch.from_numpy(np.concatenate([energy[..., None], momentum], -1))


def as_vector(p4):
    return vector.array(dict(zip(("E", "px", "py", "pz"), np.moveaxis(p4, -1, 0), strict=True)))


def test_the_worked_boost():
    a = torch.tensor([93.70183388, -76.87632098, -36.54290364, -17.03475761])
    b = torch.tensor([120.04182238, -49.90892692, -3.39314715, 97.11195712])
    c = torch.tensor([104.14235001, 22.57890515, -75.8742668, 65.2681601])
    expected = [217.82331761, -93.46999142, 56.69081066, -117.86392542]
    np.testing.assert_allclose(boost(a + b, b + c), expected, rtol=2e-6)


@pytest.mark.parametrize("seed", range(3))
def test_boost_agrees_with_vector(seed):
    particle, frame = particles(2, 500, seed=seed)
    expected = as_vector(particle.numpy()).boostCM_of_p4(as_vector(frame.numpy()))
    for ours, name in zip(boost(particle, frame).T, ("E", "px", "py", "pz"), strict=True):
        np.testing.assert_allclose(ours, getattr(expected, name), rtol=1e-9, atol=1e-8)


@pytest.mark.parametrize("mass", [0.0, 173.0])
def test_a_frame_without_momentum_changes_nothing(mass):
    particle = particles(10).float()
    torch.testing.assert_close(boost(particle, torch.tensor([mass, 0, 0, 0])), particle)


@pytest.mark.parametrize("mode", MODES)
def test_every_feature_agrees_with_vector(mode):
    torch.manual_seed(0)
    layer = LorentzBoostLayer(5, 3, boost_mode=mode, features=EVERY_FEATURE, **MODES[mode])
    layer.double().requires_grad_(False)
    p4 = particles(50, 5)
    chosen = {
        "pairs": [(0, 0), (1, 1), (2, 2)],
        "product": [(m, k) for m in range(3) for k in range(2)],
        "combinations": [(m, k) for m in range(3) for k in range(3) if m != k],
    }[mode]
    boosted = [
        as_vector(layer.particle_weights[:, m].numpy() @ p4.numpy()).boostCM_of_p4(
            as_vector(layer.frame_weights[:, k].numpy() @ p4.numpy())
        )
        for m, k in chosen
    ]
    pairs = [(a, b) for i, a in enumerate(boosted) for b in boosted[i + 1 :]]
    expected = [getattr(one, name) for name in SINGLE_FEATURES for one in boosted]
    expected += [np.cos(a.deltaangle(b)) for a, b in pairs]
    expected += [a.deltaR(b) for a, b in pairs]
    expected += [(a - b).tau for a, b in pairs]
    expected += [np.arctanh(a.beta) - np.arctanh(b.beta) for a, b in pairs]
    np.testing.assert_allclose(layer(p4), np.stack(expected, 1), rtol=1e-6, atol=1e-7)


def test_the_papers_layer_has_143_features_and_208_weights():
    layer = LorentzBoostLayer(8)
    assert layer.output_size == 143
    assert sum(parameter.numel() for parameter in layer.parameters()) == 208
    assert (layer.particle_weights >= 0).all()


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("scale", [1e-3, 1.0, 3000.0])
def test_gradients_are_finite_for_degenerate_events(mode, scale):
    torch.manual_seed(0)
    collinear = torch.tensor([[5.0, 3, 4, 0]]) * torch.tensor([[1.0], [2], [3]])
    on_beam = torch.tensor([[1.0, 0, 0, 1], [2, 0, 0, -2], [3, 0, 0, 3]])
    at_rest = torch.tensor([[1.0, 0, 0, 0]]).expand(3, 4)
    alone = collinear * torch.tensor([[1.0], [0], [0]])
    p4 = (scale * torch.stack([collinear, on_beam, at_rest, alone, 0 * alone])).requires_grad_()
    layer = LorentzBoostLayer(3, 4, boost_mode=mode, features=EVERY_FEATURE, **MODES[mode])
    features = layer(p4)
    gradients = torch.autograd.grad(features.square().sum(), [p4, *layer.parameters()])
    assert all(values.isfinite().all() for values in (features, *gradients))


def test_custom_features_and_extra_inputs():
    layer = LorentzBoostLayer(4, 3, features=["E", lambda p4: 2 * p4[..., 0]], extra_inputs=2)
    extra = torch.randn(6, 4, 2)
    features = layer(particles(6, 4).float(), extra)
    assert layer.output_size == 12
    torch.testing.assert_close(features[:, 3:6], 2 * features[:, :3])
    torch.testing.assert_close(features[:, 9:], extra[..., 1] @ layer.extra_weights[1])


def test_autocast_leaves_the_boost_in_float32():
    layer, p4 = LorentzBoostLayer(4, 3), particles(6, 4).float()
    with torch.autocast("cpu", torch.bfloat16):
        features = layer(p4)
    assert torch.equal(features, layer(p4))


@pytest.mark.parametrize("xp", [np, torch])
def test_object_features_agree_with_vector(xp):
    p4 = particles(200)
    expected = as_vector(p4.numpy())
    expected = [np.log10(expected.pt), expected.eta, expected.phi, np.log10(expected.m)]
    np.testing.assert_allclose(object_features(xp, xp.asarray(p4)).T, expected, atol=1e-5)
    massless_and_empty = np.array([[5000.0, 3000, 0, 4000], [0, 0, 0, 0]])
    features = object_features(xp, xp.asarray(massless_and_empty))
    assert features[0, 3] == 0
    assert not features[1].any()
