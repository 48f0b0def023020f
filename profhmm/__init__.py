"""Profile HMMs and gene-finder HMMs: build, train, search and annotate."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Public name -> its module. Loading on first use keeps `profhmm --help` free of Numba.
_EXPORTS = {
    "HMM": "api.hmm",
    "InputError": "core.errors",
    "OptionError": "core.errors",
    "ProfhmmError": "core.errors",
    "align": "api.align",
    "build": "api.build",
    "logo": "api.logo",
}
__all__ = list(_EXPORTS)


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module 'profhmm' has no attribute {name!r}")
    return getattr(import_module(f"profhmm.{_EXPORTS[name]}"), name)


def __dir__() -> list[str]:
    return __all__
