"""What is said to users beside the results."""

import logging
from collections.abc import Sequence

log = logging.getLogger("profhmm")


def listed(names: Sequence[str], most: int = 5, conjunction: str = "and") -> str:
    """The first few names, and how many more there are."""
    more = f" {conjunction} {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more
