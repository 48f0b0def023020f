"""Compilation of kernels, and the SIMD vector type."""
