"""The trainable finder of genes with introns."""
