"""Users' text in a cell of a tab-separated table."""

import re

_NEEDS_CARE = re.compile(r'^[=+@"]|^-.*[(|!]|[\t\n\r]')
_RISKY_START = re.compile(r'\n[-=+@"]')


def cell(text: str) -> str:
    """The text on one line. A `'` goes before what a spreadsheet would take for a formula."""
    if not _NEEDS_CARE.search(text):
        return text
    text = re.sub(r"[\t\n\r]", " ", text)
    if text.startswith('"'):
        text = text.replace('"', '""')
        return f'"{text}"'
    return f"'{text}" if text.startswith(("=", "+", "@", "-")) else text


def cells(texts: list[str]) -> list[str]:
    """`cell` of each. One look at them all mostly shows that none needs care."""
    joined = "\n".join(["", *texts])
    is_plain = joined.count("\n") == len(texts) and "\t" not in joined and "\r" not in joined
    return texts if is_plain and not _RISKY_START.search(joined) else list(map(cell, texts))
