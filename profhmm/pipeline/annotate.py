"""Merge the shards' domains, resolve overlaps, and write each sample's tables and GFF3.

All of it streams, one protein at a time.
"""

import heapq
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from operator import attrgetter
from pathlib import Path

from profhmm.formats.files import InputFile, open_output
from profhmm.formats.genes.annotation import PlacedDomain, read_passages, write_domains
from profhmm.formats.hits.columns import table_header
from profhmm.formats.pfam_dat import read_clans
from profhmm.formats.tables import cell
from profhmm.pipeline.records import (
    DOMAIN_FILE,
    STATUS_FILE,
    Domain,
    domains_in,
    read_records,
    record_writer,
    statuses,
    write_records,
)
from profhmm.search.results.overlaps import Claim, resolve_overlaps

# For each domain of a protein, None or the index of the one that displaces it.
Resolver = Callable[[list[Domain]], list[int | None]]


def _by_protein(domains: Iterable[Domain]) -> Iterator[list[Domain]]:
    return (list(group) for _, group in groupby(domains, attrgetter("target_index")))


def overlap_resolver(wanted: bool, pfam_dat: Path | None) -> Resolver:
    clans = None
    if pfam_dat:
        with InputFile(pfam_dat) as file:
            clans = read_clans(file)

    def resolve(domains: list[Domain]) -> list[int | None]:
        if not wanted or len(domains) == 1:
            return [None] * len(domains)
        claims = [Claim(d.profile, d.start, d.end, d.evalue, d.score) for d in domains]
        return resolve_overlaps(claims, clans)

    return resolve


def _architecture(domains: list[Domain]) -> str:
    families = "~".join(domain.profile for domain in domains)
    spans = ",".join(f"{domain.start}..{domain.end}" for domain in domains)
    return f"{cell(domains[0].target)}\t{domains[0].target_length}\t{cell(families)}\t{spans}\n"


def _write_tables(domains: Iterable[Domain], folder: Path, prefix: str, resolve: Resolver) -> None:
    with (
        record_writer(folder / DOMAIN_FILE) as write_domain,
        open_output(folder / f"{prefix}hits.tsv") as hits,
        open_output(folder / f"{prefix}overlapped.tsv") as overlapped,
        open_output(folder / f"{prefix}architectures.tsv") as architectures,
    ):
        hits.write(table_header())
        overlapped.write(table_header()[:-1] + "\toverlapped_by\n")
        architectures.write("target\tlength\tarchitecture\tresidues\n")
        for protein in _by_protein(domains):
            standing = []
            for domain, winner in zip(protein, resolve(protein), strict=True):
                if winner is None:
                    standing.append(domain)
                    hits.write(domain.row)
                    write_domain(domain._replace(row=""))
                else:
                    overlapped.write(f"{domain.row[:-1]}\t{cell(protein[winner].profile)}\n")
            architectures.write(_architecture(standing))


def _placed(domain: Domain) -> PlacedDomain:
    attributes = {
        "Name": domain.profile,
        "accession": domain.accession,
        "evalue": f"{domain.evalue:.2g}",
        "threshold": domain.threshold,
        "nodes": f"{domain.hmm_from}-{domain.hmm_to}",
    }
    return PlacedDomain(domain.start, domain.end, domain.score, attributes)


def _write_annotation(genes: Path, folder: Path) -> None:
    """The proteins are in the order of their genes."""
    proteins = _by_protein(domains_in(folder))
    protein = next(proteins, None)
    with genes.open(encoding="utf-8") as lines, open_output(folder / "annotation.gff") as out:
        for text, gene, _ in read_passages(lines):
            out.write(text)
            if gene and protein and protein[0].target == gene.name:
                write_domains(out, gene, map(_placed, protein))
                protein = next(proteins, None)
    assert protein is None, "every protein comes from a gene"


def annotate_batch(
    batch: Path, shard_hits: list[Path], output: Path, prefix: str, resolve: Resolver
) -> None:
    """A `prefix` marks a later round's tables; the GFF3 is the first round's."""
    merged = heapq.merge(*(read_records(path, Domain) for path in shard_hits))
    by_sample = groupby(merged, attrgetter("sample"))
    name, domains = next(by_sample, ("", iter(())))
    samples = statuses([batch])
    for status, genes in samples:
        if status.kind == "failed":
            continue
        folder = output / status.name
        _write_tables(domains if name == status.name else (), folder, prefix, resolve)
        if name == status.name:
            name, domains = next(by_sample, ("", iter(())))
        if status.kind == "genome" and not prefix:
            _write_annotation(genes / "genes.gff", folder)
    write_records(output / STATUS_FILE, (status for status, _ in samples))
