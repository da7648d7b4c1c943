"""The Lorentz boost layer, for use in any torch model."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn

from decayflow.models.lbn.features import Features
from decayflow.models.lbn.settings import PAPER_FEATURES, BoostMode, check_layer
from decayflow.models.lorentz import Components, at_least_float32, boost_components

CustomFeature = Callable[[Tensor], Tensor]


class LorentzBoostLayer(nn.Module):
    """Combines four-vectors into particles and rest frames, boosts, and extracts features.

    Args:
        inputs: N, the four-vectors per event.
        combinations: M, the combined particles.
        frames: K, the rest frames of mode "product"; M if not given.
        boost_mode: "pairs" (M boosted particles), "product" (M K) or "combinations" (M² - M).
        features: Names, or functions from the boosted particles (B, outputs, 4) to (B, ...).
        extra_inputs: Further numbers per input particle; each gets M free linear combinations.
    """

    particle_index: Tensor
    frame_index: Tensor
    pairs: Tensor

    def __init__(
        self,
        inputs: int,
        combinations: int = 13,
        *,
        frames: int | None = None,
        boost_mode: BoostMode = "pairs",
        features: Sequence[str | CustomFeature] = PAPER_FEATURES,
        extra_inputs: int = 0,
    ) -> None:
        super().__init__()
        check_layer(combinations, frames, boost_mode, [f for f in features if isinstance(f, str)])
        frames = frames or combinations
        self.inputs = inputs
        self.extra_inputs = extra_inputs
        self.boost_mode = boost_mode
        self.features = list(features)
        # Registered, so that a custom feature's own parameters are trained and saved.
        self.feature_modules = nn.ModuleList(f for f in features if isinstance(f, nn.Module))

        def initial(*shape: int) -> nn.Parameter:
            return nn.Parameter(torch.randn(shape) / shape[-1])

        self.raw_particle_weights = initial(inputs, combinations)
        self.raw_frame_weights = None if boost_mode == "combinations" else initial(inputs, frames)
        self.extra_weights = initial(extra_inputs, inputs, combinations) if extra_inputs else None

        same = torch.eye(combinations, frames, dtype=torch.bool)
        chosen = {"pairs": same, "product": torch.ones_like(same), "combinations": ~same}
        particle_index, frame_index = chosen[boost_mode].nonzero().T.contiguous()
        outputs = len(particle_index)
        self.register_buffer("particle_index", particle_index.clone(), persistent=False)
        self.register_buffer("frame_index", frame_index.clone(), persistent=False)
        first, second = torch.triu_indices(outputs, outputs, 1)
        self.register_buffer("pairs", first * outputs + second, persistent=False)

        # Only a trial tells how many numbers a custom feature gives.
        with torch.no_grad():
            trial = self.eval()(torch.ones(2, inputs, 4), torch.ones(2, inputs, extra_inputs))
        self.output_size: int = trial.shape[1]
        self.train()

    @property
    def particle_weights(self) -> Tensor:
        """(N, M), never negative, so that every combination is physical."""
        return self.raw_particle_weights.abs()

    @property
    def frame_weights(self) -> Tensor:
        """(N, K); the particles' own in mode "combinations"."""
        raw = self.raw_frame_weights
        return self.particle_weights if raw is None else raw.abs()

    def boosted(self, p4: Tensor) -> Tensor:
        """(B, N, 4) to the boosted particles, (B, outputs, 4)."""
        return _batch_first(boost_components(*self._combine(p4)))

    def forward(self, p4: Tensor, extra: Tensor | None = None) -> Tensor:
        """p4 (B, N, 4) of E, px, py, pz and extra (B, N, extra_inputs) to (B, output_size)."""
        particles, frames = self._combine(p4)
        boosted = boost_components(particles, frames)
        named = Features(boosted, particles, self.pairs)
        rows = [
            getattr(named, feature)()
            if isinstance(feature, str)
            else feature(_batch_first(boosted))[..., None].flatten(1).T
            for feature in self.features
        ]
        if self.extra_weights is not None:
            if extra is None:
                raise ValueError(f"extra must be given, as (B, {self.inputs}, {self.extra_inputs})")
            extra = extra.to(self.extra_weights.dtype)
            rows.append(torch.einsum("bnx,xnm->xmb", extra, self.extra_weights).flatten(0, 1))
        return torch.cat(rows).T

    def _combine(self, p4: Tensor) -> tuple[Components, Components]:
        """Each output's particle and its frame, as four (outputs, B) components."""
        if p4.shape[1:] != (self.inputs, 4):
            raise ValueError(f"p4 must have shape (B, {self.inputs}, 4), not {tuple(p4.shape)}")
        components = at_least_float32(p4).permute(2, 1, 0).contiguous()
        particles, frames = self.particle_weights.T, self.frame_weights.T
        if self.boost_mode != "pairs":
            particles, frames = particles[self.particle_index], frames[self.frame_index]
        # E² - p² does not survive 16 bits.
        with torch.autocast(p4.device.type, enabled=False):
            return (
                torch.bmm(particles.to(components.dtype).expand(4, -1, -1), components).unbind(0),
                torch.bmm(frames.to(components.dtype).expand(4, -1, -1), components).unbind(0),
            )


def _batch_first(components: Components) -> Tensor:
    return torch.stack(list(components)).permute(2, 1, 0)
