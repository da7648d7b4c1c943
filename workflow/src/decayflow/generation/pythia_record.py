"""Pythia's event record as a numpy array, without copying it.

The bindings cost a call per number, more than the whole shower for a full event. The record is a
C++ vector of plain structs, so numpy can view it in place. `check_layout` proves that view right.
"""

import ctypes
from typing import Any

import numpy as np

from decayflow.physics.truth import Array, hard_process

# The members of Pythia8::Particle in Event.h. `p` is px, py, pz, E and `vertex` is x, y, z, t.
PARTICLE = np.dtype(
    {
        "names": ["pid", "status", "mother", "daughters", "p", "mass", "vertex"],
        "formats": ["i4", "i4", "i4", "2i4", "4f8", "f8", "4f8"],
        "offsets": [8, 12, 16, 24, 40, 72, 104],
        "itemsize": 168,
    }
)
# One type for all records, since ctypes is slow to make one for each length.
ANY_LENGTH = ctypes.c_char * (1 << 40)


def _address(bound: Any) -> int:
    """A pybind11 instance keeps the pointer to its C++ object right after the Python header."""
    return ctypes.c_size_t.from_address(id(bound) + object.__basicsize__).value


def view(event: Any) -> Array:
    """The particles of a `pythia8.Event`; valid until Pythia next changes that event."""
    memory: Any = ANY_LENGTH.from_address(_address(event[0]))
    return np.frombuffer(memory, PARTICLE, event.size())


def check_layout(event: Any) -> None:
    """Compare the view with what the bindings say, for every particle of a finished event."""
    agree = _address(event[1]) - _address(event[0]) == PARTICLE.itemsize and all(
        (row["pid"], row["status"], row["mother"], *row["daughters"], *row["p"], row["mass"])
        == (p.id(), p.status(), p.mother1(), p.daughter1(), p.daughter2(), *_momentum(p), p.m())
        and tuple(row["vertex"]) == (p.xProd(), p.yProd(), p.zProd(), p.tProd())
        for row, p in zip(view(event), map(event.at, range(event.size())), strict=True)
    )
    if not agree:
        raise RuntimeError("this Pythia lays out its particles differently from Pythia 8.312")


def _momentum(particle: Any) -> tuple[float, ...]:
    return particle.px(), particle.py(), particle.pz(), particle.e()


def hard_record(particles: Array) -> Array:
    """The hard process of a record, as rows of pid, parent, E, px, py, pz."""
    entries, parent = hard_process(particles["pid"], particles["status"], particles["mother"])
    momenta = particles["p"][entries][:, [3, 0, 1, 2]]
    return np.column_stack([particles["pid"][entries], parent, momenta])


def conserves_momentum(particles: Array) -> bool:
    """Entry 0 is the whole collision. NaN fails too."""
    total = (particles["status"] > 0) @ particles["p"]
    return bool(np.abs(total - particles["p"][0]).sum() < 1e-4 * particles["p"][0, 3])
