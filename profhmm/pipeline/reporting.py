"""Gather a run's results into the data of its report."""

import math
import platform
from collections import Counter
from collections.abc import Iterable, Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from profhmm import __version__
from profhmm.core.messages import log
from profhmm.formats.files import InputFile, open_output
from profhmm.formats.genes.annotation import read_passages
from profhmm.formats.names import profile_keys
from profhmm.formats.profiles.reader import read_profiles
from profhmm.formats.thresholds import read_thresholds
from profhmm.pipeline.records import Curve, Family, Status, domains_in, read_records, statuses
from profhmm.report.logo import as_svg, lay_out
from profhmm.report.page import SampleRow, render_report

# What a browser handles with ease. The tables beside the report always hold everything.
MAX_HITS, MAX_GENES, MAX_LOGO_NODES = 1_500_000, 1_000_000, 40_000
_HIT_COLUMNS = "protein family start end hmmFrom hmmTo score logE threshold round"
_GENE_COLUMNS = "protein contig strand exons"
_LEAST_EVALUE = 1e-320


class Contents(NamedTuple):
    batches: list[str]
    refined_batches: list[str]
    families: str
    shards: list[str]
    curves: list[str]
    settings: dict[str, Any]
    versions: dict[str, str]  # of what runs the jobs


class _Numbering(dict[Any, int]):
    def __missing__(self, key: Any) -> int:
        self[key] = len(self)
        return self[key]


def _columns(names: str, rows: list[tuple[Any, ...]]) -> dict[str, Any]:
    """Columns compress better than rows."""
    return {name: [row[n] for row in rows] for n, name in enumerate(names.split())}


class _Gatherer:
    def __init__(self) -> None:
        self.families, self.thresholds = _Numbering(), _Numbering()
        self.members: Counter[int] = Counter()  # of each family, in the first round
        self.hits_left, self.genes_left = MAX_HITS, MAX_GENES
        self.rows: list[SampleRow] = []

    def _genes(self, folder: Path, proteins: _Numbering) -> dict[str, Any]:
        contigs: list[tuple[str, int]] = []
        genes: list[tuple[Any, ...]] = []
        with (folder / "annotation.gff").open(encoding="utf-8") as lines:
            for _, gene, contig in read_passages(lines):
                if contig:
                    contigs.append(contig)
                elif gene:
                    exons = [end for exon in gene.exons for end in exon]
                    genes.append(
                        (proteins[len(genes), gene.name], len(contigs) - 1, gene.strand, exons)
                    )
        self.genes_left -= len(genes)
        return {"contigs": contigs, "genes": _columns(_GENE_COLUMNS, genes)}

    def sample(self, status: Status, rounds: list[Path]) -> dict[str, Any]:
        """`rounds` has the sample's folder of each round."""
        proteins, lengths = _Numbering(), {}
        is_mapped = status.kind == "genome" and status.proteins <= self.genes_left
        data = self._genes(rounds[0], proteins) if is_mapped else {}
        hits: list[tuple[Any, ...]] = []
        counts, found = [], []
        for round, folder in enumerate(rounds):
            members, total = set(), 0
            for total, d in enumerate(domains_in(folder), 1):  # noqa: B007
                members.add((self.families[d.profile], d.target_index))
                if len(hits) < self.hits_left:
                    protein = proteins[d.target_index, d.target]
                    lengths[protein] = d.target_length
                    place = protein, self.families[d.profile], d.start, d.end, d.hmm_from, d.hmm_to
                    log_evalue = math.log10(max(d.evalue, _LEAST_EVALUE))
                    strength = float(f"{d.score:.1f}"), float(f"{log_evalue:.2f}")
                    hits.append((*place, *strength, self.thresholds[d.threshold], round))
            counts.append(Counter(family for family, _ in members))
            found.append((total, len({target for _, target in members})))
        self.members.update(counts[0])
        self.hits_left -= len(hits)
        notes = list(status.messages)
        if len(hits) < sum(total for total, _ in found) or (status.kind == "genome") != is_mapped:
            notes.append("too large to show whole here; its folder has all hits and genes")
        self.rows.append(
            SampleRow(
                status.name, status.kind, status.proteins, found[0][1], [t for t, _ in found], notes
            )
        )
        return data | {
            "name": status.name,
            "failed": status.kind == "failed",
            "proteins": [name for _, name in proteins],
            "lengths": [lengths.get(protein, 0) for protein in range(len(proteins))],
            "hits": _columns(_HIT_COLUMNS, hits),
            "counts": counts,
        }


def _logos(families: Iterable[Family], shards: list[str]) -> Iterator[tuple[str, str]]:
    """Of the first families, as many as fit."""
    room, wanted = MAX_LOGO_NODES, {}
    for family in families:
        if family.length <= room:
            room -= family.length
            wanted[family.name] = family.shard
    for shard in (shard for shard in shards if Path(shard).name in wanted.values()):
        with InputFile(shard) as file:
            for profile in read_profiles(file):
                if profile.name in wanted:
                    yield profile.name, as_svg(lay_out(profile))


def _check_table(path: str, families: Iterable[Family]) -> None:
    with InputFile(path) as file:
        table = read_thresholds(file)
    if not any(key in table for f in families for key in profile_keys(f.name, f.accession)):
        log.warning(
            "%s gives a threshold to none of the families; it must use their names or accessions",
            path,
        )


def write_report(contents: Contents, output: Path) -> None:
    gatherer, refined = _Gatherer(), {s.name: f for s, f in statuses(contents.refined_batches)}
    samples = [
        gatherer.sample(status, [folder, refined[status.name]] if refined else [folder])
        for status, folder in statuses(contents.batches)
    ]
    families = {family.name: family for family in read_records(contents.families, Family)}
    if contents.settings["thresholds"]:
        _check_table(contents.settings["thresholds"], families.values())
    numbers = gatherer.families
    commonest = sorted(families.values(), key=lambda f: -gatherer.members[numbers.get(f.name, -1)])
    data = {
        "samples": samples,
        "families": [families[name][:4] for name in numbers],
        "thresholds": list(gatherer.thresholds),
        "rounds": ["first", "refined"] if refined else ["first"],
        "logos": sorted(_logos(commonest, contents.shards)),
        "curves": sorted(curve for path in contents.curves for curve in read_records(path, Curve)),
    }
    versions = {"profhmm": __version__, "Python": platform.python_version()}
    versions |= {
        name: version(name) for name in ("Numba", "NumPy", "Biopython")
    } | contents.versions
    totals = {"families searched": len(families), "families found": len(gatherer.members)}
    with open_output(output) as out:
        out.write(render_report(gatherer.rows, totals, contents.settings, versions, data))
