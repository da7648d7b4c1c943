"""Trees restored from `model.ubj`."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import xgboost
from numpy.typing import ArrayLike, NDArray

from decayflow.errors import InputError
from decayflow.models.archive import check_model_metadata
from decayflow.models.inputs import Layout, flat_features
from decayflow.tables import METADATA_KEY


class SavedTrees:
    def __init__(self, path: Path) -> None:
        try:
            self.booster = xgboost.Booster(model_file=path)
        except (xgboost.core.XGBoostError, UnicodeDecodeError):
            raise InputError(f"{path}: cannot be read as an XGBoost model") from None
        self.metadata: dict[str, Any] = json.loads(self.booster.attr(METADATA_KEY) or "{}")
        check_model_metadata(path, self.metadata)
        self.layout = Layout.of(self.metadata["job"], self.metadata["dataset"])

    def score(self, p4: ArrayLike, kind: ArrayLike, variables: ArrayLike) -> NDArray[Any]:
        rows = flat_features(np, self.layout, *self.layout.checked(p4, kind, variables))
        return self.booster.inplace_predict(rows).astype(np.float64).reshape(len(rows))
