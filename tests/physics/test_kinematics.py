from itertools import combinations, permutations

import numpy as np
import pytest
import vector

from decayflow.physics.decay_tree import DecayTrees
from decayflow.physics.event_shapes import event_shapes
from decayflow.physics.expressions import check_expression, evaluate
from decayflow.physics.kinematics import as_vector, from_detector, separations
from decayflow.physics.lbn_variables import lbn_variables
from decayflow.physics.matching import nearest_roles, order_interchangeable, unambiguous
from decayflow.physics.neutrino import W_MASS, solve_neutrino
from decayflow.physics.top_pair import TOP_MASS, cos_theta_star, fit_jets


def particles(shape, seed, mass=0.0):
    random = np.random.default_rng(seed)
    pt, eta = 20 + random.exponential(60, shape), random.uniform(-2.4, 2.4, shape)
    return from_detector(pt, eta, random.uniform(-np.pi, np.pi, shape), np.full(shape, mass))


def one(p4):
    return vector.obj(E=p4[0], px=p4[1], py=p4[2], pz=p4[3])


def decay(parent, first_mass, direction):
    """Two bodies, the second massless; `direction` is the first one's, in the parent's frame."""
    size = (parent.mass**2 - first_mass**2) / (2 * parent.mass)
    first = vector.obj(**dict(zip("xyz", size * direction, strict=True)), tau=first_mass)
    first = first.boost_p4(parent)
    first = np.array([first.t, first.x, first.y, first.z])
    return first, np.array([parent.E, parent.px, parent.py, parent.pz]) - first


def unit(random):
    direction = random.normal(size=3)
    return direction / np.linalg.norm(direction)


def transverse(p4):
    return np.stack([np.hypot(p4[:, 1], p4[:, 2]), p4[:, 1], p4[:, 2], 0 * p4[:, 0]], axis=1)


def test_one_neutrino_root_is_the_true_one():
    random = np.random.default_rng(1)
    decays = [decay(one(w), 0, unit(random)) for w in particles(200, 2, W_MASS)]
    lepton, neutrino = np.array(decays).swapaxes(0, 1)
    small, large, close = (
        solve_neutrino(lepton, transverse(neutrino), root)
        for root in ("smaller_pz", "larger_pz", "closer_to_lepton")
    )
    assert np.minimum(abs(small - neutrino).max(1), abs(large - neutrino).max(1)).max() < 1e-4
    assert (abs(small[:, 3]) <= abs(large[:, 3])).all()
    gaps = [abs(root[:, 3] - lepton[:, 3]) for root in (small, large, close)]
    assert gaps[2] == pytest.approx(np.minimum(gaps[0], gaps[1]))
    assert as_vector(small + lepton).mass == pytest.approx(W_MASS)


def test_complex_roots():
    lepton = from_detector(*np.array([[60.0], [1.0], [0.0], [0.0]]))
    met = np.array([[60.0, -60.0, 0.0, 0.0]])
    real_part = (W_MASS**2 / 2 - 3600) * 60 * np.sinh(1) / 3600
    assert solve_neutrino(lepton, met)[0] == pytest.approx(
        [np.hypot(60, real_part), -60, 0, real_part]
    )
    scaled = solve_neutrino(lepton, met, if_complex="scale_met")
    assert scaled[0, 1] == pytest.approx(-(W_MASS**2) / 240)
    assert as_vector(scaled + lepton).mass == pytest.approx(W_MASS)


def test_separations_agree_with_vector():
    a, b = particles((5, 3), 3), particles((5, 4), 4)
    expected = [
        [[one(x).deltaR(one(y)) for y in bs] for x in xs] for xs, bs in zip(a, b, strict=True)
    ]
    assert separations(a, b)[0] == pytest.approx(np.array(expected))


def test_a_negative_mass_is_rounding():
    p4 = from_detector(*np.array([[50.0], [0.0], [0.0], [-0.01]]))
    assert p4[0] == pytest.approx([50, 50, 0, 0])


def test_event_shapes_of_known_events():
    def shapes(*momenta):
        found = event_shapes(np.array([[[np.linalg.norm(p), *p] for p in momenta]], float))
        return np.ravel(list(found.values()))

    # Sphericity, transverse sphericity, aplanarity, centrality, and four moments.
    assert shapes((9, 0, 0), (-9, 0, 0)) == pytest.approx([0, 0, 0, 1, 0, 1, 0, 1], abs=1e-12)
    octahedron = shapes(*np.eye(3), *-np.eye(3))
    assert octahedron == pytest.approx([1, 1, 0.5, 2 / 3, 0, 0, 0, 7 / 12], abs=1e-12)


def top_decay(top, random):
    w, b = decay(one(top), W_MASS, unit(random))
    return *decay(one(w), 0, unit(random)), b


