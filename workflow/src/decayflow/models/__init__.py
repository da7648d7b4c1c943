"""The classifiers, a folder each. Names load on first use, so that settings need no torch."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from decayflow.models.gnn.graph import DecayAwareGNN
    from decayflow.models.lbn.layer import LorentzBoostLayer
    from decayflow.models.lorentz import boost

__all__ = ["DecayAwareGNN", "LorentzBoostLayer", "boost"]

_MODULES = {"DecayAwareGNN": "gnn.graph", "LorentzBoostLayer": "lbn.layer", "boost": "lorentz"}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
