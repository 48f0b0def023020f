"""Profiles as HMMER3 text. Telling such a file needs no kernel, so planning a run loads none."""

import re

from profhmm.formats.files import InputFile

FIRST_LINE = re.compile(rb"(?:\s|\xef\xbb\xbf|#[^\n]*\n)*+(HMMER3/([a-f])[^\n]*\n)?")


def is_profile_file(file: InputFile) -> bool:
    start = FIRST_LINE.match(file.head)
    return bool(start and (start[1] or file.head.startswith(b"HMMER", start.end())))
