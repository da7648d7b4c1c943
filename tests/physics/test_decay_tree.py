import numpy as np
import pytest

from decayflow.physics.decay_tree import DecayTrees, anonymous, parse_tree
from decayflow.physics.truth import find_roles, hard_process

TTBAR = "[t -> b1 (W -> lep nu)] [t -> b2 (W -> q1 q2)]"
PAPER_ORDER = ["lep", "nu", "b1", "b2", "q1", "q2"]
TOP_PAIR_MATRIX = "012455 102455 220344 443022 554201 554210"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (TTBAR, TOP_PAIR_MATRIX),
        (f"[Z′ → {TTBAR}]", TOP_PAIR_MATRIX),
        (
            "[H0 -> (W -> lep nu) (Hpm -> (h -> b1 b2) (W -> q1 q2))]",
            "014444 104444 440133 441033 443301 443310",
        ),
        (
            "[H⁰ > (W > q1 q2) (H± > (h > b1 b2) (W > lep nu))]",
            "013344 103344 330144 331044 444401 444410",
        ),
    ],
)
def test_label_matrices_are_the_papers(text, expected):
    trees = DecayTrees([text])
    order = [trees.roles.index(role) for role in PAPER_ORDER]
    matrix = np.array(trees.label_matrices[0])[np.ix_(order, order)]
    assert " ".join("".join(map(str, row)) for row in matrix) == expected


@pytest.mark.parametrize(
    ("text", "count"),
    [
        (TTBAR, 2),
        (TTBAR + " b3 b4", 4),
        ("[H -> b1 b2] [H -> b3 b4]", 8),
        ("[H -> b1 b2] [Z -> b3 b4]", 4),
        ("b1 b2 b3 b4", 24),
        ("[t -> b1 (W -> lep1 nu1)] [t -> (W -> nu2 lep2) b2]", 2),
    ],
)
def test_symmetries_keep_the_label_matrix_and_the_kinds(text, count):
    trees = DecayTrees([text])
    matrix = np.array(trees.label_matrices[0])
    assert len(set(map(tuple, trees.symmetries[0]))) == count
    for order in trees.symmetries[0]:
        assert (matrix[np.ix_(order, order)] == matrix).all()
        assert tuple(trees.seen_as[role] for role in order) == trees.seen_as


def test_groups_are_the_outermost_branches():
    assert DecayTrees([f"[Zp -> {TTBAR}]"]).groups == [
        ("t", ["b1", "lep", "nu"]),
        ("t", ["b2", "q1", "q2"]),
    ]
    assert DecayTrees([TTBAR + " b3 b4"]).groups[2] == ("", ["b3", "b4"])


def test_anonymous_text_ignores_names_and_parses():
    renamed = TTBAR.replace("b1", "b_lep").replace("q2", "q_soft").replace("->", "→")
    text = anonymous(parse_tree(TTBAR))
    assert anonymous(parse_tree(renamed)) == text == anonymous(parse_tree(text))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[t -> b (W -> lep nu)", "closing ']' is missing"),
        ("[t -> b (W -> lep nu]]", "']' is no role"),
        ("[top -> b1 b2]", "'top' is no resonance"),
        ("[H -> b b]", "b appears twice"),
        ("[H -> b1]", "at least two"),
        ("[H b1 b2]", "must start a decay"),
        ("[H -> bottom b2]", "'bottom' is no role"),
        ("", "empty"),
    ],
)
def test_bad_trees_say_why(text, message):
    with pytest.raises(ValueError, match=message):
        parse_tree(text)


def roles_in(record, text=TTBAR):
    """`record` has rows of PDG code, status and mother."""
    pid, status, mother = np.array(record).T
    entries, parent = hard_process(pid, status, mother)
    trees = DecayTrees([text])
    found = find_roles(trees, tuple(np.abs(pid[entries]).tolist()), tuple(parent.tolist()))
    return found and dict(zip(trees.roles, entries[list(found[1])].tolist(), strict=True))


SHOWERED = [
    (21, 21, -1),
    (6, 22, 0),
    (-6, 22, 0),
    (6, 51, 1),  # 3: a copy, after radiating
    (21, 51, 1),
    (24, 22, 3),
    (5, 23, 3),  # 6
    (24, 51, 5),  # 7: W -> W gamma
    (22, 1, 5),
    (-11, 1, 7),  # 9: never had status 23
    (12, 1, 7),
    (5, 51, 6),  # 11: a later copy of the b
    (-5, 23, 2),  # 12: its W is off shell, and missing
    (1, 23, 2),
    (-2, 23, 2),
    (521, 2, 11),
]


def test_roles_are_first_copies_found_through_radiation_and_a_missing_w():
    assert roles_in(SHOWERED) == {"b1": 6, "lep": 9, "nu": 10, "b2": 12, "q1": 13, "q2": 14}


def test_a_tree_that_the_event_does_not_hold_is_not_found():
    assert roles_in([(-15, 2, 7) if row[0] == -11 else row for row in SHOWERED]) is None
    assert roles_in(SHOWERED, f"[Zp -> {TTBAR}]") is None
    assert roles_in(SHOWERED, TTBAR + " b3 b4") is None
    with_b_quarks = [*SHOWERED, (5, 23, 0), (-5, 23, 0)]
    assert roles_in(with_b_quarks, TTBAR + " [H -> b3 b4]") is None
    assert roles_in(with_b_quarks, TTBAR + " b3 b4")["b4"] == 17


def test_a_parentless_quark_is_taken_after_its_recoil():
    record = [*SHOWERED, (5, 23, 0), (-5, 23, 0), (5, 44, 16), (5, 51, 18), (21, 51, 18)]
    found = roles_in(record, TTBAR + " b3 b4")
    assert (found["b3"], found["b4"], found["b1"]) == (19, 17, 6)


def test_a_tree_may_start_below_the_outermost_resonance():
    from_z_prime = [(6, 22, 16) if row == (6, 22, 0) else row for row in SHOWERED]
    from_z_prime[2] = (-6, 22, 16)
    assert roles_in([*from_z_prime, (32, 22, 0)]) == roles_in(SHOWERED)
