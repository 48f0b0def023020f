"""The public functions: files or Biopython objects in, results out."""
