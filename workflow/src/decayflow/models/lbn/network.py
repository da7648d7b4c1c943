import torch
from torch import Tensor, nn

from decayflow.models.dense import DenseStack
from decayflow.models.inputs import B_TAGGED_JET, Layout
from decayflow.models.lbn.layer import LorentzBoostLayer
from decayflow.models.lbn.settings import LBNSettings
from decayflow.models.network import Network, Prediction


class LBN(Network):
    """The layer, batch normalisation of its features, and a dense stack."""

    def __init__(self, settings: LBNSettings, layout: Layout) -> None:
        super().__init__(layout)
        self.require_objects("lbn")
        self.layer = LorentzBoostLayer(
            layout.slots,
            settings.combinations,
            frames=settings.frames,
            boost_mode=settings.boost_mode,
            features=settings.features,
            extra_inputs=int(layout.inputs == "all_jets"),
        )
        self.normalize = nn.BatchNorm1d(self.layer.output_size)
        self.stack = DenseStack(self.layer.output_size + layout.variables, settings, "elu")

    def prepare(self, p4: Tensor, kind: Tensor, variables: Tensor) -> tuple[Tensor, ...]:
        tagged = (kind == B_TAGGED_JET).float()[..., None]
        return p4.float(), tagged, self.standardize(self.columns(p4, kind, variables))

    def forward(self, p4: Tensor, tagged: Tensor, variables: Tensor) -> Prediction:
        rows = self.normalize(self.layer(p4, tagged).contiguous())
        if self.layout.variables:
            rows = torch.cat([rows, variables], dim=1)
        return Prediction(self.stack(rows))

    def part_to_trace(self, device: torch.device) -> nn.Module | None:
        return self.layer if device.type == "cpu" else self

    def inspect_events(self, *prepared: Tensor) -> dict[str, Tensor]:
        return {"boosted": self.layer.boosted(prepared[0])}

    def inspect_weights(self) -> dict[str, Tensor]:
        names = ["particle_weights", "frame_weights"]
        if self.layer.boost_mode != "pairs":
            names += ["particle_index", "frame_index"]
        return {name: getattr(self.layer, name) for name in names}


def build(model: str, settings: LBNSettings, layout: Layout) -> LBN:
    return LBN(settings, layout)
