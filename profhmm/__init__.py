"""Profile HMMs and gene-finder HMMs: build, train, search and annotate."""

import sys
from importlib import import_module
from types import ModuleType
from typing import Any

__version__ = "0.2.0"

# Public name -> its module. Loading on first use keeps `profhmm --help` free of Numba.
_EXPORTS = {
    "HMM": "api.hmm",
    "InputError": "core.errors",
    "OptionError": "core.errors",
    "ProfhmmError": "core.errors",
    "align": "api.align",
    "build": "api.build",
    "logo": "api.logo",
    "run": "pipeline.launch",
    "search": "api.search",
    "train": "api.train",
    "find_genes": "api.genes",
    "train_genes": "api.train_genes",
    "extract": "api.libraries",
    "list_profiles": "api.libraries",
    "read_profiles": "api.libraries",
    "sample": "api.libraries",
    "write_profiles": "api.libraries",
    "Profile": "profile.model",
}
__all__ = list(_EXPORTS)


class _Package(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name not in _EXPORTS:
            raise AttributeError(f"module 'profhmm' has no attribute {name!r}")
        return getattr(import_module(f"profhmm.{_EXPORTS[name]}"), name)

    def __setattr__(self, name: str, value: Any) -> None:
        # Importing the subpackage `search` must not hide the function `search`.
        if not (name in _EXPORTS and isinstance(value, ModuleType)):
            super().__setattr__(name, value)


sys.modules[__name__].__class__ = _Package


def __dir__() -> list[str]:
    return __all__
