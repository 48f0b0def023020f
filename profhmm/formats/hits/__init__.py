"""The outputs of a search: our own, and HMMER's."""
