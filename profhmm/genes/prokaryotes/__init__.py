"""The self-training finder of genes without introns."""
