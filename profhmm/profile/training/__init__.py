"""Profiles from unaligned sequences: a first alignment, Baum-Welch, and column surgery."""
