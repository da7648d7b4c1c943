"""The features of boosted particles. The batch is the last axis, along which loops vectorise."""

import math

import torch
from torch import Tensor

from decayflow.models.lorentz import TINY, Components, mass_squared


class Features:
    """A method per feature: (K, B) for single ones, (K (K - 1) / 2, B) for pairs."""

    def __init__(self, boosted: Components, unboosted: Components, pairs: Tensor) -> None:
        self.boosted = boosted
        self.unboosted = unboosted
        self.pairs = pairs
        self.pt2 = boosted[1] * boosted[1] + boosted[2] * boosted[2] + TINY

    def E(self) -> Tensor:
        return self.boosted[0]

    def px(self) -> Tensor:
        return self.boosted[1]

    def py(self) -> Tensor:
        return self.boosted[2]

    def pz(self) -> Tensor:
        return self.boosted[3]

    def p(self) -> Tensor:
        return (self.pt2 + self.pz() * self.pz()).sqrt()

    def pt(self) -> Tensor:
        return self.pt2.sqrt()

    def eta(self) -> Tensor:
        return torch.asinh(self.pz() / self.pt())

    def phi(self) -> Tensor:
        return torch.atan2(self.py(), torch.where(self.pt2 > 2 * TINY, self.px(), 1.0))

    def m(self) -> Tensor:
        # The mass is invariant, and the boost would only add rounding errors.
        energy, px, py, pz = self.unboosted
        return mass_squared(energy, px * px + py * py + pz * pz).sqrt()

    def beta(self) -> Tensor:
        return self.p() / self._energy_on_shell()

    def gamma(self) -> Tensor:
        return self._energy_on_shell() / self.m()

    def pair_cos(self) -> Tensor:
        inverse = self.p().reciprocal()
        x, y, z = (part * inverse for part in self.boosted[1:])
        return self._each_pair(x[:, None] * x + y[:, None] * y + z[:, None] * z)

    def pair_dr(self) -> Tensor:
        eta = self._difference(self.eta())
        phi = self._difference(self.phi()).abs()
        phi = torch.minimum(phi, 2 * math.pi - phi)
        return (eta * eta + phi * phi + TINY).sqrt()

    def pair_ds(self) -> Tensor:
        """The Minkowski distance, negative where it is space-like."""
        energy, px, py, pz = (self._difference(part) for part in self.boosted)
        interval = energy * energy - px * px - py * py - pz * pz
        return interval.sign() * (interval.abs() + TINY).sqrt()

    def pair_dy(self) -> Tensor:
        """The difference of atanh β, as asinh(p / m), which stays finite."""
        return self._difference(torch.asinh(self.p() / self.m()))

    def _energy_on_shell(self) -> Tensor:
        return (self.p().square() + self.m().square()).sqrt()

    def _each_pair(self, square: Tensor) -> Tensor:
        """(K, K, B) to its upper triangle. Picked last, as a pick's gradient is slow to scatter."""
        return square.flatten(0, 1).index_select(0, self.pairs)

    def _difference(self, values: Tensor) -> Tensor:
        return self._each_pair(values[:, None] - values)
