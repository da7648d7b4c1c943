from decayflow.models.dense import FlatNetwork
from decayflow.models.inputs import Layout
from decayflow.models.mlp.settings import MLPSettings


class MLP(FlatNetwork):
    activation = "relu"
    cartesian = False


def build(model: str, settings: MLPSettings, layout: Layout) -> MLP:
    return MLP(settings, layout)
