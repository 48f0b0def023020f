"""The table that lists a library."""

from profhmm.formats.tables import cell
from profhmm.profile.estimate import relative_entropies
from profhmm.profile.model import Profile

_COLUMNS = (
    "name accession alphabet length sequences effective bits_per_node ga domain_ga description"
)
PROFILE_HEADER = _COLUMNS.replace(" ", "\t") + "\n"


def profile_row(profile: Profile) -> str:
    bits = relative_entropies(profile.match[1:], profile.alphabet).mean()
    effective = f"{profile.effective_count:.2f}" if profile.effective_count else ""
    fields = (
        *(cell(profile.name), cell(profile.accession), profile.alphabet, profile.length),
        *(profile.sequence_count or "", effective, f"{bits:.2f}"),
        *(*profile.cutoffs.get("GA", ("", "")), cell(profile.description)),
    )
    return "\t".join(map(str, fields)) + "\n"
