"""What kernels are compiled for."""

import os

from llvmlite import binding
from numba.core import codegen, config

CPU_NAME: str = config.CPU_NAME or binding.get_host_cpu_name()
CPU_FEATURES: str = (
    codegen.get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
)


def has_feature(name: str) -> bool:
    return f"+{name}" in CPU_FEATURES.split(",")


_NATIVE_BITS = 512 if has_feature("avx512bw") else 256 if has_feature("avx2") else 128
# LLVM splits a vector that is wider than the registers, so any width runs on any CPU.
VECTOR_BYTES = int(os.environ.get("PROFHMM_VECTOR_BITS", _NATIVE_BITS)) // 8
CHECK_BOUNDS = bool(config.BOUNDSCHECK)
