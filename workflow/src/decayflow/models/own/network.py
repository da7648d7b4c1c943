import torch
from torch import Tensor, nn

from decayflow.errors import InputError
from decayflow.models.inputs import Layout
from decayflow.models.network import Network, Prediction
from decayflow.models.own.locate import import_class
from decayflow.models.own.settings import OwnSettings


class OwnNetwork(Network):
    """Hands a user's module only the inputs that the training names."""

    capturable = False

    def __init__(self, model: str, settings: OwnSettings, layout: Layout) -> None:
        super().__init__(layout)
        self.slots = layout.slots if layout.uses_objects else 0
        # Only its author can tell whether torch.compile copes with a module.
        self.traceable = settings.compile == "on"
        found = import_class(model)
        if not (isinstance(found, type) and issubclass(found, nn.Module)):
            raise InputError(f"model {model}: is not a subclass of torch.nn.Module")
        shape = {"slots": self.slots, "variables": layout.variables}
        try:
            self.module = found(**shape, edge_classes=layout.edge_classes, **settings.arguments)
        except TypeError as error:
            raise InputError(
                f"model {model}: cannot be built from slots, variables, edge_classes and the "
                f"arguments {settings.arguments}: {error}"
            ) from None
        self._check_outputs(model)

    def prepare(self, p4: Tensor, kind: Tensor, variables: Tensor) -> tuple[Tensor, ...]:
        standardized = self.standardize(self.columns(p4, kind, variables))
        return p4[:, : self.slots].float(), kind[:, : self.slots].long(), standardized

    def forward(self, p4: Tensor, kind: Tensor, variables: Tensor) -> Prediction:
        result = self.module(p4, kind, variables)
        logit, edge_logits = result if isinstance(result, tuple) else (result, None)
        return Prediction(logit.reshape(-1), edge_logits if self.layout.edge_classes else None)

    def part_to_trace(self, device: torch.device) -> nn.Module | None:
        return self.module if self.traceable else None

    def _check_outputs(self, model: str) -> None:
        events = 3
        with torch.no_grad():
            logit, edge_logits, _ = self.eval()(*self.prepare(*self.example(events)))
        self.train()
        if logit.shape != (events,):
            raise InputError(f"model {model}: must return one logit per event")
        self.predicts_edges = edge_logits is not None
        per_event = (self.layout.slots, self.layout.slots, self.layout.edge_classes)
        if self.predicts_edges and edge_logits.shape != (events, *per_event):
            raise InputError(f"model {model}: an event's edge logits must have shape {per_event}")


def build(model: str, settings: OwnSettings, layout: Layout) -> OwnNetwork:
    return OwnNetwork(model, settings, layout)
