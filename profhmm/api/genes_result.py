"""The result of `find_genes`, and what the user is told about it."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from typing import Any

from profhmm.core.messages import log
from profhmm.formats.genes.model import GeneModel
from profhmm.genes.results import Contig, Gene
from profhmm.genes.table import GeneTable

_MIN_CODING_SHARE, _ENOUGH_TO_JUDGE = 0.6, 20_000


class Annotation:
    """What `find_genes` found. Iterating over it gives the genes."""

    def __init__(self, tables: list[GeneTable], model: GeneModel | None) -> None:
        self._tables = tables
        self.model = model  # None when each contig had its own

    @cached_property
    def contigs(self) -> list[Contig]:
        """Made on first use, since an object for each gene takes time and memory."""
        contigs = [contig for table in self._tables for contig in table.as_objects()]
        self._tables = []
        return contigs

    def __iter__(self) -> Iterator[Gene]:
        return chain.from_iterable(contig.genes for contig in self.contigs)

    def __len__(self) -> int:
        if "contigs" not in vars(self):
            return sum(table.genes.size for table in self._tables)
        return sum(len(contig.genes) for contig in self.contigs)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Annotation):
            return NotImplemented
        return self.contigs == other.contigs and self.model == other.model

    def __getstate__(self) -> dict[str, Any]:
        return {"contigs": self.contigs, "model": self.model}

    def __repr__(self) -> str:
        return f"<Annotation of {len(self):,} genes in {len(self.contigs):,} contigs>"


class Summary:
    def __init__(self) -> None:
        self.genes = self.bases = self.coding_bases = 0
        self.codes: Counter[int] = Counter()

    def add(self, table: GeneTable) -> None:
        self.codes.update(table.genetic_codes.tolist())
        self.genes += table.genes.size
        self.bases += int(table.contigs.plain_bases.sum())
        self.coding_bases += int((table.genes["length"] - table.genes["exon_count"]).sum())

    def report(self, source: str, expects_prokaryote: bool) -> None:
        if not self.bases:
            log.warning("%s: no sequence, so there are no genes", source)
            return
        codes = ", ".join(f"{count:,} in code {code}" for code, count in self.codes.most_common())
        log.info("genes: %s; contigs: %s", f"{self.genes:,}", codes)
        share = self.coding_bases / self.bases
        if expects_prokaryote and self.bases >= _ENOUGH_TO_JUDGE and share < _MIN_CODING_SHARE:
            log.warning(
                "%s: genes cover only %.0f%%, so this does not look prokaryotic; for genes with "
                "introns give --model drosophila, or a model from `profhmm train-genes`",
                source,
                100 * share,
            )
