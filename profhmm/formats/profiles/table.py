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
    ga, domain_ga = profile.cutoffs.get("GA", ("", ""))
    return (
        f"{cell(profile.name)}\t{cell(profile.accession)}\t{profile.alphabet}\t{profile.length}\t"
        f"{profile.sequence_count or ''}\t{effective}\t{bits:.2f}\t{ga}\t{domain_ga}\t"
        f"{cell(profile.description)}\n"
    )
