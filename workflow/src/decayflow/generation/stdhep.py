"""Encodes events as StdHep, the one binary format that Delphes reads from a pipe."""

import math
import struct

import numpy as np

from decayflow.physics.truth import Array

HEADER_BLOCK, EVENT_BLOCK = 1, 101
VERSION = struct.pack(">i4s", 4, b"1.00")
# No title, comment or date; then the event counts, table sizes and number of blocks, all zero.
FILE_HEADER = struct.pack(">2i", HEADER_BLOCK, 0) + VERSION + bytes(4 * 8)


def encode_event(
    number: int, particles: Array, eta_max: float, parton_pt_min: float, parton_eta_max: float
) -> bytes:
    """What a detector card reads of a Pythia record: the final state, and partons for flavour."""
    final = particles["status"] > 0
    code = np.abs(particles["pid"])
    px, py, pz, _ = particles["p"].T
    pt = np.sqrt(px * px + py * py)
    parton = ((code <= 5) | (code == 21) | (code == 15)) & (pt >= parton_pt_min)
    reach = np.where(final, math.sinh(eta_max), math.sinh(parton_eta_max))
    kept = np.flatnonzero((final | parton) & (np.abs(pz) <= pt * reach))
    size = len(kept)
    momenta = np.empty((size, 5), ">f8")
    momenta[:, :4] = particles["p"][kept]
    momenta[:, 4] = particles["mass"][kept]
    no_links = struct.pack(">i", 2 * size) + bytes(8 * size)
    return b"".join(
        [
            struct.pack(">2i", EVENT_BLOCK, 0) + VERSION + struct.pack(">2i", number, size),
            _counted(np.where(final[kept], 1, 2).astype(">i4")),
            _counted(particles["pid"][kept].astype(">i4")),
            no_links,
            no_links,
            _counted(momenta),
            _counted(particles["vertex"][kept].astype(">f8")),
        ]
    )


def _counted(values: Array) -> bytes:
    return struct.pack(">i", values.size) + values.tobytes()
