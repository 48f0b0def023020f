"""Genes, genomes with annotation, and gene models."""
