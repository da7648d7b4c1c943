"""Showers events with Pythia and pipes them into Delphes: `python -m ... TASK.json`.

This runs on the generators' own Python, so it and what it imports use only numpy and pythia8.
"""

import json
import math
import os
import sys
from pathlib import Path
from typing import IO, Any

import numpy as np
import pythia8

from decayflow.errors import InputError
from decayflow.generation import stdhep
from decayflow.generation.fates import FAILED, PASSED
from decayflow.generation.filters import Filters
from decayflow.generation.pythia_record import check_layout, conserves_momentum, hard_record, view
from decayflow.generation.radiated import with_radiated_b_jets
from decayflow.physics.truth import Array
from decayflow.progress import Progress

OWN_SETTINGS = [
    *(
        f"Next:number{what} = 0"
        for what in ("Count", "ShowLHA", "ShowInfo", "ShowProcess", "ShowEvent")
    ),
    "Init:showChangedParticleData = off",
    # `conserves_momentum` catches broken events in a tenth of the time.
    "Check:event = off",
    # Otherwise Pythia goes on to the next event, and vetoed ones go uncounted.
    "Check:abortIfVeto = on",
]
CROSS_SECTION_EVENTS = 20_000


def start_pythia(settings: list[str], hooks: Any = None) -> Any:
    pythia = pythia8.Pythia("", False)
    for line in [*settings, *OWN_SETTINGS]:
        if not pythia.readString(line):
            raise InputError(f"Pythia rejected the setting '{line}'")
    if hooks is not None:
        pythia.setUserHooksPtr(hooks)
    if not pythia.init():
        raise InputError("Pythia failed to start; its own messages are in the log")
    return pythia


def internal_cross_section(settings: list[str]) -> float:
    """In pb, from a run of its own: in the main one, every veto lowers Pythia's estimate."""
    pythia = start_pythia([*settings, "PartonLevel:all = off", "HadronLevel:all = off"])
    for _ in range(CROSS_SECTION_EVENTS):
        pythia.next()
    return pythia.infoPython().sigmaGen() * 1e9


def open_fraction(pythia: Any) -> float:
    """The branching ratio of the channels left open, for what Pythia decayed in an LHE event."""
    given = view(pythia.process)[: pythia.process.savedSizeValue()]
    decayed = given["pid"][given["daughters"][:, 0] >= len(given)]
    return math.prod(map(pythia.particleData.resOpenFrac, decayed.tolist()), start=1.0)


def shower(task: dict[str, Any], detector: IO[bytes]) -> dict[str, Any]:
    """Per event its fate, weight and share of the cross section; per simulated one, its truth."""
    fates: list[int] = []
    weights, factors, simulated = [], [], []
    records: list[Array] = []
    progress = Progress(task["label"], sum(part["events"] for part in task["parts"]))
    for part in task["parts"]:
        filters = Filters(task["filters"], task["isolation"], enforce=not task["audit"])
        pythia = start_pythia(part["settings"], filters)
        filters.process = pythia.process
        sigma = None if task["from_lhe"] else internal_cross_section(part["settings"])
        for _ in range(part["events"]):
            filters.fate = PASSED
            finished = pythia.next()
            if finished and not records:
                check_layout(pythia.event)
            finished = finished and conserves_momentum(particles := view(pythia.event))
            if finished and not filters.vetoes_hadrons(particles):
                record = hard_record(particles)
                if task["radiated_b_jets"]:
                    record = with_radiated_b_jets(pythia.event, record)
                detector.write(stdhep.encode_event(len(fates), particles, **task["reach"]))
                simulated.append(len(fates))
                records.append(record)
            vetoed = filters.enforce and filters.fate != PASSED
            fates.append(filters.fate if finished or vetoed else FAILED)
            weights.append(pythia.infoPython().weight())
            factors.append(open_fraction(pythia) if sigma is None else sigma)
            progress.update(len(fates))
        pythia.stat()
    return {
        "fate": np.array(fates),
        "weight": np.array(weights),
        "factor": np.array(factors),
        "simulated": np.array(simulated, int),
        "sizes": np.array([len(record) for record in records], int),
        "truth": np.concatenate([np.zeros((0, 6)), *records]),
    }


def main(task_file: str) -> None:
    task = json.loads(Path(task_file).read_text())
    with os.fdopen(task["pipe"], "wb") as detector:
        detector.write(stdhep.FILE_HEADER)
        np.savez(task["result"], **shower(task, detector))


if __name__ == "__main__":
    try:
        main(sys.argv[1])
    except InputError as error:
        sys.exit(f"Error: {error}")
