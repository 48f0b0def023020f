"""One module per file format: the only code that knows a file's syntax."""
