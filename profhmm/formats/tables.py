"""Users' text in a cell of a tab-separated table."""

import re

_NEEDS_CARE = re.compile(r'^[=+@"]|^-.*[(|!]|[\t\n\r]')


def cell(text: str) -> str:
    """The text on one line. A `'` goes before what a spreadsheet would take for a formula."""
    if not _NEEDS_CARE.search(text):
        return text
    text = re.sub(r"[\t\n\r]", " ", text)
    if text.startswith('"'):
        text = text.replace('"', '""')
        return f'"{text}"'
    return f"'{text}" if text.startswith(("=", "+", "@", "-")) else text
