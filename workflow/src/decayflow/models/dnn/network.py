from decayflow.models.dense import FlatNetwork
from decayflow.models.dnn.settings import DNNSettings
from decayflow.models.inputs import Layout


class DNN(FlatNetwork):
    activation = "elu"
    cartesian = True


def build(model: str, settings: DNNSettings, layout: Layout) -> DNN:
    return DNN(settings, layout)
