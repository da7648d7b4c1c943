"""The table of models: each one's folder, settings and dataset. Standard library only."""

import re
from typing import Any

from decayflow.errors import InputError
from decayflow.models.bdt.settings import BDTSettings
from decayflow.models.dnn.settings import DNNSettings
from decayflow.models.gnn.settings import GNNSettings
from decayflow.models.lbn.settings import LBNSettings
from decayflow.models.lgatr.settings import LGATrSettings
from decayflow.models.mlp.settings import MLPSettings
from decayflow.models.own.settings import OwnSettings
from decayflow.models.transformer.settings import TransformerSettings

SETTINGS: dict[str, type] = {
    "lbn": LBNSettings,
    "dnn": DNNSettings,
    "mlp": MLPSettings,
    "gnn": GNNSettings,
    "transformer": TransformerSettings,
    "lgatr": LGATrSettings,
    "bdt": BDTSettings,
}


def model_folder(model: str) -> str:
    """The folder of this package that implements `model`."""
    if model in SETTINGS:
        return model
    if re.fullmatch(r"\w+(\.\w+)*:\w+", model):
        return "own"
    raise InputError(
        f"unknown model {model!r}; choose from {', '.join(SETTINGS)}, or package.module:Class"
    )


def settings_class(model: str) -> type:
    return SETTINGS.get(model_folder(model), OwnSettings)


def dataset_view(inputs: str, ordering: str) -> str:
    """The dataset that a model reads."""
    return "all_jets" if inputs == "all_jets" else ordering


def make_settings(model: str, given: dict[str, Any]) -> Any:
    try:
        return settings_class(model)(**given)
    except (TypeError, ValueError) as error:
        raise InputError(f"settings of {model}: {error}") from None
