"""From the options of a search to its rules."""

import math
from functools import partial

from profhmm.core.errors import OptionError
from profhmm.formats.files import FilePath, InputFile
from profhmm.formats.pfam_dat import read_clans
from profhmm.search.results.selection import Selection, best_profile, without_overlaps
from profhmm.search.settings import (
    Bar,
    Rule,
    Rules,
    cutoff_rules,
)


def _bar(kind: str, evalue: float | None, score: float | None, default: float) -> Bar:
    if evalue is not None and score is not None:
        raise OptionError(f"{kind}E and {kind}T both set one threshold; give only one")
    if score is not None and math.isnan(score):
        raise OptionError(f"{kind}T is {score}; expected a number")
    return Bar(evalue=evalue or default) if score is None else Bar(score)


def threshold_rules(
    bars: dict[str, tuple[float | None, float | None]], tags: list[str], rounds: int
) -> Rules:
    if tags:
        if len(tags) > 1 or rounds > 1 or any(pair != (None, None) for pair in bars.values()):
            raise OptionError(f"cut_{tags[0].lower()} goes with no other threshold, and no -N")
        return cutoff_rules(tags[0])
    inclusion = 0.001 if rounds > 1 else 0.01  # a false member spoils all later rounds
    found = [_bar(kind, *pair, inclusion if "inc" in kind else 10) for kind, pair in bars.items()]
    score, evalue = found[0]
    rule = Rule(f"E<={evalue:g}" if score == -math.inf else f"score>={score:g}", *found)
    return lambda _: rule


def check_positive(**options: float | None) -> None:
    for name, value in options.items():
        if value is not None and not 0 < value < math.inf:
            raise OptionError(f"{name} is {value}; expected a number above 0")


def selection(best: bool, resolve_overlaps: bool, pfam_dat: FilePath | None) -> Selection | None:
    if not (resolve_overlaps or pfam_dat):
        return best_profile if best else None
    if best:
        raise OptionError("--best leaves no overlaps to resolve; give one or the other")
    if not pfam_dat:
        return without_overlaps
    with InputFile(pfam_dat) as file:
        return partial(without_overlaps, clans=read_clans(file))
