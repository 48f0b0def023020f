"""The kernels against every parse of a short sequence, scored letter by letter."""

from collections import Counter
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
import pytest
from Bio.Seq import reverse_complement

from profhmm.core.genetic_codes import CODONS
from profhmm.core.sequences import SequenceBlock
from profhmm.formats.genes.model import builtin_models
from profhmm.genes.contigs import Contigs
from profhmm.genes.prokaryotes import model as m
from profhmm.genes.prokaryotes.candidates import Batch
from profhmm.genes.prokaryotes.counts import content_counts, signal_counts
from profhmm.genes.prokaryotes.parse import Parse
from profhmm.genes.prokaryotes.scores import CONTEXT_WEIGHT, CONTIG_END, GAP_BINS, Scores
from profhmm.genes.strands import Strands
from profhmm.genes.windows import cover

STOPS = ("TAA", "TAG", "TGA")


class Candidate(NamedTuple):
    left: int
    right: int
    strand: int
    text: str  # of its strand
    begin: int
    end: int
    has_start: bool
    has_stop: bool

    @property
    def codons(self):
        return [CODONS.index(self.text[at : at + 3]) for at in range(self.begin, self.end, 3)]

    def words(self, offset, width):
        """(position, two bases before, base) where all three lie in the sequence."""
        for position in range(width):
            at = self.begin + offset + position
            if 2 <= at < len(self.text):
                yield position, *divmod(CODONS.index(self.text[at - 2 : at + 1]), 4)


def candidates(dna):
    size = len(dna)
    for (strand, text), begin in product([(1, dna), (-1, reverse_complement(dna))], range(size)):
        sites = range(begin, size - 2, 3)
        stop = next((at for at in sites if text[at : at + 3] in STOPS), None)
        end = begin + 3 * len(sites) if stop is None else stop + 3
        for has_start in True, False:
            possible = text[begin : begin + 3] in m.START_CODONS if has_start else begin < 3
            is_whole = has_start and stop is not None
            if possible and end - begin >= 3 * (m.MIN_CODONS if is_whole else m.MIN_CUT_CODONS):
                near, far = begin if has_start else 0, size if stop is None else end
                left, right = (near, far) if strand > 0 else (size - far, size - near)
                yield Candidate(left, right, strand, text, begin, end, has_start, stop is not None)


def parses(genes, before=None):
    yield []
    for gene in genes:
        if before is None or (
            before.left < gene.left >= before.right - m.MAX_OVERLAP and before.right < gene.right
        ):
            yield from ([gene, *rest] for rest in parses(genes, gene))


def gene_odds(gene, context, scores, level):
    """The odds of the gene, and the counts that it is expected to add."""
    tables, codons, counts = scores.tables, gene.codons, Counter()
    pairs = list(pairwise(codons[:-1] if gene.has_stop else codons))
    content = scores.genome_content + scores.local_content[level]
    classes = tables.classes * np.exp(sum(content[pair].astype(float) for pair in pairs))
    odds = classes.sum() * np.exp(scores.lengths[2 - gene.has_start - gene.has_stop, len(codons)])
    counts.update({("classes", n): share for n, share in enumerate(classes / classes.sum())})
    for pair in pairs:
        counts["coding", pair] += counts["classes", m.TYPICAL]
    if gene.has_stop:
        odds *= np.exp(scores.end_codons[codons[-1]])
        counts["stop_codons", codons[-1]] = 1
    if not gene.has_start:
        return odds, counts
    counts["start_codons", codons[0]] = 1
    if gene.has_stop:
        counts["lengths", (len(codons) >= m.LENGTH_EDGES).sum() - 1] = 1
    for cell in gene.words(*m.START_CONTEXT[:2]):
        counts["start_context", cell] = 1
        if not 0 <= cell[0] + m.START_CONTEXT.offset < 3:
            ratio = tables.start_context[cell] / scores.model.backgrounds.start_context[cell]
            odds *= ratio**CONTEXT_WEIGHT
    leaders = [(tables.leaders[context, -1], [("leaders", (context, len(m.LEADERS)))])]
    for (kind, place), shift in product(enumerate(m.LEADERS.values()), range(m.SPACERS)):
        cells = list(gene.words(place.offset + shift, place.width))
        ratios = [
            tables.motifs[kind][cell] / scores.model.backgrounds.intergenic[cell[1:]]
            for cell in cells
        ]
        keys = [("leaders", (context, kind)), ("spacers", (kind, shift))]
        leader = tables.leaders[context, kind] * tables.spacers[kind, shift] * np.prod(ratios)
        leaders.append((leader, keys + [("motifs", (kind, *cell)) for cell in cells]))
    total = sum(leader for leader, _ in leaders)
    for leader, keys in leaders:
        counts.update(dict.fromkeys(keys, leader / total))
    return odds * np.exp(scores.end_codons[codons[0]]) * total, counts


