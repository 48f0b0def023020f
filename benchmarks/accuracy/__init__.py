"""The quality of the answers, beside the peers'."""
