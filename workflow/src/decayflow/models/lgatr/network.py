import torch
from torch import Tensor

from decayflow.errors import InputError
from decayflow.models import invariants
from decayflow.models.inputs import Layout
from decayflow.models.lgatr.settings import LGATrSettings
from decayflow.models.network import Network, Prediction

UNIT_GEV = 100.0
# The time axis and the beam, which break the symmetry as a detector does.
REFERENCES = [[1.0, 0, 0, 0], [0, 0, 0, 1.0]]


class LGATr(Network):
    """Reads the transformer's four-momenta and object features, and averages over the objects."""

    capturable = False
    steps_to_trace = 3000

    def __init__(self, settings: LGATrSettings, layout: Layout) -> None:
        super().__init__(layout)
        self.require_objects("lgatr")
        try:
            from lgatr import LGATrSlim
        except ImportError:
            raise InputError("model lgatr needs its package: pip install lgatr") from None
        self.slim = LGATrSlim(
            num_blocks=settings.layers,
            in_v_channels=1 + len(REFERENCES),
            hidden_v_channels=settings.vectors,
            out_v_channels=0,
            in_s_channels=invariants.OBJECT_COLUMNS + layout.variables,
            hidden_s_channels=settings.width,
            out_s_channels=1,
            num_heads=settings.heads,
        )

    def prepare(self, p4: Tensor, kind: Tensor, variables: Tensor) -> tuple[Tensor, ...]:
        standardized = self.standardize(self.columns(p4, kind, variables))
        return *invariants.objects_of(p4, kind), standardized

    def forward(
        self, p4: Tensor, objects: Tensor, present: Tensor, variables: Tensor
    ) -> Prediction:
        references = p4.new_tensor(REFERENCES).expand(*present.shape, -1, -1)
        vectors = torch.cat([p4[:, :, None] / UNIT_GEV, references], 2)
        scalars = torch.cat([objects, variables[:, None].expand(*present.shape, -1)], 2)
        _, logits = self.slim(vectors, scalars, attn_mask=present[:, None, None])
        return Prediction((logits[..., 0].float() * present).sum(1) / present.sum(1).clamp(min=1))

    def part_to_trace(self, device: torch.device) -> Network:
        return self


def build(model: str, settings: LGATrSettings, layout: Layout) -> LGATr:
    return LGATr(settings, layout)