def parse_odds(genes, dna, scores, known):
    def column(distance):
        return min(distance, m.MAX_GAP) + m.MAX_OVERLAP

    ends = [genes[0].left, len(dna) - genes[-1].right] if genes else [len(dna)]
    odds = np.exp(sum(scores.gaps[CONTIG_END, column(distance)] for distance in ends))
    odds *= 1 if genes else 2 * m.GAP_TAIL_MEAN
    counts, coupled = Counter(), set()
    for a, b in pairwise(genes):
        kind = m.SAME_STRAND if a.strand == b.strand else m.CONVERGENT + (a.strand < 0)
        odds *= np.exp(scores.gaps[kind, column(b.left - a.right)])
        counts["gaps", (kind, GAP_BINS[column(b.left - a.right)])] += 1
        counts["orientations", int(a.strand != b.strand)] += 1
        if a.strand == b.strand and b.left - a.right < m.COUPLING_DISTANCE:
            coupled.add(b if b.strand > 0 else a)
    keys = [(gene, m.COUPLED if gene in coupled else m.FREE) for gene in genes]
    return odds * np.prod([known[key][0] for key in keys]), counts, keys


def sequence_with_weak_genes(rng):
    sense = [codon for codon in CODONS if codon not in STOPS]
    genes = ["ATG" + "".join(rng.choice(sense, 48)) + "TAA" for _ in range(3)]
    genes = [gene if rng.random() < 0.6 else reverse_complement(gene) for gene in genes]
    gaps = ["".join(rng.choice(list("ACGTAT"), size)) for size in rng.permutation([70, 5, 215])]
    return "".join(gap + gene for gap, gene in zip(gaps, genes, strict=True))[:-20]


@pytest.mark.parametrize("seed", range(1, 6))
def test_likelihood_best_path_and_expected_counts_match_enumeration(seed):
    dna = sequence_with_weak_genes(np.random.default_rng(seed))
    scores = Scores(builtin_models().at(0.5, 11), builtin_models())
    scores.lengths = scores.lengths + 4  # so that many parses compete
    contigs = Contigs(SequenceBlock.from_records("", [("a", dna.encode())]), np.array([False]))
    windows = cover(contigs, np.arange(1), 10_000, 0)
    batch = Batch(Strands(contigs, windows, scores.model.code), allow_cuts=True)
    parse = Parse(batch, scores, batch.candidates(scores, -np.inf, np.inf))
    genes, origin = list(candidates(dna)), batch.strands.begins[0]
    places = [
        (left - origin, right - origin) for left, right in parse.genes[["left", "right"]].tolist()
    ]
    assert sorted(places) == sorted(gene[:2] for gene in genes)

    level = round(contigs.gc[0] * 40)  # the sequence is shorter than the reach of local GC
    known = {key: gene_odds(*key, scores, level) for key in product(genes, (m.FREE, m.COUPLED))}
    paths = list(parses(genes))
    scored = [parse_odds(path, dna, scores, known) for path in paths]
    odds = np.array([value for value, *_ in scored])
    assert parse.log_odds == pytest.approx([np.log(odds.sum())], abs=1e-3)
    assert [places[n] for n in parse.best()] == [gene[:2] for gene in paths[odds.argmax()]]

    expected, covered = (
        m.Tables(**{name: np.zeros(shape) for name, shape in m.SHAPES.items()}),
        np.zeros(len(dna)),
    )
    posteriors, weighted = Counter(), []
    for share, (_, gap_counts, keys) in zip(odds / odds.sum(), scored, strict=True):
        posteriors.update(dict.fromkeys(keys, share))
        weighted.append((share, gap_counts))
    for (gene, context), share in posteriors.items():
        covered[max(gene.left - 5, 0) : gene.right] += share
        weighted.append((share, known[gene, context][1]))
    for share, counts in weighted:
        for (name, cell), count in counts.items():
            getattr(expected, name)[cell] += share * count
    for at in range(len(dna) - 5):
        for word in dna[at : at + 6], reverse_complement(dna[at : at + 6]):
            expected.intergenic[CODONS.index(word[2:5]), "ACGT".index(word[5])] += (
                max(1 - covered[at], 0) / 2
            )
    for name, counts in (content_counts(parse) | signal_counts(parse)).items():
        assert counts == pytest.approx(getattr(expected, name), abs=0.02), name
