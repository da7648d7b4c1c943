"""What the transformer reads of objects and their pairs.

Nothing here changes under a rotation about the beam, or under a mirroring of the event.
"""

import torch
from torch import Tensor

from decayflow.models.inputs import object_features

KINDS = 5
OBJECT_COLUMNS, PAIR_COLUMNS = 9, 5
# In GeV. Logarithms stop here, and an empty slot has no direction below it.
SOFTEST = 1.0


def objects_of(p4: Tensor, kind: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Four-momenta (B, N, 4), features (B, N, OBJECT_COLUMNS), and which slots are filled."""
    # The beams are alike, so every event can be mirrored to go forward.
    backward = p4[..., 3:].sum(1, keepdim=True) < 0
    p4 = torch.cat([p4[..., :3], torch.where(backward, -p4[..., 3:], p4[..., 3:])], 2)
    return p4.float(), _object_columns(p4, kind), kind > 0


def _object_columns(p4: Tensor, kind: Tensor) -> Tensor:
    """Each of order one."""
    log_pt, eta, _, log_mass = object_features(torch, p4).unbind(-1)
    log_energy = p4[..., 0].float().clamp(min=SOFTEST).log()
    numbers = [3 * (log_pt - 1.8), eta, eta.abs() - 1, 2 * log_mass - 1.5, log_energy - 4.6]
    kinds = [(kind == code).float() for code in range(1, KINDS)]
    return torch.stack([*numbers, *kinds], -1) * (kind > 0)[..., None]


def log_mass(p4: Tensor) -> Tensor:
    """Of (4, ...)."""
    squares = p4 * p4
    return 0.5 * (squares[0] - squares[1:].sum(0)).clamp(min=SOFTEST).log()


def pair_columns(p4: Tensor, eta: Tensor) -> Tensor:
    """p4 (4, N, B) and η (N, B) to (PAIR_COLUMNS, N, N, B), each of order one."""
    pt = (p4[1] * p4[1] + p4[2] * p4[2]).clamp(min=SOFTEST).sqrt()
    x, y, log_pt = p4[1] / pt, p4[2] / pt, pt.log()
    cosine = x[:, None] * x + y[:, None] * y
    along = (eta[:, None] - eta).abs()
    # Near ΔR², but smooth where the objects are back to back.
    apart = along * along + 2 * (1 - cosine)
    columns = [
        1.5 * (log_mass(p4[:, :, None] + p4[:, None]) - 4.6),
        (apart + 0.05).log() - 1,
        1.5 * cosine,
        along - 1,
        log_pt[:, None] - log_pt,
    ]
    return torch.stack(columns)
