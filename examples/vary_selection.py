"""How far do the choices that the decay-aware paper leaves open move its BDT?

    .venv/bin/python examples/vary_selection.py results/reference/decay_2hdm

Every variant trains on equally many events, and is stopped and measured on validation events.
"""

import sys
from pathlib import Path

import awkward as ak
import numpy as np
from xgboost import XGBRegressor

from decayflow.analysis.statistics import AUC, Array, Scores
from decayflow.analysis.table import as_text
from decayflow.api import load_arrays
from decayflow.events.objects import B_JET, JET
from decayflow.physics.kinematics import as_array, as_vector, mass
from decayflow.physics.neutrino import solve_neutrino

AUTHORS = {"n_estimators": 100, "max_depth": 5, "learning_rate": 1}


def with_masses(low: Array, p4: Array, missing: Array) -> Array:
    lv, bb, qq = p4[:, 0] + missing, p4[:, 2] + p4[:, 3], p4[:, 4] + p4[:, 5]
    return np.column_stack([low, *map(mass, (bb, lv + bb, lv + qq, lv + bb + qq))])


def main(study: Path) -> None:
    events = load_arrays(study / "datasets/pt.parquet")
    kind = load_arrays(study / "datasets/all_jets.parquet").kind.to_numpy()
    p4 = np.asarray(as_array(events.p4))
    label, weight, matched = (events[name].to_numpy() for name in ("label", "weight", "matched"))
    train, validation = (ak.to_numpy(events.split == name) for name in ("train", "validation"))
    objects = as_vector(p4)
    low = np.hstack([objects.pt, objects.eta, objects.phi, mass(p4)])
    solved = solve_neutrino(p4[:, 0], p4[:, 1], "smaller_pz", "real_part")
    every, met = np.ones(len(label), bool), p4[:, 1]
    variants = {
        "As published": (every, met),
        "Masses with the neutrino's solved p_z": (every, solved),
        "The four jets above 30 GeV": ((objects.pt[:, 2:] > 30).all(1), met),
        "No fifth jet": (np.isin(kind, (B_JET, JET)).sum(1) == 4, met),
        "Both b jets matched": (matched[:, 2:4].all(1), met),
    }
    pools = {
        name: [np.flatnonzero(kept & train & (label == value)) for value in (0, 1)]
        for name, (kept, _) in variants.items()
    }
    each = min(len(pool) for both in pools.values() for pool in both)
    print(f"| {2 * each:,} training events | BDT, low-level | BDT, with the masses |")
    for name, (kept, missing) in variants.items():
        rows, checked = np.concatenate([pool[:each] for pool in pools[name]]), kept & validation
        aucs = []
        for inputs in (low, with_masses(low, p4, missing)):
            trees = XGBRegressor(**AUTHORS, eval_metric="auc", early_stopping_rounds=100, n_jobs=1)
            judge = [(inputs[checked], label[checked])]
            trees.fit(inputs[rows], label[rows], eval_set=judge, verbose=False)
            score = trees.predict(inputs[checked])
            aucs.append(AUC.of(Scores(label[checked] == 1, score, weight[checked])).estimate)
        print(f"| {name} | {' | '.join(map(as_text, aucs))} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
