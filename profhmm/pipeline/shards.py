"""Search a batch of samples with one shard of the profiles.

A shard holds some of the profiles and meets whole samples. Z is a sample's number of proteins and
domZ its number of hits to one profile, so neither can depend on the sharding.
"""

from collections.abc import Iterator, Mapping
from pathlib import Path

from profhmm.api.inputs.queries import open_queries
from profhmm.api.inputs.sequences import sequence_blocks
from profhmm.formats.files import InputFile
from profhmm.formats.hits.table import table_rows
from profhmm.formats.names import profile_keys
from profhmm.formats.thresholds import ScoreThreshold, read_thresholds
from profhmm.pipeline.records import Domain, statuses, write_records
from profhmm.search.results.hits import ProfileInfo
from profhmm.search.results.pages import Page
from profhmm.search.schedule import search_samples
from profhmm.search.settings import Bar, Rule, Rules, Settings, cutoff_rules

_TRUE_DOMAIN = Bar(evalue=0.01)  # of a sequence that passed; HMMER's inclusion threshold
_ANY_TARGET = Bar(evalue=10)


def threshold_rules(table: Mapping[str, ScoreThreshold], evalue: float) -> Rules:
    """The table's threshold, else the profile's GA cutoff, else the E-value."""

    def rule(profile: ProfileInfo) -> Rule:
        keys = profile_keys(profile.name, profile.accession)
        listed = next((table[key] for key in keys if key in table), None)
        if listed is None and "GA" in profile.cutoffs:
            return cutoff_rules("GA")(profile)
        if listed is None:
            name, bars = f"E<={evalue:g}", (Bar(evalue=evalue), _TRUE_DOMAIN)
        elif listed.per_domain:
            name, bars = f"domain_score>={listed.bits:g}", (_ANY_TARGET, Bar(listed.bits))
        else:
            name, bars = f"score>={listed.bits:g}", (Bar(listed.bits), _TRUE_DOMAIN)
        return Rule(name, *bars, *bars)

    return rule


def _domains(sample: str, page: Page) -> Iterator[Domain]:
    rows = (f"{row}\n" for text in table_rows(page) for row in text.split("\n")[:-1])
    for hit in page.hits():
        for number, domain in enumerate(hit.domains, 1):
            assert domain.alignment
            yield Domain(
                sample=sample,
                target_index=hit.target_index,
                start=domain.ali_from,
                end=domain.ali_to,
                profile=hit.profile.name,
                number=number,
                accession=hit.profile.accession,
                target=hit.target,
                target_length=hit.target_length,
                hmm_from=domain.hmm_from,
                hmm_to=domain.hmm_to,
                score=domain.score,
                evalue=domain.i_evalue,
                threshold=hit.threshold,
                row=next(rows),
                letters=domain.alignment.target,
                confidence=domain.alignment.confidence,
            )


def _search(shard: Path, batch: Path, rules: Rules, cpu: int | None) -> Iterator[Domain]:
    samples = [(status, folder) for status, folder in statuses([batch]) if status.proteins]
    if not (samples and shard.stat().st_size):
        return
    blocks = (sequence_blocks(status.protein_file(folder)) for status, folder in samples)
    with open_queries(shard, "hmm") as library:
        outcomes = search_samples(library, blocks, Settings(rules, alignments=True), cpu)
    for (status, _), outcome in zip(samples, outcomes, strict=True):
        for page in outcome.by_target():
            yield from sorted(_domains(status.name, page))


def search_shard(
    shard: Path, batch: Path, output: Path, thresholds: Path | None, evalue: float, cpu: int | None
) -> None:
    """Write the domains in their sorted order."""
    table = {}
    if thresholds:
        with InputFile(thresholds) as file:
            table = read_thresholds(file)
    write_records(output, _search(shard, batch, threshold_rules(table, evalue), cpu))