def test_cos_theta_star_agrees_with_the_invariant_formula():
    random = np.random.default_rng(5)
    decays = [top_decay(top, random) for top in particles(50, 6, TOP_MASS)]
    lepton, neutrino, b = np.array(decays).swapaxes(0, 1)
    expected = 2 * as_vector(lepton + b).mass2 / (TOP_MASS**2 - W_MASS**2) - 1
    assert cos_theta_star(lepton, neutrino, b) == pytest.approx(expected, abs=1e-6)


def test_the_fit_finds_exact_top_decays_among_shuffled_jets():
    random = np.random.default_rng(7)
    for tops, extra in zip(particles((20, 2), 8, TOP_MASS), particles((20, 2), 9), strict=True):
        (lepton, neutrino, b_lep), (q1, q2, b_had) = (top_decay(top, random) for top in tops)
        jets = random.permutation([b_lep, b_had, q1, q2, *extra])
        (found,) = fit_jets(jets[None], (lepton + neutrino)[None])
        assert np.array([*found[:2], found[2] + found[3]]) == pytest.approx(
            np.array([b_lep, b_had, q1 + q2])
        )


def test_lbn_variables_agree_with_loops_over_vector_objects():
    jets, lepton, neutrino = particles((8, 6), 10, 5.0), particles(8, 11), particles(8, 12)
    found = lbn_variables(jets, lepton, neutrino)
    assert len(found) == 26
    for n in range(8):
        own, ell = [one(jet) for jet in jets[n]], one(lepton[n])
        pairs = list(combinations(own, 2))
        closest = min(pairs, key=lambda pair: pair[0].deltaR(pair[1]))
        higgs = min((a + b for a, b in pairs), key=lambda pair: abs(pair.mass - 125))
        expected = {
            "mean_delta_r_jj": np.mean([a.deltaR(b) for a, b in pairs]),
            "max_delta_eta_jj": max(abs(a.deltaeta(b)) for a, b in pairs),
            "min_delta_r_jl": min(jet.deltaR(ell) for jet in own),
            "mean_delta_eta_jl": np.mean([abs(jet.deltaeta(ell)) for jet in own]),
            "ht": sum(jet.pt for jet in own),
            "closest_pair_mass": (closest[0] + closest[1]).mass,
            "higgs_pair_pt": higgs.pt,
        }
        assert {name: found[name][n] for name in expected} == pytest.approx(expected)
    shuffled = lbn_variables(jets[:, [3, 1, 5, 0, 2, 4]], lepton, neutrino)
    assert all(shuffled[name] == pytest.approx(found[name]) for name in found)


def test_unambiguous_matching():
    far = 2.0
    distance = np.array(
        [
            [[0.1, far], [far, 0.2], [far, far]],
            [[0.1, far], [far, 0.2], [0.25, far]],  # two jets for one parton
            [[0.1, 0.2], [far, far], [far, far]],  # one jet for two partons
            [[0.1, far], [far, 0.31], [far, far]],
        ]
    )
    assert unambiguous(distance, 0.3).tolist() == [True, False, False, False]


def test_nearest_roles_agree_with_a_sorted_loop():
    random = np.random.default_rng(13)
    distance = np.where(random.random((100, 5, 4)) < 0.3, np.inf, random.random((100, 5, 4)))
    for event, found in zip(distance, nearest_roles(distance), strict=True):
        expected = [-1] * 5
        for value, (slot, role) in sorted((value, pair) for pair, value in np.ndenumerate(event)):
            if value < np.inf and expected[slot] < 0 and role not in expected:
                expected[slot] = role
        assert found.tolist() == expected


def test_interchangeable_roles_forget_the_order_of_the_record():
    trees = DecayTrees(["[H -> b1 b2] [H -> b3 b4]"])
    pt = np.array(list(permutations([10.0, 20.0, 30.0, 40.0])))
    ordered = np.take_along_axis(pt, order_interchangeable(pt, np.zeros(24, int), trees), axis=1)
    assert set(map(tuple, ordered)) == {(40, 30, 20, 10), (40, 20, 30, 10), (40, 10, 30, 20)}
    assert [
        {*row[:2].tolist()} in ({*old[:2]}, {*old[2:]})
        for row, old in zip(ordered, pt, strict=True)
    ] == [True] * 24


def test_expressions_agree_with_vector():
    a, b = particles(4, 14), particles(4, 15)
    text = "max(mass(a + b), 2e1) / pt(a - b) ** 0.5 - -abs(delta_phi(a, b)) * ht"
    check_expression(text, ["a", "b"])
    found = evaluate(text, {"a": as_vector(a), "b": as_vector(b), "ht": np.full(4, 3.0)})
    for x, y, value in zip(map(one, a), map(one, b), found, strict=True):
        assert value == pytest.approx(
            max((x + y).mass, 20) / (x - y).pt ** 0.5 + 3 * abs(x.deltaphi(y))
        )


@pytest.mark.parametrize(
    "text", ["a + b", "mass(c)", "mass(a * b)", "a.pt", "open('x')", "mass(a", "pt(a, b)", "'1'"]
)
def test_other_expressions_are_refused(text):
    with pytest.raises(ValueError, match=r"four-vector|no object|cannot"):
        check_expression(text, ["a", "b"])
