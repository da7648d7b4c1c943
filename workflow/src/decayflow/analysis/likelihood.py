"""Expected results of a binned pyhf likelihood, from its Asimov data."""

import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np
import pyhf
from scipy.optimize import least_squares

from decayflow.analysis.statistics import Array

# CLs is 0.05 where the background-only Asimov data lie this far from the signal hypothesis.
EXCLUDED_AT = NormalDist().inv_cdf(1 - 0.05 / 2)


@dataclass(frozen=True)
class Sample:
    """Expected events per bin, and the uncertainty that the simulation's size leaves on them."""

    name: str
    events: Array
    errors: Array


def workspace(signal: Sample, backgrounds: list[Sample], uncertainty: float) -> dict[str, Any]:
    """One channel, with each background's own normalisation. The data are the backgrounds."""

    def entry(sample: Sample, group: str, *modifiers: dict[str, Any]) -> dict[str, Any]:
        size = {"name": f"{group}_statistics", "type": "staterror", "data": sample.errors.tolist()}
        listed = [*modifiers, size] if sample.errors.any() else list(modifiers)
        return {"name": sample.name, "data": sample.events.tolist(), "modifiers": listed}

    samples = [entry(signal, "signal", {"name": "mu", "type": "normfactor", "data": None})]
    for sample in backgrounds:
        factors = {"hi": 1 + uncertainty, "lo": 1 / (1 + uncertainty)}
        norm = {"name": f"{sample.name}_norm", "type": "normsys", "data": factors}
        samples.append(entry(sample, "background", *([norm] if uncertainty else [])))
    observed = np.sum([sample.events for sample in backgrounds], axis=0)
    return {
        "version": "1.0.0",
        "channels": [{"name": "score", "samples": samples}],
        "observations": [{"name": "score", "data": observed.tolist()}],
        "measurements": [{"name": "expected", "config": {"poi": "mu", "parameters": []}}],
    }


class Likelihood:
    def __init__(self, specification: dict[str, Any]) -> None:
        self.model = pyhf.Model(
            {"channels": specification["channels"]}, poi_name="mu", validate=False
        )
        config = self.model.config
        self.nominal = np.array(config.suggested_init())
        # Every nuisance parameter has a Gaussian constraint; those of no width are fixed.
        self.widths = np.zeros(config.npars)
        for name in config.auxdata_order:
            self.widths[config.par_slice(name)] = config.param_set(name).width()
        self.widths[np.array(config.suggested_fixed())] = 0

    def significance(self) -> float:
        """The median discovery significance, if the signal is there."""
        return self._distance(true_mu=1, tested_mu=0)

    def upper_limit(self) -> float:
        """The median 95 % CLs limit on μ, if the signal is not there."""
        signal = self._expected(1) - self._expected(0)
        mu = EXCLUDED_AT / math.sqrt(np.sum(signal**2 / self._expected(0)))
        # The distance grows almost in proportion to μ, so rescaling converges in a few steps.
        for _ in range(100):
            factor = EXCLUDED_AT / self._distance(true_mu=0, tested_mu=mu)
            mu *= factor
            if abs(factor - 1) < 1e-3:
                return mu
        return math.inf

    def _expected(self, mu: float, pulls: Array | float = 0.0) -> Array:
        parameters = self.nominal.copy()
        parameters[self.widths > 0] += self.widths[self.widths > 0] * pulls
        parameters[self.model.config.poi_index] = mu
        return np.maximum(self.model.expected_actualdata(parameters), 1e-12)

    def _distance(self, true_mu: float, tested_mu: float) -> float:
        """The root of -2 ln of the profile likelihood ratio.

        As a sum of squares it can be minimised at any yield. With millions of events, pyhf's own
        minimiser loses its gradient in the rounding of ln L.
        """
        data = self._expected(true_mu)

        def residuals(pulls: Array) -> Array:
            excess = self._expected(tested_mu, pulls) / data - 1
            deviance = 2 * data * (excess - np.log1p(excess.clip(-1 + 1e-15)))
            return np.r_[np.sign(excess) * np.sqrt(deviance.clip(0)), pulls]

        pulls = np.zeros(np.count_nonzero(self.widths))
        if len(pulls):
            # The offset keeps scipy's relative step of differentiation well above the rounding.
            fit = least_squares(
                lambda x: residuals(x - 10), pulls + 10, diff_step=1e-6, method="lm"
            )
            pulls = fit.x - 10
        return float(np.linalg.norm(residuals(pulls)))
