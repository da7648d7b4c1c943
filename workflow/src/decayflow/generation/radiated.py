"""The LBN paper's two extra b jets: generator jets with b hadrons that no top quark made."""

from typing import Any

import numpy as np
import pythia8

from decayflow.generation.pythia_record import view
from decayflow.physics.truth import Array, hard_process

RADIUS, LOWEST_PT = 0.4, 20.0
ANTI_KT, ALL_PARTICLES, TRUE_MASSES = -1, 1, 2


def with_radiated_b_jets(event: Any, record: Array) -> Array:
    """Append the two hardest such jets to a hard-process record, as parentless b quarks."""
    particles = view(event)
    entries, parent = hard_process(particles["pid"], particles["status"], particles["mother"])
    quarks = entries[(parent >= 0) & (np.abs(particles["pid"][entries]) <= 5)].tolist()
    source = _b_hadron_ancestors(particles)
    hadrons = set(source[source >= 0].tolist())
    for quark in quarks:
        if event[quark].idAbs() == 5 and hadrons:
            last = event[event[quark].iBotCopyId()].p()
            hadrons.remove(
                min(hadrons, key=lambda hadron: pythia8.REtaPhi(last, event[hadron].p()))
            )

    jets = pythia8.SlowJet(ANTI_KT, RADIUS, LOWEST_PT, 5.0, ALL_PARTICLES, TRUE_MASSES)
    jets.analyze(event)
    rows = []
    for jet in range(jets.sizeJet()):
        p = jets.p(jet)
        from_decay = any(pythia8.REtaPhi(p, event[quark].p()) < RADIUS for quark in quarks)
        # Each hadron counts for one jet only, the hardest that holds some of its products.
        inside = hadrons & set(source[list(jets.constituents(jet))].tolist())
        hadrons -= inside
        if inside and not from_decay:
            rows.append([5, -1, p.e(), p.px(), p.py(), p.pz()])
    return np.vstack([record, *rows[:2]])


def _b_hadron_ancestors(particles: Array) -> Array:
    """For each particle, the first b hadron that it descends from, or -1."""
    code = np.abs(particles["pid"])
    is_b_hadron = ((code // 100 % 10 == 5) | (code // 1000 % 10 == 5)) & (code // 10 % 10 > 0)
    source = np.full(len(code), -1)
    # Mothers come before their daughters once hadrons are formed.
    for index in np.flatnonzero((code > 5) & (code != 21)).tolist():
        inherited = source[particles["mother"][index]]
        source[index] = index if inherited < 0 and is_b_hadron[index] else inherited
    return source
